// The only way between a status and a Plan, and the only place that knows which plan is the advised one.
// The page and the workers load this file, so it imports no package.
import { UNKNOWN_FLOOR, gaugeFloor, type Plan, type PlanContainer } from '../model/plan.js';
import { diff, type Change } from '../model/plan-diff.js';
import { RESOURCE_FIELDS, RESOURCE_KEYS, toQuantities, toResources } from '../model/quantity.js';
import { toRfc3339 } from '../model/time.js';
import type { Workload } from '../model/workload.js';
import type { AdoptionBaseline } from './adoption.js';
import type { Advice, ContainerAdvice, PlanAdvice } from './advice.js';

export const PLAN_NAMES = ['current', 'recommended', 'scheduled', 'proposed'] as const;
export type PlanName = (typeof PLAN_NAMES)[number];
export const REPLAYED_NAMES = [...PLAN_NAMES, 'step'] as const;
export type ReplayedName = (typeof REPLAYED_NAMES)[number];

/** The plan that today is held against: an HPA that follows a floor keeps one. */
export function advisedPlanName(scaler: { floorDelivery?: unknown } | undefined): 'recommended' | 'scheduled' {
  return scaler?.floorDelivery ? 'scheduled' : 'recommended';
}

/** A plan's HPA with its figures and rules; by default, the advised plan's. */
export function planAdviceOf(
  { hpa, proposedHpa }: Advice,
  name: PlanName = advisedPlanName(hpa),
): PlanAdvice | undefined {
  return name === 'proposed' ? proposedHpa : hpa?.[name];
}

export function containerOf(name: string, { requests, limits }: ContainerAdvice['current']): PlanContainer {
  return { name, requests: toResources(requests), limits: toResources(limits) };
}

/** By default the advised plan. Undefined when the advice has no such plan. */
export function planOf(advice: Advice, name: PlanName = advisedPlanName(advice.hpa)): Plan | undefined {
  if (name === 'current') return currentPlanOf(advice);
  const { containers = [], podRequests, hpa } = advice;
  const scaling = planAdviceOf(advice, name);
  if (!scaling && (name !== 'recommended' || hpa?.scheduled || !containers.some(({ recommended }) => recommended)))
    return undefined;
  const { spec, floor } = scaling ?? hpa?.current ?? {};
  return {
    containers: containers.map(({ name, current, recommended = current }) => containerOf(name, recommended)),
    podRequests: podRequests && toResources(podRequests),
    hpa: spec,
    floor,
  };
}

export function currentPlanOf(advice: Advice): Plan {
  const { containers = [], podRequests, hpa } = advice;
  const plan: Plan = {
    containers: containers.map(({ name, current }) => containerOf(name, current)),
    podRequests: podRequests && toResources(podRequests),
    hpa: hpa?.current.spec,
    floor: hpa?.current.floor,
  };
  if (hpa?.floorDelivery !== 'ExternalMetric' || plan.floor) return plan;
  const scheduled = planOf(advice, 'scheduled');
  return { ...plan, floor: scheduled ? gaugeFloor(scheduled, plan) : UNKNOWN_FLOOR };
}

/** What is left to apply on the way to a plan, by default the advised one. A gauge follows new advice by itself. */
export function changesOf(advice: Advice, to = planOf(advice)): Change[] {
  const changes = to ? diff(currentPlanOf(advice), to) : [];
  return changes.filter(({ setting }) => setting !== 'floorHour' || advice.hpa?.floorDelivery !== 'ExternalMetric');
}

/** The advice for a repository that can hold no new metric and no new window. */
export function inTodaysShape<Status extends Advice>(advice: Status): Status {
  const { sameShape, hpa, containers = [] } = advice;
  if (!sameShape || !hpa) return advice;
  return {
    ...advice,
    containers: containers.map((one) => ({ ...one, ...sameShape.containers.find(({ name }) => name === one.name) })),
    hpa: { ...hpa, recommended: undefined, scheduled: undefined, [advisedPlanName(hpa)]: sameShape.hpa },
    nextStep: sameShape.nextStep,
    cost: sameShape.cost,
    sameShape: undefined,
  };
}

export function asksForChange(advice: Advice): boolean {
  return changesOf(advice).length > 0;
}

/** What ran before advice was applied. A container that came or went since is not the advice's doing. */
export function baselinePlanOf({ containers, spec, floor }: AdoptionBaseline, live: Plan): Plan {
  const asBefore = (container: PlanContainer): PlanContainer => {
    const before = containers.find(({ name }) => name === container.name);
    // Version 0.1 kept no limits.
    const limits = before?.limits ? toResources(before.limits) : container.limits;
    return before ? { ...container, requests: toResources(before.requests), limits } : container;
  };
  return { ...live, containers: live.containers.map(asBefore), hpa: spec, floor };
}

export function writeBaseline({
  containers,
  hpa,
  floor,
}: Plan): Pick<AdoptionBaseline, 'containers' | 'spec' | 'floor'> {
  return {
    containers: containers.map((container) => ({ name: container.name, ...writeResources(container) })),
    spec: hpa,
    floor,
  };
}

export function writeResources({ requests, limits }: PlanContainer): ContainerAdvice['current'] {
  const hasLimit = RESOURCE_KEYS.some((key) => limits[key] !== undefined);
  return { requests: toQuantities(requests), ...(hasLimit && { limits: toQuantities(limits) }) };
}

export function writeContainer(container: Workload['containers'][number]): ContainerAdvice {
  const { name, role, templateIndex, admitted } = container;
  const defaultedLimits = RESOURCE_KEYS.flatMap((key) =>
    admitted?.limits[key] === undefined ? [] : RESOURCE_FIELDS[key],
  );
  return {
    name,
    role,
    ...(templateIndex !== undefined && { templateIndex }),
    current: writeResources(container),
    ...(defaultedLimits.length > 0 && { defaultedLimits }),
  };
}

/** Today's containers and HPA, with no advice. */
export function writeCurrent(workload: Workload): Advice {
  const {
    templateRef,
    rewrittenBy,
    containers,
    podRequests,
    autoscalers: [autoscaler],
  } = workload;
  const advice = {
    ...(workload.uid && { targetUid: workload.uid }),
    ...(templateRef && { templateRef }),
    ...(rewrittenBy && { rewrittenBy }),
    containers: containers.map(writeContainer),
    ...(podRequests && { podRequests: toQuantities(podRequests) }),
  };
  if (!autoscaler) return advice;
  const { name, spec, scaledObject, floorDelivery, targetEditedAtSeconds } = autoscaler;
  const hpa = {
    name,
    ...(targetEditedAtSeconds && { targetEditedAt: toRfc3339(targetEditedAtSeconds) }),
    ...(scaledObject && { scaledObject }),
    ...(floorDelivery && { floorDelivery: floorDelivery.by }),
    ...(floorDelivery?.by === 'ExternalMetric' && floorDelivery.carrier && { floorCarrier: floorDelivery.carrier }),
    current: { spec, ...(floorDelivery?.by === 'CronTriggers' && { floor: floorDelivery.floor }) },
  };
  return { ...advice, hpa };
}
