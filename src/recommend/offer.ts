// One change that Headroom offers. Patches, pull requests, reports, Slack and the page each take an Offer, and compute no
// setting themselves. The page loads this file, so it imports no package and nothing that replays.
import { floorByHour, floorWithin } from '../model/floor.js';
import { REPLICA_FIELDS, type HpaSpec } from '../model/hpa.js';
import { containerIn, gaugeFloor, type AutoscaledPlan, type Plan, type PlanContainer } from '../model/plan.js';
import { parseQuantity } from '../model/quantity.js';
import type { Risk } from '../model/risk.js';
import type { Advice, ContainerAdvice, NextStep, PlanAdvice } from '../schema/advice.js';
import {
  advisedPlanName,
  containerOf,
  currentPlanOf,
  planAdviceOf,
  planOf,
  writeResources,
  type PlanName,
  type ReplayedName,
} from '../schema/plans.js';
import type { EventAdvice } from '../schema/rollout.js';
import { roundTo } from './statistics.js';

export interface Offer {
  kind: 'advice' | 'step' | 'fix' | 'revert' | 'event' | 'event-undo' | 'what-if';
  from: Plan;
  to: Plan;
  /** The HPA of `to`, with its replay, drills and rules where it has them. */
  hpa?: PlanAdvice;
  /** What `to` costs for a month, and saves against today. Both are absent where it was not priced. */
  monthlyCost?: number;
  monthlySaving?: number;
  /** The place of a step, a fix or a revert on the way to the advice, and when it is due. */
  step?: Pick<NextStep, 'number' | 'remainingSteps' | 'dueAt'>;
  /** The event that it prepares for, or undoes. */
  event?: EventAdvice;
  /** The risks that it adds. Only a what-if is offered with any, since that is the user's own. */
  risks?: Risk[];
}

export type FloorChoice = 'recommended' | 'scheduled';

const STEP_OFFERS = { Step: 'step', Fix: 'fix', Revert: 'revert' } as const;

function priced({ cost }: Advice, monthlyCost: number | undefined): Pick<Offer, 'monthlyCost' | 'monthlySaving'> {
  if (!cost || monthlyCost === undefined) return {};
  return { monthlyCost: roundTo(monthlyCost, 2), monthlySaving: roundTo(cost.currentMonthly - monthlyCost, 2) };
}

/** All the way to a plan, by default the advised one. Undefined where the advice has no such plan. */
export function adviceOffer(advice: Advice, name: PlanName = advisedPlanName(advice.hpa)): Offer | undefined {
  const [to, hpa] = [planOf(advice, name), planAdviceOf(advice, name)];
  if (!to) return undefined;
  const { recommendedMonthly, monthlySaving } = advice.cost ?? {};
  const price =
    name === advisedPlanName(advice.hpa)
      ? { monthlyCost: recommendedMonthly, monthlySaving }
      : priced(advice, hpa?.replay?.monthlyCost ?? recommendedMonthly);
  return { kind: 'advice', from: currentPlanOf(advice), to, hpa, ...price };
}

/** The change to make now, on the way to the advised plan. Without a next step, that is the advice itself. */
function stepOffer(advice: Advice): Offer | undefined {
  const [whole, { nextStep, cost }] = [adviceOffer(advice), advice];
  if (!whole || !nextStep) return whole;
  const { kind, containers, monthlySaving, hpa: own, ...step } = nextStep;
  // The advice's reasons hold for a step that reaches it.
  const hpa = own && !(kind === 'Step' && step.remainingSteps === 0) ? own : whole.hpa;
  const stepped = (container: PlanContainer): PlanContainer => {
    const after = containers.find(({ name }) => name === container.name);
    return after ? containerOf(container.name, after) : container;
  };
  const to = {
    ...whole.to,
    containers: whole.from.containers.map(stepped),
    hpa: hpa?.spec ?? whole.to.hpa,
    floor: hpa?.floor,
  };
  return {
    kind: STEP_OFFERS[kind],
    from: whole.from,
    to,
    hpa,
    step,
    ...priced(advice, cost && cost.currentMonthly - monthlySaving),
    monthlySaving,
  };
}

