import fc from 'fast-check';
import { expect, it } from 'vitest';
import { FULL, highestLoad, loadOn, outcomeOf, podsIn } from '../../../src/recommend/replay/pod-counts.js';
import { replay } from '../../../src/recommend/replay/replay.js';
import { frameOf, seriesOf, withSignals } from '../../../src/recommend/replay/timeline.js';
import { aLoad } from '../../support/builders.js';

const loadOf = (byMinute: Float32Array, skew = 1) => {
  const container = { name: 'app', idleCores: 0, demandCores: byMinute };
  return aLoad({ stepSeconds: 60, skew, containers: [container] });
};

it.each([
  [5, [[0, 28]]],
  [
    6,
    [
      [0, 4],
      [28, 32],
    ],
  ],
])('bridges a gap of five minutes and no longer: %i', (minutes, stretches) => {
  const byMinute = Float32Array.of(1, ...Array(minutes).fill(NaN), 1);
  expect(frameOf(loadOf(byMinute), byMinute).stretches).toEqual(stretches);
});

it('takes the same sums from spans as from each sync, gaps included', () => {
  const plateau = fc.tuple(fc.constantFrom(NaN, 0, 1, 2.5, 4, 11), fc.integer({ min: 1, max: 20 }));
  const plateaus = fc.array(plateau, { minLength: 1, maxLength: 12, size: 'max' });
  fc.assert(
    fc.property(plateaus, fc.constantFrom(1, 1.4), fc.nat(), (parts, skew, cut) => {
      const byMinute = Float32Array.from(parts.flatMap(([cores, minutes]) => Array(minutes).fill(cores)));
      const load = loadOf(byMinute, skew);
      const signal = { idleCores: 0, warmUpCores: 0, limitCores: Infinity, ...seriesOf(load, byMinute) };
      const timeline = withSignals(frameOf(load, byMinute), [signal]);
      const metrics = [{ containers: [], unitsPerCore: 100, target: 70 }];
      const run = replay(timeline, { spec: { minReplicas: 1, maxReplicas: 12, metrics: [] }, metrics });

      const known = [...timeline.fullPods.keys()].filter((sync) => !Number.isNaN(timeline.fullPods[sync]));
      expect([...run.replicas.keys()].filter((sync) => run.replicas[sync] > 0)).toEqual(known);
      const loads = known.map((sync) => loadOn(timeline.fullPods[sync], skew, run.readyPods[sync]));
      const podSyncs = (syncs: number[]) => syncs.reduce((total, sync) => total + run.replicas[sync], 0);
      expect(outcomeOf(run)).toEqual({
        meanReplicas: podSyncs(known) / (known.length || 1),
        peakReplicas: Math.max(...run.replicas),
        overloadShare: loads.filter((one) => one > FULL).length / (known.length || 1),
      });
      expect(highestLoad(run)).toBe(Math.max(0, ...loads));
      const from = cut % run.replicas.length;
      const inside = known.filter((sync) => sync >= from && sync < from + 30);
      expect(podsIn(run, from, from + 30)).toMatchObject({ syncs: inside.length, podSyncs: podSyncs(inside) });
    }),
    { seed: 11, numRuns: 200 },
  );
});
