// Workloads whose usual series tell only a part of the truth, on a real API server and a real Prometheus.
import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { LeftOut } from '../../../src/model/left-out.js';
import { GIB, MIB, type Resources } from '../../../src/model/quantity.js';
import { DAY_SECONDS, HOUR_SECONDS, floorTo, toRfc3339 } from '../../../src/model/time.js';
import type { Recommendation } from '../../../src/schema/recommendation.js';
import { aCpuHpa } from '../../support/builders.js';
import { startCluster, type TestCluster } from '../../support/kube-cluster.js';
import { plant, type Planted, type PlantedContainer } from '../../support/plant.js';
import { runHeadroom, scratchDir } from '../../support/processes.js';
import { startPrometheus, type TestPrometheus, type TestSeries } from '../../support/prometheus-server.js';
import { describeWith } from '../../support/tools.js';
import { findingTypes, recommended, requestsOf } from '../../unit/recommend/support.js';

const END = floorTo(Date.now() / 1000, HOUR_SECONDS) - 2 * HOUR_SECONDS + 17 * 60;
const daysAgo = (days: number) => END - days * DAY_SECONDS;
const COMMON = { namespace: 'shop', endSeconds: END, days: 8, scrapeSeconds: 60, hasWitnesses: true };
const app = (fields: Partial<PlantedContainer>) => ({ containers: [{ name: 'app', ...fields }] });
const LOWERING = { 'kube-headroom.io/lower-memory-limits': 'true' };
const SLOW_START = { cpuRequest: 2, startupCores: (ageSeconds: number) => (ageSeconds < 180 ? 1.5 : 0) };
const isOpen = (seconds: number) =>
  seconds % DAY_SECONDS >= 7 * HOUR_SECONDS && seconds % DAY_SECONDS < 15 * HOUR_SECONDS;
const isCpu = ({ labels }: TestSeries) => labels.__name__ === 'container_cpu_usage_seconds_total';
const fromKubelet = ({ labels }: TestSeries) => labels.__name__!.startsWith('container_');
const steppingBack = (one: TestSeries): TestSeries[] => [
  isCpu(one)
    ? {
        ...one,
        samples: one.samples.map(([at, value], index) => [
          at,
          index % 47 === 20 ? one.samples[index - 1]![1] - 0.01 : value,
        ]),
      }
    : one,
];
const withVolume = (spec) => {
  const volumeMounts = [{ name: 'data', mountPath: '/data' }];
  const fill = { name: 'fill', image: 'app:1', volumeMounts };
  const volumes = [{ name: 'data', emptyDir: { medium: 'Memory' } }];
  return { containers: [{ ...spec.containers[0], volumeMounts }], initContainers: [fill], volumes };
};
const withContainer = (fields: object) => (spec) => ({ containers: [{ ...spec.containers[0], ...fields }] });

