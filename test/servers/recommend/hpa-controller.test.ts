import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { renderPatch } from '../../../src/delivery/patch/index.js';
import { DEFAULT_SCALE_DOWN_WINDOW_SECONDS, FLOOR_METRIC_NAME, type HpaBehavior } from '../../../src/model/hpa.js';
import { HOUR_SECONDS, toRfc3339 } from '../../../src/model/time.js';
import { API_VERSION, type Recommendation } from '../../../src/schema/recommendation.js';
import { liveFloorReplicas } from '../../../src/service/live-floor.js';
import { NOW_SECONDS, aCpuHpa } from '../../support/builders.js';
import { renderChart } from '../../support/chart.js';
import { ClusterAgent } from '../../support/cluster-agent.js';
import { modelOf, seededCase, type HpaCase } from '../../support/hpa-cases.js';
import { startHpaRig, type HpaRig } from '../../support/hpa-rig.js';
import { ONE_CORE_POD, SETTLE_SECONDS, timedRun } from '../../support/hpa-timed-run.js';
import { CLUSTER_TOOLS, startCluster, type TestCluster } from '../../support/kube-cluster.js';
import { runOk, waitFor } from '../../support/processes.js';
import { installOpenCrd } from '../../support/third-party-crds.js';
import { describeWith, tool } from '../../support/tools.js';

const SEEDED_CASES = 240;

// The timed runs mostly wait, so all of them go side by side.
vi.setConfig({ maxConcurrency: 8 });

function evenLoad(replicas: number, percent: number, target: number): HpaCase {
  const pods = Array.from({ length: replicas }, () => ({ state: 'Ready' as const, usage: { app: 10 * percent } }));
  return { pod: ONE_CORE_POD, spec: aCpuHpa(target, 1, 60), pods };
}

function advisedWithFloor(name: string): Recommendation {
  const resources = { requests: { cpu: '1' } };
  const spec = aCpuHpa(50, 2, 30);
  // NOW_SECONDS is a Tuesday at 09:00.
  const floor = { timeZone: 'UTC', slots: [{ day: 'Tue' as const, fromHour: 8, toHour: 18, minReplicas: 5 }] };
  return {
    apiVersion: API_VERSION,
    kind: 'Recommendation',
    metadata: { namespace: 'default', name: `deployment-${name}` },
    spec: { targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name } },
    status: {
      conditions: [{ type: 'Ready', status: 'True', reason: 'Advised', message: '', lastTransitionTime: toRfc3339(0) }],
      summary: { workload: `Deployment/${name}` },
      containers: [{ name: 'app', role: 'Container', templateIndex: 0, current: resources, recommended: resources }],
      hpa: { name, current: { spec }, recommended: { spec }, scheduled: { spec, floor } },
    },
  };
}

