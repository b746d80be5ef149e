// A plan part of the way from one to another. History cannot vouch for a load on a pod that it never saw.
import { floorByHour } from '../../model/floor.js';
import {
  cpuTargetPercent,
  isCpuUtilization,
  scaleDownWindowSeconds,
  utilizationOf,
  withUtilization,
} from '../../model/hpa.js';
import { UNKNOWN_FLOOR, gaugeFloor, requestOf, type AutoscaledPlan, type Plan } from '../../model/plan.js';
import type { ResourceKey } from '../../model/quantity.js';
import { survivesRestart } from '../autoscaling/guards.js';
import { floorWithin, maxReplicasFor } from '../autoscaling/replica-bounds.js';
import { planFor } from '../autoscaling/spec.js';
import type { Evidence } from '../evidence/examine.js';
import { replayPlan } from '../replay/replay-plan.js';
import { MOST_REPLICAS } from '../replay/replay.js';
import { podOf, type SizedContainer } from '../requests/pod.js';
import type { Sizing } from '../requests/settle.js';
import { scaleOutCores, targetWithin } from '../restraints.js';
import type { RuleName } from '../rules.js';

/** Of today's request. */
export const STEP_POINTS = 15;
/** A pod that grows for one of these fixes no risk, so it may grow in steps. */
const GROWS_BY_CHOICE: RuleName[] = ['TooManyPods', 'AdviceKept'];

export interface Way {
  from: Plan;
  to: Plan;
  /** Those of `to`. */
  containers: SizedContainer[];
  /** Otherwise the HPA is one that advice leaves as it is. */
  isSearched: boolean;
  /** Without, only what adds capacity is taken. */
  mayCut: boolean;
}

/** The load on a pod up to which one step may let the HPA wait. */
export function reachCores(evidence: Evidence, from: Plan, points = STEP_POINTS): number | undefined {
  const metrics = from.hpa?.metrics.map((metric) =>
    isCpuUtilization(metric) ? withUtilization(metric, utilizationOf(metric, 'cpu')! + points) : metric,
  );
  return scaleOutCores(evidence, { ...from, hpa: from.hpa && { ...from.hpa, metrics: metrics! } });
}

function withAmounts(sizing: Sizing, request: number | undefined, limit = sizing.limit.amount): Sizing {
  return { ...sizing, request: { ...sizing.request, amount: request }, limit: { ...sizing.limit, amount: limit } };
}

function uncut(containers: SizedContainer[], from: Plan): SizedContainer[] {
  return containers.map((container) => {
    const { requests, limits } = from.containers.find(({ name }) => name === container.name) ?? container;
    const atLeast = (sizing: Sizing, key: ResourceKey): Sizing =>
      withAmounts(
        sizing,
        Math.max(sizing.request.amount ?? 0, requests[key] ?? 0) || undefined,
        sizing.limit.amount && Math.max(sizing.limit.amount, limits[key] ?? 0),
      );
    return {
      ...container,
      cpu: atLeast(container.cpu!, 'cpuCores'),
      memory: atLeast(container.memory!, 'memoryBytes'),
    };
  });
}

/** Each container that follows load gets `share` of its request, but no less than it had. */
function partlyGrown(containers: SizedContainer[], from: Plan, share: number): SizedContainer[] {
  return containers.map((container) => {
    const { amount = 0 } = container.cpu!.request;
    const before = from.containers.find(({ name }) => name === container.name)?.requests.cpuCores ?? amount;
    if (!container.demandCores || amount <= before) return container;
    const cores = Math.max(before, Math.floor(100 * amount * share + 1e-6) / 100);
    // A Guaranteed pod stays so.
    const limit = container.cpu!.limit.rule === 'GuaranteedPod' ? cores : undefined;
    return { ...container, cpu: withAmounts(container.cpu!, cores, limit) };
  });
}