const FLEET: Record<string, Partial<Planted>> = {
  plain: { rolloutsAt: [daysAgo(3)], annotations: LOWERING, ...app({ memoryLimit: 4 * GIB }) },
  database: app({
    memoryRequest: 8 * GIB,
    memoryLimit: 8 * GIB,
    memoryBytes: () => 7.8 * GIB,
    activeCacheBytes: () => 6.3 * GIB,
  }),
  thrashing: app({ memoryLimit: 2 * GIB, pressureShare: 0.25, spike: { atSeconds: daysAgo(7.9), bytes: 1.9 * GIB } }),
  spiking: app({ spike: { atSeconds: daysAgo(2.3), bytes: GIB } }),
  volume: { podSpec: withVolume, podOnlyBytes: 600 * MIB },
  'child-killed': app({
    memoryLimit: 2 * GIB,
    childKillsAt: [4.3, 2.3, 0.3].map(daysAgo),
    spike: { atSeconds: daysAgo(4.3), bytes: 1.9 * GIB },
  }),
  'child-killed-without-mark': {
    rewrite: (one) => [
      one.labels.__name__ === 'container_memory_max_usage_bytes'
        ? { ...one, samples: one.samples.map(([at]) => [at, 0]) }
        : one,
    ],
    ...app({ memoryLimit: 2 * GIB, childKillsAt: [4.3, 2.3].map(daysAgo) }),
  },
  evicted: {
    rolloutsAt: [daysAgo(2)],
    evictedAt: daysAgo(2) - 120,
    ...app({ spike: { atSeconds: daysAgo(2) - 300, bytes: 1.7 * GIB } }),
  },
  'default-heap': {
    annotations: LOWERING,
    ...app({ memoryLimit: 4 * GIB, env: [{ name: 'JAVA_OPTS', value: '-Dfile.encoding=UTF-8' }] }),
  },
  'no-start-seen': { days: 15, scrapeSeconds: 120, annotations: LOWERING, ...app({ memoryLimit: 4 * GIB }) },
  'old-jvm': {
    days: 15,
    scrapeSeconds: 120,
    cores: () => 0.04,
    ...app({ env: [{ name: 'JAVA_TOOL_OPTIONS', value: '-Xmx256m' }] }),
  },
  leaking: {
    rolloutsAt: [7, 6, 5, 4, 3, 2, 1].map(daysAgo),
    annotations: LOWERING,
    ...app({ memoryLimit: 4 * GIB, memoryBytes: (_, ageSeconds) => 200 * MIB * (1 + ageSeconds / DAY_SECONDS) }),
  },
  'leak-fixed': {
    rolloutsAt: [daysAgo(4)],
    ...app({
      memoryRequest: GIB,
      memoryBytes: (seconds, ageSeconds) =>
        400 * MIB * (1 + (seconds < daysAgo(4) ? (2 * ageSeconds) / DAY_SECONDS : 0)),
    }),
  },
  'pod-limit': {
    podSpec: (spec) => ({ ...spec, resources: { limits: { memory: '420Mi' } } }),
    ...app({ memoryRequest: 256 * MIB }),
  },
  'slow-start': { cores: () => 0.04, rolloutsAt: [5, 2].map(daysAgo), ...app(SLOW_START) },
  'short-probe': {
    cores: () => 0.04,
    rolloutsAt: [5, 2].map(daysAgo),
    podSpec: withContainer({ startupProbe: { tcpSocket: { port: 80 }, periodSeconds: 10, failureThreshold: 24 } }),
    ...app(SLOW_START),
  },
  'steps-back': { rewrite: steppingBack },
  scaled: { hpa: aCpuHpa(50) },
  'steps-back-scaled': { hpa: aCpuHpa(50), rewrite: steppingBack },
  unscraped: {
    kind: 'StatefulSet',
    pods: () => 3,
    rewrite: (one) => (fromKubelet(one) && one.labels.pod === 'unscraped-0' ? [] : [one]),
  },
  'memory-dropped': {
    kind: 'StatefulSet',
    pods: () => 3,
    rewrite: (one) =>
      one.labels.__name__ === 'container_memory_working_set_bytes' && one.labels.pod === 'memory-dropped-0'
        ? []
        : [one],
  },
  'one-silent': {
    kind: 'StatefulSet',
    rewrite: (one) => [
      isCpu(one) && one.labels.pod === 'one-silent-0' ? { ...one, samples: one.samples.map(([at]) => [at, 0]) } : one,
    ],
  },
  zeros: { cores: () => 0 },
  'api-blue': { cores: () => 0.8 },
  'api-green': { cores: () => 0.01 },
  'plain-standby': { cores: () => 0.01 },
  'moved-minimum': {
    hpa: aCpuHpa(70, 12, 30),
    cores: (seconds) => (isOpen(seconds) ? 6 : 0.7),
    pods: (seconds) => (isOpen(seconds) ? 12 : 2),
    minReplicasAt: (seconds) => (isOpen(seconds) ? 12 : 2),
  },
  stuck: { hpa: aCpuHpa(50), pods: () => 2, cores: () => 3 },
  resized: {},
};

