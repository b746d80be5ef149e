import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { forEachChange } from '../../../src/delivery/patch/change.js';
import { emptyHistory, stepSecondsFor, windowEndingAt } from '../../../src/model/history.js';
import type { HpaSpec } from '../../../src/model/hpa.js';
import { DEFAULT_POLICY } from '../../../src/model/policy.js';
import { GIB, MIB, toResources } from '../../../src/model/quantity.js';
import { DAY_SECONDS } from '../../../src/model/time.js';
import type { Container, Workload } from '../../../src/model/workload.js';
import { advise } from '../../../src/recommend/advise.js';
import type { AdviceInput } from '../../../src/recommend/input.js';
import { anAdvised } from '../../support/advice-builders.js';
import { NOW_SECONDS, aContainer, aCpuHpa, aWorkload } from '../../support/builders.js';
import { Service } from './climb.js';
import { adviceFor, anInput, findingTypes, messageOf, recommended, requestsOf, type World } from './support.js';

const SEEDED = { seed: 23, numRuns: 40 };
const fixed = (container: Partial<Container> = {}, world: World = {}, fields: Partial<Workload> = {}) =>
  anInput(aWorkload({ containers: [aContainer(container)], ...fields }), { demand: () => 0.6, ...world });
const app = (input: AdviceInput) => input.history.containers.get('app')!;
const memoryMib = (input: AdviceInput) => requestsOf(adviceFor(input)).memoryBytes! / MIB;

describe('file cache', () => {
  it('that fills any limit never leads to a second rise', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 50, max: 4000 }),
        fc.integer({ min: 50, max: 4000 }),
        fc.double({ min: 1, max: 3, noNaN: true }),
        (heldMib, requestMib, limitRatio) => {
          const after = ({ requests, limits }: Pick<Container, 'requests' | 'limits'>) => {
            const input = fixed({ requests, limits }, { memoryBytes: () => limits.memoryBytes! });
            app(input).memoryHeldBytes.fill(heldMib * MIB);
            const advised = recommended(adviceFor(input));
            return { requests: toResources(advised.requests), limits: toResources(advised.limits) };
          };
          const limits = { memoryBytes: Math.ceil(limitRatio * Math.max(heldMib, requestMib)) * MIB };
          const first = after({ requests: { cpuCores: 0.35, memoryBytes: requestMib * MIB }, limits });
          expect(after(first)).toEqual(first);
          expect(first.requests.memoryBytes! / MIB).toBeGreaterThanOrEqual(Math.max(heldMib, requestMib));
          expect(first.requests.memoryBytes! / MIB).toBeLessThanOrEqual(Math.max(requestMib, 1.75 * heldMib));
        },
      ),
      SEEDED,
    );
  });

  it('is not taken for a leak as it grows', () => {
    const input = fixed({}, { memoryBytes: (_, seconds) => (4 + (seconds - NOW_SECONDS) / DAY_SECONDS / 4) * GIB });
    expect(findingTypes(adviceFor(input))).toContain('MemoryGrowing');
    app(input).memoryHeldBytes.fill(GIB);
    expect(findingTypes(adviceFor(input))).toEqual(['FileCache']);
  });
});

describe('memory that starts reset', () => {
  const ageDays = (seconds: number) => ((seconds - NOW_SECONDS + 10 * DAY_SECONDS) % DAY_SECONDS) / DAY_SECONDS;
  function releasedDaily(mibAt: (ageDays: number) => number, hasStarts = true) {
    const input = fixed({}, { memoryBytes: (_, seconds) => mibAt(ageDays(seconds)) * MIB });
    for (let hour = 0; hasStarts && hour < 9 * 24; hour += 24) app(input).startupCores[hour] = 0.3;
    return findingTypes(adviceFor(input));
  }

  it('is a leak where it grows to the end of each life', () =>
    expect(releasedDaily((age) => 300 + 100 * age)).toEqual(['MemoryGrowing']));
  it('is none where it levels off', () => expect(releasedDaily((age) => 600 - 300 * Math.exp(-6 * age))).toEqual([]));
  it('is none where it falls with no start', () => expect(releasedDaily((age) => 300 + 300 * age, false)).toEqual([]));

  it.each([
    [4, 1024],
    [1, 2600],
  ])('and kills, ended by a release %i days ago, give %iMi', (days, expectedMib) => {
    const fixedAt = NOW_SECONDS - days * DAY_SECONDS;
    const pods = [0, 1].map((index) => ({ name: `web-${index}`, oomKills: [], startedAtSeconds: fixedAt }));
    const memoryBytes = (_: number, seconds: number) => (seconds < fixedAt ? 400 + 1600 * ageDays(seconds) : 400) * MIB;
    const input = fixed(
      { requests: { cpuCores: 1, memoryBytes: GIB }, limits: { memoryBytes: 2 * GIB } },
      { memoryBytes },
      { pods },
    );
    for (let hour = 23; hour < (9 - days) * 24; hour += 24)
      [app(input).oomKills[hour], app(input).restarts[hour], app(input).oomLimitBytes[hour]] = [1, 1, 2 * GIB];
    expect(memoryMib(input)).toBe(expectedMib);
  });
});