/** A floor is taken on beside a step's HPA, in pods of the step's size. Later steps then make use of it. */
function withFloor(step: AutoscaledPlan, scheduled: Plan): AutoscaledPlan {
  const served = gaugeFloor(scheduled, step);
  const maxReplicas = Math.max(step.hpa.maxReplicas, served.events ? scheduled.hpa!.maxReplicas : 0);
  const hpa = { ...step.hpa, maxReplicas };
  return { ...step, hpa, floor: { ...served, ...floorWithin(hpa, floorByHour(served), served.timeZone) } };
}

/** A floor is ended beside a step's HPA by making its highest hour the minimum. Later steps then lower that. */
function withoutFloor({ floor, hpa, ...pod }: AutoscaledPlan): AutoscaledPlan {
  const highest = Math.max(hpa.minReplicas, ...(floor ? floorByHour(floor) : []));
  return { ...pod, hpa: { ...hpa, minReplicas: Math.min(highest, hpa.maxReplicas) } };
}

/**
 * The change to make now. With a `choice` other than the advised plan, it also takes the floor on or ends it. Either only
 * adds pods to the step that was assessed, so it has no figures of its own.
 */
export function nextOffer(advice: Advice, choice: FloorChoice = advisedPlanName(advice.hpa)): Offer | undefined {
  const offer = stepOffer(advice);
  if (!offer?.to.hpa || choice === advisedPlanName(advice.hpa)) return offer;
  const other = adviceOffer(advice, choice);
  const isPartOfTheWay = offer.step && (offer.kind !== 'step' || offer.step.remainingSteps > 0);
  // The plan without a floor runs no leaner a target than the one with it, so it is within reach wherever that is.
  if (!other || (choice === 'recommended' && !isPartOfTheWay))
    return other && { ...other, kind: offer.kind, step: offer.step };
  const step = { ...offer.to, hpa: offer.to.hpa };
  const to = choice === 'scheduled' ? withFloor(step, other.to) : withoutFloor(step);
  return { kind: offer.kind, from: offer.from, to, hpa: { spec: to.hpa, floor: to.floor }, step: offer.step };
}

/** The plans that the API and the page replay, by their names there. */
export function offerNamed(advice: Advice, name: ReplayedName): Offer | undefined {
  return name === 'step' ? advice.nextStep && nextOffer(advice) : adviceOffer(advice, name);
}

/** An event's patch never lowers what another event's has raised. */
export function raisedFor(event: Pick<EventAdvice, 'minReplicas' | 'maxReplicas'>, spec: HpaSpec): HpaSpec {
  const [minReplicas, maxReplicas] = REPLICA_FIELDS.map((field) => Math.max(spec[field], event[field])) as [
    number,
    number,
  ];
  return { ...spec, minReplicas, maxReplicas };
}

/** For a workload with an HPA. An undo may be asked for before its patch is applied, and then starts from that patch. */
export function eventOffer(advice: Advice, event: EventAdvice, kind: 'event' | 'event-undo'): Offer {
  const today = currentPlanOf(advice);
  const raised = { ...today, hpa: raisedFor(event, today.hpa!) };
  if (kind === 'event') return { kind, event, from: today, to: raised };
  return {
    kind,
    event,
    from: event.applied ? today : raised,
    to: { ...today, hpa: { ...today.hpa!, ...event.usual } },
  };
}

/** Each container as it is today and after the offer. A rule explains the advised number, so it stays only beside that. */
export function containersAfter({ containers = [] }: Advice, { to }: Offer): ContainerAdvice[] {
  return containers.map((container) => {
    const planned = containerIn(to, container.name);
    const recommended = planned ? writeResources(planned) : container.current;
    const rules = container.rules?.filter(({ field }) => {
      const [section, resource] = field.split('.') as ['requests' | 'limits', 'cpu' | 'memory'];
      return (
        parseQuantity(recommended[section]?.[resource]) === parseQuantity(container.recommended?.[section]?.[resource])
      );
    });
    return { ...container, recommended, rules };
  });
}

export function replayedPlanOf(advice: Advice, name: ReplayedName): Plan | undefined {
  return name === 'current' ? currentPlanOf(advice) : offerNamed(advice, name)?.to;
}