describeWith(['prometheus', 'kube-apiserver'], 'a second witness', () => {
  let [cluster, prometheus] = [] as unknown as [TestCluster, TestPrometheus];
  let report: { items: Recommendation[]; leftOut: LeftOut[] };
  const run = (...args: string[]) =>
    runHeadroom([...args, '-n', 'shop', '--prometheus-url', prometheus.url, '--at', toRfc3339(END), '--skip-cache'], {
      env: cluster.env,
    });
  const of = (name: string) => report.items.find(({ spec }) => spec.targetRef.name === name)!.status!;
  const requests = (name: string) => requestsOf(of(name)) as Required<Resources>;
  const pods = '/api/v1/namespaces/shop/pods';
  const aPod = (name: string, ownerReferences?: object[]) => ({
    metadata: { name, ownerReferences },
    spec: { containers: [{ name: 'app', image: 'app:1', resources: { requests: { cpu: '500m', memory: '1Gi' } } }] },
  });

  async function bendObjects() {
    const since = toRfc3339(daysAgo(6));
    const inactive = {
      type: 'ScalingActive',
      status: 'False',
      reason: 'FailedGetResourceMetric',
      lastTransitionTime: since,
    };
    await cluster.api('PATCH', '/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers/stuck/status', {
      status: { conditions: [inactive] },
    });
    for (const { metadata, spec, status } of (await cluster.api('GET', `${pods}?labelSelector=app%3Dresized`)).items) {
      const [{ resources }] = spec.containers;
      await cluster.api('PATCH', `${pods}/${metadata.name}/status`, {
        status: { containerStatuses: [{ ...status.containerStatuses[0], resources }] },
      });
      await cluster.api('PATCH', `${pods}/${metadata.name}/resize`, {
        spec: {
          containers: [{ ...spec.containers[0], resources: { requests: { ...resources.requests, cpu: '64' } } }],
        },
      });
      const conditions = [...status.conditions, { type: 'PodResizePending', status: 'True', reason: 'Infeasible' }];
      await cluster.api('PATCH', `${pods}/${metadata.name}/status`, {
        status: { conditions },
      });
    }
    const ownedBy = (apiVersion: string, kind: string) => [
      { apiVersion, kind, name: 'one', uid: `uid-${kind}`, controller: true },
    ];
    for (const pod of [aPod('bare'), aPod('static', ownedBy('v1', 'Node')), aPod('once', ownedBy('batch/v1', 'Job'))])
      await cluster.api('POST', pods, pod);
  }

  beforeAll(async () => {
    [cluster, prometheus] = await Promise.all([startCluster(), startPrometheus()]);
    for (const [name, fields] of Object.entries(FLEET))
      await plant(cluster, prometheus, { ...COMMON, name, ...fields });
    await bendObjects();
    report = JSON.parse((await run('analyze', '-o', 'json', '--prometheus-read', 'chunks')).stdout);
  }, 300_000);
  afterAll(() => Promise.all([cluster?.stop(), prometheus?.stop()]));

  it('leaves an ordinary workload to be cut in full, and lacks no signal', () => {
    expect(recommended(of('plain'))).toEqual({
      requests: { cpu: '290m', memory: '475Mi' },
      limits: { memory: '600Mi' },
    });
    expect([of('plain').confidence, findingTypes(of('plain')), of('plain').coverage!.missingSignals]).toEqual([
      'High',
      [],
      undefined,
    ]);
  });

  it.each([
    ['database', 8192, 'FileCache'],
    ['thrashing', 2048, 'MemoryPressure'],
    ['spiking', 1200, 'MemorySpike'],
    ['volume', 1150, 'MemoryVolume'],
    ['child-killed', 2600, 'OomKilled'],
    ['child-killed-without-mark', 2600, 'OomKilled'],
    ['evicted', 2048, 'Evicted'],
    ['leak-fixed', 1024, 'LeakFixed'],
    ['pod-limit', 420, 'BoundBelowNeed'],
    ['unscraped', 2048, 'PodsUnmeasured'],
    ['memory-dropped', 2048, 'PodsUnmeasured'],
    ['api-green', 2048, 'Standby'],
  ])('gives %s a memory request of %iMi, and the finding %s', (name, memoryMib, finding) => {
    expect(requests(name).memoryBytes / MIB).toBe(memoryMib);
    expect(findingTypes(of(name))).toContain(finding);
  });

  it('raises no limit for cache, and takes it for no risk', () => {
    expect(recommended(of('database')).limits).toEqual({ memory: '8Gi' });
    expect(findingTypes(of('database'))).toEqual(['FileCache']);
  });

  it('tells of a killed process as failing now', () => {
    expect(of('child-killed').findings![0]).toMatchObject({
      severity: 'Critical',
      message: expect.stringMatching(/^A process in app was OOM-killed 6 times/),
    });
  });

  it.each(['default-heap', 'no-start-seen', 'leaking'])('keeps the memory limit of %s', (name) => {
    expect(recommended(of(name)).limits).toEqual({ memory: '4Gi' });
    expect(findingTypes(of(name)).includes('MemoryGrowing')).toBe(name === 'leaking');
  });

  it.each([
    ['slow-start', 1.5 / 4, 0.6],
    ['short-probe', (1.5 * 150) / 240, 1.5],
    ['old-jvm', 0.25, 0.25],
    ['plain-standby', 1, 1],
    ['steps-back', 0.25, 0.3],
    ['steps-back-scaled', 1, 1],
    ['unscraped', 1, 1],
    ['memory-dropped', 0.19, 0.25],
    ['one-silent', 1, 1],
    ['zeros', 1, 1],
    ['api-green', 1, 1],
    ['api-blue', 0.4, 0.5],
  ])('gives %s from %f to %f cores', (name, least, most) => {
    expect(requests(name).cpuCores).toBeGreaterThanOrEqual(least);
    expect(requests(name).cpuCores).toBeLessThanOrEqual(most);
  });

  it('takes no step back for demand under an HPA', () => {
    const [clean, steppedBack] = [of('scaled').hpa!, of('steps-back-scaled').hpa!];
    expect(steppedBack.recommended!.spec).toEqual(clean.recommended!.spec);
    expect(steppedBack.current.replay!.peakReplicas).toBeLessThanOrEqual(clean.current.replay!.peakReplicas + 1);
  });

  it('counts a pod that was not measured against coverage and confidence', () => {
    expect([of('unscraped').confidence, Math.round(of('unscraped').coverage!.percent)]).toEqual(['Low', 67]);
    expect(findingTypes(of('zeros'))).toEqual(['NoCpuMeasured']);
  });

  it.each([
    ['moved-minimum', 16 / 3, /Another writer, last \S+, keeps moving the HPA's minReplicas between 2 and 12/],
    ['stuck', 2, /FailedGetResourceMetric/],
  ])('prices %s by the pods that ran, and leaves its HPA alone', (name, meanPods, says) => {
    const { hpa, findings } = of(name);
    // The first two days of the stuck HPA are replayed as its spec says.
    const expected = name === 'stuck' ? (6 * meanPods + 2 * 6) / 8 : meanPods;
    expect(hpa!.current.replay!.meanReplicas / expected).toBeCloseTo(1, 0.7);
    expect(hpa!.recommended!.spec).toEqual(hpa!.current.spec);
    expect(findings!.map(({ message }) => message).join()).toMatch(says);
  });

  it('prices a refused resize by what runs', () => {
    expect(of('resized').cost!.currentMonthly).toBe(of('api-blue').cost!.currentMonthly);
    expect(findingTypes(of('resized'))).toEqual(['ResizePending']);
  });

  it('says in the totals which pods were left out', async () => {
    expect(report.leftOut).toEqual(
      ['Job', 'Node', 'Pod'].map((owner) => ({ owner, pods: 1, cpuCores: 0.5, memoryBytes: GIB })),
    );
    expect((await run('analyze')).stdout.replace(/\s+/g, ' ')).toContain(
      'Left out: 1 pod of bare Jobs, 1 static pod and 1 bare pod. They request 1.5 cores and 3Gi of memory',
    );
  });

  it('gives the same by queries, and from a snapshot', async () => {
    expect(JSON.parse((await run('analyze', '-o', 'json', '--prometheus-read', 'queries')).stdout)).toEqual(report);
    const file = `${scratchDir()}/shop.snapshot`;
    await run('snapshot', file);
    expect(JSON.parse((await runHeadroom(['analyze', '--snapshot', file, '-o', 'json'])).stdout)).toEqual(report);
  });

  it('gives the same from a cache that was filled hour by hour', async () => {
    const flags = ['-n', 'shop', '--prometheus-url', prometheus.url, '--data-dir', scratchDir(), '-o', 'json'];
    let stdout = '';
    for (const hoursAgo of [56, 55, 48, 47, 8, 7, 0])
      ({ stdout } = await runHeadroom(['analyze', ...flags, '--at', toRfc3339(END - hoursAgo * HOUR_SECONDS)], {
        env: cluster.env,
      }));
    expect(JSON.parse(stdout)).toEqual(report);
  });

  it("knows a twin's load when only one of the two is asked for", async () => {
    const changed = async (name: string) => JSON.parse((await run('patch', name, '-o', 'json')).stdout).changed.length;
    expect([await changed('api-blue'), await changed('api-green')]).toEqual([1, 0]);
  });

  it.each([
    ['slow-start', { cpu: '100m', memory: '2Gi' }, 'SlowStart'],
    ['spiking', { cpu: '1', memory: '600Mi' }, 'MemoryUnderPeak'],
    ['api-green', { cpu: '100m', memory: '2Gi' }, 'Unjudged'],
    ['evicted', { cpu: '1', memory: '1950Mi' }, 'Unjudged'],
    ['pod-limit', { cpu: '1', memory: '1Gi' }, 'OverPodLimit'],
  ])('has check stop %s at %j, as %s', async (name, amounts, risk) => {
    const deployment = await cluster.api('GET', `/apis/apps/v1/namespaces/shop/deployments/${name}`);
    deployment.spec.template.spec.containers[0].resources.requests = amounts;
    const file = `${scratchDir()}/change.json`;
    writeFileSync(file, JSON.stringify(deployment));
    expect(await run('check', '-f', file)).toMatchObject({ code: 3, stdout: expect.stringContaining(risk) });
  });
});
