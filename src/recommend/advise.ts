// From one workload, its history and its policy to advice, or to the reason why there is none.
import { isCpuUtilization, isPinned } from '../model/hpa.js';
import { gaugeFloor, type Plan } from '../model/plan.js';
import { MINUTE_SECONDS } from '../model/time.js';
import type { Calibration } from '../schema/advice.js';
import { advisedPlanName } from '../schema/plans.js';
import { adviseCpuHpa } from './autoscaling/cpu-hpa.js';
import { adviseFixedSize } from './autoscaling/fixed-size.js';
import { reasonToHold } from './autoscaling/holds.js';
import { adviseKeptHpa } from './autoscaling/kept-hpa.js';
import { adviseRequestsOnly } from './autoscaling/requests-only.js';
import { calibrate } from './calibration.js';
import type { Decision } from './decision.js';
import { reasonToDecline } from './declines.js';
import { reservedBy } from './effective-pod.js';
import { evaluate, type Evaluation } from './evaluate.js';
import { adviseEvents, eventRestraints, withEventsInFloor } from './events/advise-events.js';
import { examine, type Evidence } from './evidence/examine.js';
import { hasDemand } from './evidence/load.js';
import { findingsOf } from './findings/index.js';
import { trackAdoption } from './follow-up/adoption.js';
import type { AdviceInput, AdviceResult, ReplicaTrace } from './input.js';
import { latencyRestraints } from './latency-objective.js';
import { replicasEvery } from './replay/pod-counts.js';
import { SYNC_SECONDS } from './replay/timeline.js';
import { nextStep } from './steps/next-step.js';
import { stepRestraints, trackReverts } from './steps/revert.js';
import { writeAdvice, writeDeclined } from './write-advice.js';

export function advise(input: AdviceInput): AdviceResult {
  const examined = examine(input);
  const [adoption, reverted] = [trackAdoption(examined), trackReverts(examined)];
  const declined = reasonToDecline(examined);
  if (declined) return { advice: writeDeclined(examined, reverted), declined, adoption };

  const restraints = [
    ...stepRestraints(examined, adoption, reverted),
    ...eventRestraints(examined),
    ...latencyRestraints(examined),
  ];
  const evidence = { ...examined, restraints };
  const calibration = evidence.live.hpa && calibrate(evidence);
  const events = adviseEvents(evidence);
  const decision = withEventsInFloor(evidence, decide(evidence, calibration), events);
  const { containers, hold, proposed } = decision;
  const advised = decision[advisedPlanName(evidence.autoscaler)] ?? decision.recommended;
  const current = evaluate(evidence, todayBeside(evidence, decision));
  const step = nextStep(evidence, { decision, current, advised, adoption });
  const findings = findingsOf({ ...evidence, containers, hold, calibration, events, current, advised, proposed });
  const advice = writeAdvice(evidence, decision, { calibration, current, advised, findings, step, events, reverted });
  return { advice, adoption, replicaTrace: traceOf(advised, evidence) };
}

function decide(evidence: Evidence, calibration: Calibration | undefined): Decision {
  const { hpa } = evidence.live;
  if (!hpa) return adviseFixedSize(evidence);
  if (!hpa.metrics.some(isCpuUtilization) || isPinned(hpa) || !hasDemand(evidence)) return adviseKeptHpa(evidence, hpa);
  const hold = reasonToHold(evidence, calibration);
  if (hold) return adviseKeptHpa(evidence, hpa, hold);
  return evidence.policy.requestsOnly ? adviseRequestsOnly(evidence, hpa) : adviseCpuHpa(evidence, hpa);
}

/** A gauge serves the scheduled plan's floor, so today has that floor too. */
function todayBeside({ live, autoscaler }: Evidence, { scheduled }: Decision): Plan {
  const readsGauge = autoscaler?.floorDelivery?.by === 'ExternalMetric';
  return readsGauge && scheduled ? { ...live, floor: gaugeFloor(scheduled.plan, live) } : live;
}

function traceOf({ plan, replay }: Evaluation, { workload }: Evidence): ReplicaTrace | undefined {
  if (!replay) return undefined;
  return { replicas: replicasEvery(replay, MINUTE_SECONDS / SYNC_SECONDS), pod: reservedBy(plan, workload) };
}
