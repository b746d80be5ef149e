// Decides a workload's requests and HPA, and gives up cuts until the advised plan adds no risk.
import { releaseRatio, resourceOf, type HpaSpec } from '../model/hpa.js';
import { withServedFloor } from '../model/plan.js';
import type { ResourceKey } from '../model/quantity.js';
import type { Risk } from '../model/risk.js';
import { DAY_SECONDS } from '../model/time.js';
import { advisedPlanName } from '../schema/plans.js';
import type { EventAdvice } from '../schema/rollout.js';
import { mended } from './assess/mend.js';
import { adviseCpuHpa } from './autoscaling/cpu-hpa.js';
import { adviseCustomHpa, isDecidedByCustomMetrics } from './autoscaling/custom-hpa.js';
import { adviseFixedSize } from './autoscaling/fixed-size.js';
import { adviseKeptHpa, busiestCores, floorInForce } from './autoscaling/kept-hpa.js';
import { adviseRequestsOnly } from './autoscaling/requests-only.js';
import { followsCpuRequests, followsCustomMetrics } from './bounds/autoscaler.js';
import { AUTOSCALER, PRIORITY, boundOn, noLeanerThan } from './bounds/bound.js';
import { withBounds } from './bounds/index.js';
import { platformBounds } from './bounds/platform.js';
import { unchangedSince } from './calibration.js';
import { capacityOf } from './capacity.js';
import type { DecidedPlan, Decision } from './decision.js';
import { evaluate, type Evaluation } from './evaluate.js';
import { withEventsInFloor } from './events/advise-events.js';
import { SLOT_SECONDS } from './evidence/calendar.js';
import type { Evidence } from './evidence/examine.js';
import { hasDemand } from './evidence/load.js';
import { cpuMetricsOf, type CpuMetric } from './replay/metrics.js';
import { unreplayedMetrics } from './replay/other-metrics.js';
import type { Sizing } from './requests/settle.js';
import type { FieldRule, Why } from './rules.js';
import { maximum, sum } from './statistics.js';

/** Whether the pods that ran are the doing of metrics without a usable history, while CPU stayed clear of its target. */
function neverScaledOnCpu(evidence: Evidence, hpa: HpaSpec): boolean {
  const { live, containers } = evidence;
  const isClear = ({ containers: names, target, unitsPerCore }: CpuMetric): boolean =>
    unitsPerCore * sum(containers.filter(({ name }) => names.includes(name)).map(busiestCores)) <
    releaseRatio(hpa) * target;
  const { metrics, failing } = cpuMetricsOf(live);
  // The pods of an earlier, lower CPU target look the same, so only a day or more under today's settings tells.
  const since =
    evidence.heldBySlot?.subarray(Math.ceil((unchangedSince(evidence) - evidence.startSeconds) / SLOT_SECONDS)) ?? [];
  const isHeld = since.length * SLOT_SECONDS >= DAY_SECONDS && maximum(since) > hpa.minReplicas;
  return (
    isHeld &&
    unreplayedMetrics(evidence, live).some((one) => !resourceOf(one)) &&
    failing.length === 0 &&
    metrics.every(isClear)
  );
}

function byKindOfScaling(evidence: Evidence): Decision {
  const { live, bounds, policy } = evidence;
  if (!live.hpa) return adviseFixedSize(evidence);
  const isOnCpu = followsCpuRequests(live);
  if (!(isOnCpu || followsCustomMetrics(evidence, live)) || !hasDemand(evidence))
    return adviseKeptHpa(evidence, live.hpa);
  const bound = boundOn(bounds, AUTOSCALER);
  if (bound) return adviseKeptHpa(evidence, live.hpa, bound);
  if (policy.requestsOnly) return isOnCpu ? adviseRequestsOnly(evidence, live.hpa) : adviseKeptHpa(evidence, live.hpa);
  if (isDecidedByCustomMetrics(evidence, live.hpa)) return adviseCustomHpa(evidence, live.hpa);
  return isOnCpu && !neverScaledOnCpu(evidence, live.hpa)
    ? adviseCpuHpa(evidence, live.hpa)
    : adviseKeptHpa(evidence, live.hpa);
}