describeWith([...CLUSTER_TOOLS, 'kube-controller-manager', 'helm'], 'the real HPA controller', () => {
  let cluster: TestCluster;
  let rig: HpaRig;
  const floored = advisedWithFloor('floored');
  let gaugeSeconds = NOW_SECONDS;
  const agent = new ClusterAgent();

  beforeAll(async () => {
    cluster = await startCluster();
    rig = await startHpaRig(cluster, ({ metric, labels }) => {
      if (metric.startsWith('datadogmetric')) return [agent.valueOf(decodeURIComponent(metric))];
      if (labels.value) return [Number(labels.value)];
      const isFloored = metric === FLOOR_METRIC_NAME && labels.workload_name === floored.spec.targetRef.name;
      return isFloored ? [liveFloorReplicas(floored, gaugeSeconds)!] : [];
    });
  });
  afterAll(async () => {
    await rig?.stop();
    await cluster?.stop();
  });

  it(`decides as the model does in ${SEEDED_CASES} seeded situations, and on the edges of its arithmetic`, async () => {
    const edges = [
      evenLoad(25, 56, 50),
      evenLoad(10, 55, 50),
      evenLoad(10, 45, 50),
      evenLoad(10, 77, 70),
      evenLoad(3, 0, 50),
    ];
    const cases = [...Array.from({ length: SEEDED_CASES }, (_, seed) => seededCase(seed)), ...edges];
    await pLimit(8).map(cases, async ({ pod, spec, pods }, index) => {
      const app = `case-${index}`;
      const target = await rig.createTarget('StatefulSet', app, pods.length, pod);
      await Promise.all(pods.map(({ state }, number) => target.addPod(`${app}-${number}`, state)));
      const running = pods.flatMap(({ state, usage }, number) =>
        state === 'Pending' ? [] : [[`${app}-${number}`, usage]],
      );
      rig.serveUsage(app, () => Object.fromEntries(running));
      await target.createHpa(spec);
    });
    const decisions = await rig.firstDecisions();

    const results = cases.map((situation, index) => {
      const from = situation.pods.length;
      const decide = modelOf(situation, { replicas: from, nowSeconds: -2 * DEFAULT_SCALE_DOWN_WINDOW_SECONDS });
      const { replicas, reasons } = decisions.get(`case-${index}`)!;
      // When every metric fails, the controller leaves the count alone and states no desired one.
      const real = reasons.includes('FailedGet') && replicas === 0 ? from : replicas;
      return { index, from, real, model: decide(0, situation.pods, situation.floorReplicas), reasons, situation };
    });
    expect(results.filter(({ real, model }) => real !== model).map((result) => JSON.stringify(result))).toEqual([]);

    // Agreement means little unless the cases reach each rule, and move the count.
    const moved = results.filter(({ real, from }) => real !== from);
    const kinds: Record<string, (result: (typeof results)[number]) => unknown> = {
      up: ({ real, from }) => real > from,
      down: ({ real, from }) => real < from,
      containerMetric: ({ situation }) => situation.spec.metrics[0]!.containerResource,
      severalMetrics: ({ situation }) => situation.spec.metrics.length > 1,
      nativeSidecar: ({ situation }) => situation.pod.containers.some((container) => container.isNativeSidecar),
      podRequests: ({ situation }) => situation.pod.podRequestMillicores,
      unready: ({ situation }) => situation.pods.some(({ state }) => state !== 'Ready'),
      atMinimum: ({ real, situation }) => real > 1 && real === situation.spec.minReplicas,
      atMaximum: ({ real, situation }) => real === situation.spec.maxReplicas,
      stepLimit: ({ reasons }) => /ScaleUpLimit|ScaleDownLimit/.test(reasons),
      floor: ({ situation }) => situation.floorReplicas,
    };
    for (const [kind, isOfKind] of Object.entries(kinds)) {
      expect(moved.filter(isOfKind).length, kind).toBeGreaterThanOrEqual(8);
    }
    expect(results.length - moved.length).toBeGreaterThanOrEqual(30);
    expect(results[SEEDED_CASES]!.real).toBe(29);
  });

  describe.concurrent('over time', () => {
    const WINDOW_SECONDS = 6;
    let controller: ReturnType<HpaRig['startController']>;
    beforeAll(
      () => void (controller = rig.startController({ syncSeconds: 0.2, scaleDownWindowSeconds: WINDOW_SECONDS })),
    );
    afterAll(() => controller.stop());

    const pods = (value: number, periodSeconds: number) => ({ type: 'Pods' as const, value, periodSeconds });
    const percent = (value: number, periodSeconds: number) => ({ type: 'Percent' as const, value, periodSeconds });
    const runs: {
      name: string;
      replicas: number;
      demandCores: number[];
      behavior?: HpaBehavior;
      durations: number[];
    }[] = [
      { name: 'no-behavior', replicas: 2, demandCores: [6, 6, 3, 1, 1, 1, 1, 1, 4], durations: [WINDOW_SECONDS] },
      {
        name: 'default-policies',
        replicas: 1,
        // The second step up comes a period after the first, however quickly the syncs follow each other.
        demandCores: Array(2 + Math.ceil(15 / SETTLE_SECONDS)).fill(7),
        behavior: { scaleDown: { stabilizationWindowSeconds: 0 } },
        durations: [15],
      },
      {
        name: 'both-windows',
        replicas: 4,
        // Each half outlasts a window, and no load calls for the starting count, so the run has three counts at any pace.
        demandCores: [4, 5, 4, 5, 5, 1, 1.5, 1, 1, 1],
        behavior: { scaleUp: { stabilizationWindowSeconds: 6 }, scaleDown: { stabilizationWindowSeconds: 6 } },
        durations: [6, 15],
      },
      {
        name: 'slow-descent',
        replicas: 12,
        demandCores: [1, 1, 1, 1, 1, 1, 1, 1, 1],
        behavior: {
          scaleDown: { stabilizationWindowSeconds: 0, selectPolicy: 'Min', policies: [percent(35, 6), pods(3, 6)] },
        },
        durations: [6],
      },
      {
        name: 'up-and-down',
        replicas: 4,
        demandCores: [6, 1, 6, 6, 0.5, 0.5, 7, 7, 1],
        behavior: {
          scaleUp: { policies: [percent(50, 9), pods(1, 9)] },
          scaleDown: { stabilizationWindowSeconds: 0, policies: [pods(2, 12)] },
        },
        durations: [9, 12],
      },
    ];

    it.for(runs)('follows the model at every sync: $name', async ({ behavior, durations, ...run }, { expect }) => {
      const spec = { ...aCpuHpa(50, 1, 20), ...(behavior && { behavior }) };
      const { startSeconds, syncs } = await timedRun(rig, { ...run, spec, durationsSeconds: durations });

      // Without `behavior`, the window is the only time that counts, and the rig has shortened it.
      const stretch = behavior ? 1 : DEFAULT_SCALE_DOWN_WINDOW_SECONDS / WINDOW_SECONDS;
      const decide = modelOf(
        { pod: ONE_CORE_POD, spec },
        { replicas: run.replicas, nowSeconds: stretch * startSeconds },
      );
      const real = syncs.map((sync) => sync.decided);
      expect(syncs.map((sync) => decide(stretch * sync.fromSeconds, sync.pods))).toEqual(real);
      // The run tests time only if the count moved, and if a model with no memory of earlier syncs gets it wrong.
      const forgetful = syncs.map(({ pods }) =>
        modelOf({ pod: ONE_CORE_POD, spec }, { replicas: pods.length, nowSeconds: -HOUR_SECONDS })(0, pods),
      );
      expect(new Set([run.replicas, ...real]).size).toBeGreaterThan(2);
      expect(forgetful).not.toEqual(real);
    });

    async function loaded(app: string, demandCores: () => number) {
      const target = await rig.createTarget('Deployment', app, 4, ONE_CORE_POD);
      const started = new Set<string>();
      rig.serveUsage(app, async () => {
        const names = await target.podNames();
        for (const name of names.filter((name) => !started.has(name))) {
          await rig.setPodState(name, 'Ready');
          started.add(name);
        }
        return Object.fromEntries(
          names.map((name) => [name, { app: Math.floor((1000 * demandCores()) / names.length) }]),
        );
      });
      await target.createHpa(floored.status!.hpa!.current.spec);
      return target;
    }

    async function applyFloor(item: Recommendation, floorDelivery: 'external-metric' | 'datadog') {
      const { text } = renderPatch([item], {
        format: 'kubectl',
        plan: 'scheduled',
        floorDelivery,
        includeLowConfidence: false,
      });
      const PATH = `${path.dirname(tool('kubectl'))}${path.delimiter}${process.env.PATH}`;
      await runOk('sh', [], { input: text, env: { ...cluster.env, PATH } });
    }

    it('holds a floor that Datadog carries when traffic stops, and only scales out while the gauge is away', async ({
      expect,
    }) => {
      const item = advisedWithFloor('carried');
      const chart = await renderChart({ datadogCheck: { enabled: true } });
      const check = chart('Deployment').spec.template.metadata.annotations['ad.datadoghq.com/headroom.checks'];
      const labels = { workload_namespace: 'default', workload_kind: 'Deployment', workload_name: 'carried' };
      function collectAt(seconds: number) {
        agent.nowSeconds = seconds;
        for (const pod_name of ['headroom-a', 'headroom-b'])
          agent.collect(check, FLOOR_METRIC_NAME, { ...labels, pod_name }, liveFloorReplicas(item, seconds)!);
        agent.collect(check, FLOOR_METRIC_NAME, labels, 25, 'another-cluster');
      }
      collectAt(NOW_SECONDS);
      let demandCores = 4;
      const target = await loaded('carried', () => demandCores);
      const reaches = (count: number) => waitFor(`${count} replicas`, async () => (await target.replicas()) === count);
      const says = (reason: string, pattern: string) =>
        waitFor(reason, async () =>
          (await target.hpaStatus()).conditions.some((one) => one.reason === reason && one.message.includes(pattern)),
        );
      await installOpenCrd(cluster, { apiVersion: 'datadoghq.com/v1alpha1', kind: 'DatadogMetric', hasScale: false });
      await applyFloor(item, 'datadog');
      agent.objects = (await cluster.api('GET', '/apis/datadoghq.com/v1alpha1/datadogmetrics')).items;
      await reaches(8);

      demandCores = 0;
      await reaches(5);
      await says('ValidMetricFound', 'datadogmetric@');

      agent.nowSeconds += 180;
      await says('FailedGetExternalMetric', 'datadogmetric@');
      demandCores = 3.5;
      await reaches(7);
      demandCores = 0;
      await sleep(1000 * (WINDOW_SECONDS + 1));
      expect(await target.replicas()).toBe(7);

      collectAt(NOW_SECONDS + 10 * HOUR_SECONDS);
      await reaches(2);
    });

    it('holds the generated floor when traffic stops, where a plain HPA falls to its minimum', async ({ expect }) => {
      let demandCores = 4;
      const [withFloor, plain] = await Promise.all(['floored', 'plain'].map((app) => loaded(app, () => demandCores)));
      await applyFloor(floored, 'external-metric');
      const counts = () => Promise.all([withFloor!.replicas(), plain!.replicas()]);
      await waitFor('both to scale out', async () => (await counts()).join() === '8,8');

      demandCores = 0;
      await waitFor('both to scale in', async () => (await counts()).join() === '5,2');
      await sleep(1000 * (WINDOW_SECONDS + 1));
      expect(await counts()).toEqual([5, 2]);
      // A failing metric would also stop the descent.
      expect((await withFloor!.hpaStatus()).conditions).toContainEqual(
        expect.objectContaining({ reason: 'ValidMetricFound', message: expect.stringContaining(FLOOR_METRIC_NAME) }),
      );

      gaugeSeconds = NOW_SECONDS + 10 * HOUR_SECONDS;
      await waitFor('the evening to end the floor', async () => (await withFloor!.replicas()) === 2);
    });
  });
});