describe('a container that has only ever been in an OOM loop', () => {
  function looping(restarts: number, hpa?: HpaSpec) {
    const oomKills = [{ container: 'app', atSeconds: NOW_SECONDS - 60, limitBytes: 64 * MIB }];
    const containers = [
      aContainer({ requests: { cpuCores: 1, memoryBytes: 32 * MIB }, limits: { memoryBytes: 64 * MIB } }),
    ];
    const workload = aWorkload({
      containers,
      hpa,
      pods: [{ name: 'web-0', oomKills, containers: [{ name: 'app', restarts }] }],
    });
    return {
      workload,
      history: emptyHistory(windowEndingAt(NOW_SECONDS, DAY_SECONDS), stepSecondsFor(workload)),
      policy: DEFAULT_POLICY,
    };
  }

  it.each([undefined, aCpuHpa()])('gets more memory and nothing else, with no sample at all', (hpa) => {
    const advice = adviceFor(looping(6, hpa));
    expect(recommended(advice)).toEqual({ requests: { cpu: '1', memory: '170Mi' }, limits: { memory: '170Mi' } });
    expect([advice.hpa?.recommended?.spec, advice.findings![0]!.severity]).toEqual([hpa, 'Critical']);
    const patch = vi.fn();
    expect(forEachChange([anAdvised('web', advice)], { includeLowConfidence: false }, patch)).toEqual([]);
    expect([advice.confidence, patch.mock.calls.length]).toEqual(['Low', 1]);
  });

  it('is still declined after one kill', () => expect(advise(looping(1)).declined?.reason).toBe('NoHistory'));
});

describe('the pods that were measured', () => {
  const running = (count: number) =>
    Array.from({ length: count }, (_, index) => ({
      name: `web-${index}`,
      oomKills: [],
      containers: [{ name: 'app', restarts: 0, runningSinceSeconds: 1 }],
    }));
  const isDoubted = (measured: number, fields: Partial<Workload>, isCounted = true) => {
    const input = fixed({}, { pods: () => measured }, fields);
    input.history.replicas.fill(isCounted ? fields.replicas! : NaN);
    return findingTypes(adviceFor(input)).includes('PodsUnmeasured');
  };

  it('are held against the live pods, also where no replica count is recorded', () =>
    expect(isDoubted(2, { replicas: 3, pods: running(3) }, false)).toBe(true));

  it('may lack one of many, unless the pods are those of a StatefulSet', () => {
    const many = { replicas: 40, pods: running(40) };
    expect([isDoubted(39, many), isDoubted(39, { ...many, kind: 'StatefulSet' })]).toEqual([false, true]);
  });

  it.each([
    ['all along', 3, 2, 0, 2048],
    ['for the last day', 3, 2, -24, 2048],
    ['for six hours', 3, 2, -6, 475],
    ['for one pod of many', 40, 39, 0, 475],
    ['for no pod', 3, 3, 0, 475],
  ])('hold a cut of memory back only as far as it matters, when memory is missing %s', (_, pods, seen, from, mib) => {
    const input = fixed({}, { pods: () => pods }, { replicas: pods, pods: running(pods) });
    input.history.containers.get('app')!.memoryPodCount.fill(pods).fill(seen, from);
    expect(memoryMib(input)).toBe(mib);
  });

  it('need not include a pod that found no node', () =>
    expect(
      isDoubted(2, { replicas: 3, pods: [...running(2), { name: 'pending', oomKills: [], containers: [] }] }),
    ).toBe(false));
});

it.each([
  [true, 2048],
  [false, 475],
])('an eviction that the pod shows, for memory %s, gives %iMi', (isForMemory, expectedMib) => {
  const input = fixed({}, {}, { evictions: [{ pod: 'web-9', atSeconds: NOW_SECONDS - 1800, isForMemory }] });
  input.history.evictions.fill(1, -1);
  expect(memoryMib(input)).toBe(expectedMib);
});

it.each([
  [true, 2048],
  [false, 475],
])(
  'a memory-backed volume with no series of the pod, mounted by an init container %s, gives %iMi',
  (isMountedByInit, expectedMib) =>
    expect(memoryMib(fixed({}, {}, { memoryVolume: { container: 'app', isMountedByInit } }))).toBe(expectedMib),
);

describe("an HPA's past bounds", () => {
  const scaled = (hpa: HpaSpec, ranUnder: HpaSpec) => {
    const input = anInput(aWorkload({ hpa: ranUnder }));
    input.history.minReplicas.fill(ranUnder.minReplicas);
    input.history.maxReplicas.fill(ranUnder.maxReplicas);
    return { ...input, workload: aWorkload({ hpa }) };
  };

  it("explain the pods that ran before one edit, which today's cost does not count", () => {
    const { hpa, findings = [] } = adviceFor(scaled(aCpuHpa(50, 2, 60), aCpuHpa(50, 28, 60)));
    expect(hpa!.calibration!.result).toBe('Agrees');
    expect(hpa!.current.replay!.meanReplicas).toBeLessThan(16);
    expect(findings.map(({ type }) => type)).not.toContain('BoundsMoved');
  });

  it('cap the replay where a job lowers the maximum every night', () => {
    const input = scaled(aCpuHpa(50, 2, 60), aCpuHpa(50, 2, 60));
    const uncapped = adviceFor(input).hpa!.current.replay!;
    input.history.maxReplicas.set(input.history.maxReplicas.map((count, hour) => (hour % 24 < 12 ? 4 : count)));
    const advice = adviceFor(input);
    expect(advice.hpa!.current.replay!.meanReplicas).toBeLessThan(0.6 * uncapped.meanReplicas);
    expect(messageOf(advice, 'BoundsMoved')).toContain('maxReplicas between 4 and 60');
  });
});

it('a step after which a pod is evicted for memory is taken for harm', () => {
  const service = new Service(aWorkload({ hpa: aCpuHpa(35, 16, 60) }));
  service.apply();
  service.run(2);
  service.workload.evictions = [{ pod: 'web-9', atSeconds: service.nowSeconds + 60, isForMemory: true }];
  expect(service.run(2)).toMatchObject({
    followUp: 'Harmed',
    nextStep: { kind: 'Revert' },
    adoption: { message: expect.stringContaining('evictions') },
  });
});