/** Today's containers and HPA, which can add no risk. */
function unchanged(evidence: Evidence, { rule, message }: Why): Decision {
  const { live, autoscaler } = evidence;
  const containers = evidence.containers.map((container) => {
    const kept = (key: ResourceKey): Sizing => ({
      request: { rule, message, amount: container.requests[key] },
      limit: { rule, message, amount: container.limits[key] },
    });
    return { ...container, cpu: kept('cpuCores'), memory: kept('memoryBytes') };
  });
  const today = {
    ...evaluate(evidence, { ...live, floor: floorInForce(evidence) ?? live.floor }),
    rules: [{ field: 'target', rule, message }],
  };
  return { containers, method: 'kept', [advisedPlanName(autoscaler)]: today };
}

export interface Decided extends Decision {
  /** The evidence, with the bounds that were added to keep the plan safe. */
  evidence: Evidence;
  /** The advised plan: `scheduled` where a floor is in force, and else `recommended`. */
  advised: DecidedPlan;
  current: Evaluation;
  /** Says why a plan is not offered. */
  withheld: string[];
}

/** Mends each plan, and leaves out an option that still adds a risk. `risk` is one that the advised plan still adds. */
function assessed(evidence: Evidence, decision: Decision): Decided & { risk?: Risk } {
  const advisedName = advisedPlanName(evidence.autoscaler);
  const today = withServedFloor(evidence.live, decision.scheduled?.plan);
  const [plans, withheld, risks] = [{ ...decision }, [] as string[], [] as Risk[]];
  for (const name of ['recommended', 'scheduled'] as const) {
    const decided = decision[name];
    if (!decided) continue;
    const {
      rules,
      risks: [risk],
      ...safe
    } = mended(evidence, decided.plan, today);
    const ruleFor = (own: FieldRule): FieldRule => rules.find(({ field }) => field === own.field) ?? own;
    plans[name] = { ...decided, ...safe, rules: decided.rules?.map(ruleFor) };
    if (risk && name === advisedName) risks.push(risk);
    else if (risk) {
      plans[name] = undefined;
      withheld.push(
        `The plan ${name === 'scheduled' ? 'with' : 'without'} a weekly floor is not offered. ${risk.message}`,
      );
    }
  }
  return {
    ...plans,
    evidence,
    advised: plans[advisedName]!,
    current: evaluate(evidence, today),
    withheld,
    risk: risks[0],
  };
}

/** A platform's rules tie CPU to memory, so a plan that they would raise is decided again from the raised sizes. */
const PLATFORM_TRIES = 4;

/** First the best plan is tried, then one that leaves CPU and the autoscaler alone, and last today's. */
export function decide(evidence: Evidence, events: EventAdvice[]): Decided {
  const attempt = (known: Evidence, triesLeft = PLATFORM_TRIES): ReturnType<typeof assessed> => {
    const decided = assessed(known, withEventsInFloor(known, byKindOfScaling(known), events));
    const raising = triesLeft > 0 ? platformBounds(known, decided.advised.plan) : [];
    return raising.length > 0 ? attempt(withBounds(known, raising), triesLeft - 1) : decided;
  };
  const best = attempt(evidence);
  if (!best.risk) return best;

  const why = { rule: 'AddsRisk', message: `Kept: a leaner plan would add a risk. ${best.risk.message}` } as const;
  const reason = { ...why, priority: PRIORITY.safety };
  const scaling = [...capacityOf(evidence, evidence.live)].filter(([field]) => !field.endsWith('.memory'));
  const modest = attempt(
    withBounds(evidence, [...noLeanerThan(new Map(scaling), reason), { ...reason, field: AUTOSCALER }]),
  );
  const decided = modest.risk ? assessed(modest.evidence, unchanged(evidence, why)) : modest;
  return { ...decided, withheld: [`A leaner plan is not offered. ${best.risk.message}`, ...decided.withheld] };
}