/** The target rises first, and then the pod grows. `sizeShare` is its size over the destination's. */
function withinReach(
  evidence: Evidence,
  way: Way,
  to: AutoscaledPlan,
  sized: SizedContainer[],
): { plan: AutoscaledPlan; sizeShare: number } {
  const whole = { plan: { ...to, ...podOf(sized, evidence) }, sizeShare: 1 };
  const mostCores = reachCores(evidence, way.from, way.mayCut ? STEP_POINTS : 0);
  const fits = (plan: Plan): boolean => (scaleOutCores(evidence, plan) ?? 0) <= (mostCores ?? Infinity) * (1 + 1e-6);
  if (fits(whole.plan) || !way.isSearched) return whole;

  const highestPercent = cpuTargetPercent(to.hpa)!;
  const planAt = (targetPercent: number, share: number): AutoscaledPlan =>
    planFor(evidence, to.hpa, partlyGrown(sized, way.from, share), {
      targetPercent,
      minReplicas: to.hpa.minReplicas,
      windowSeconds: scaleDownWindowSeconds(to.hpa),
    });
  const main = sized.find(({ cpu }) => GROWS_BY_CHOICE.includes(cpu!.request.rule));
  const before = way.from.containers.find(({ name }) => name === main?.name)?.requests.cpuCores;
  const leastShare = main && before ? Math.min(1, before / main.cpu!.request.amount!) : 1;
  let sizeShare = 1;
  while (sizeShare > leastShare && !fits(planAt(highestPercent, sizeShare)))
    sizeShare = Math.max(leastShare, 0.98 * sizeShare);
  let targetPercent = targetWithin(evidence, (percent) => planAt(percent, sizeShare), mostCores!, [1, highestPercent]);
  // Where a restart snowballs under a low target, the higher one is the fix.
  while (targetPercent < highestPercent && !survivesRestart(evidence, planAt(targetPercent, sizeShare)))
    targetPercent++;
  return survivesRestart(evidence, planAt(targetPercent, sizeShare))
    ? { plan: planAt(targetPercent, sizeShare), sizeShare }
    : whole;
}

export function stepPlan(evidence: Evidence, way: Way): Plan {
  const { from, to, mayCut } = way;
  const sized = mayCut ? way.containers : uncut(way.containers, from);
  if (!to.hpa || !from.hpa) return { ...to, ...podOf(sized, evidence) };
  const { plan, sizeShare } = withinReach(evidence, way, { ...to, hpa: to.hpa }, sized);

  const inSmallerPods = (pods: number): number => Math.ceil(pods / sizeShare - 1e-9);
  const stepped = (before: number, after: number): number =>
    Math.max(Math.min(inSmallerPods(after), Math.max(before, after)), mayCut ? Math.ceil(before / 2) : before);
  const { maxReplicas: most = Infinity } = evidence.policy;
  const minReplicas = Math.min(most, stepped(from.hpa.minReplicas, to.hpa.minReplicas));
  const isShort = way.isSearched && scaleOutCores(evidence, plan) !== scaleOutCores(evidence, to);
  // A lower target, or smaller pods, may need more of them than the destination does.
  const unbounded = { ...plan, floor: undefined, hpa: { ...plan.hpa, maxReplicas: MOST_REPLICAS } };
  const peakReplicas = isShort ? replayPlan(evidence, unbounded).peakReplicas : 0;
  // A maximum that was raised for smaller pods waits for them.
  const isShrinkHeld = requestOf(plan, 'cpuCores') > requestOf(to, 'cpuCores') && !to.floor?.events;
  const wantedMax = Math.max(
    minReplicas,
    isShort ? maxReplicasFor(from.hpa, 1, peakReplicas).replicas : 0,
    (isShrinkHeld ? from : to).hpa!.maxReplicas,
  );
  // The policy's maximum comes once the load fits under it.
  const maxReplicas = Math.min(wantedMax, peakReplicas > most ? Math.max(most, from.hpa.maxReplicas) : most);
  const step = { ...plan, hpa: { ...plan.hpa, minReplicas, maxReplicas } };
  if (!to.floor) return { ...step, floor: undefined };

  const served = gaugeFloor(to, step);
  if (evidence.live.floor === UNKNOWN_FLOOR) return { ...step, floor: served };
  const before = from.floor?.timeZone === served.timeZone ? floorByHour(from.floor) : [];
  const hours = floorByHour(served).map((pods, hour) =>
    Math.max(pods, Math.ceil((before[hour] ?? 0) / (mayCut ? 2 : 1))),
  );
  return { ...step, floor: { ...served, ...floorWithin(step.hpa, hours, served.timeZone) } };
}
