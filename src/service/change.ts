// When new advice is different enough to be worth a write, an Event and a reader's attention.
import { canonicalJson } from '../model/canonical-json.js';
import { diff, type Setting } from '../model/plan-diff.js';
import { replayedPlanOf } from '../recommend/offer.js';
import { sum } from '../recommend/statistics.js';
import type { Advice, Finding } from '../schema/advice.js';
import { isMapping } from '../schema/coerce.js';
import { REPLAYED_NAMES, advisedPlanName, asksForChange, inTodaysShape, type ReplayedName } from '../schema/plans.js';

const COST_SHARE = 0.2;

type Threshold = (from: number, to: number) => boolean;

const always: Threshold = () => true;

/** By more than `share` of the larger, and more than `slack`. */
function apart(share: number, slack = 0): Threshold {
  return (from, to) => Math.abs(from - to) > Math.max(slack, share * Math.max(Math.abs(from), Math.abs(to)));
}

/** Any rise in memory counts: the stored figure may by now be below the peak. */
const memoryMoved: Threshold = (from, to) => to > from || apart(0.1)(from, to);

/** A setting that comes or goes always counts. */
const MATERIAL: Record<Setting, Threshold> = {
  'requests.cpu': apart(0.1),
  'limits.cpu': apart(0.1),
  'requests.memory': memoryMoved,
  'limits.memory': memoryMoved,
  target: apart(0, 4),
  otherTarget: apart(0.1),
  minReplicas: apart(0.2, 1),
  maxReplicas: apart(0.2, 1),
  scaleDownSeconds: always,
  scaleUpSeconds: always,
  floor: always,
  floorHour: apart(0.35, 1),
};

function planMoved(before: Advice, after: Advice, name: ReplayedName, unless?: Setting): boolean {
  const [a, b] = [replayedPlanOf(before, name), replayedPlanOf(after, name)];
  if (!a || !b) return a !== b;
  return diff(a, b).some(
    ({ setting, from, to }) =>
      setting !== unless && (from === undefined || to === undefined || MATERIAL[setting](from, to)),
  );
}

/** What advice starts from, and a patch is written against. Any change in it counts. */
function presentOf({ containers = [], podRequests, hpa, templateRef, rewrittenBy }: Advice): string {
  return canonicalJson([
    templateRef,
    rewrittenBy,
    containers.map(({ name, role, templateIndex, current }) => [name, role, templateIndex, current]),
    podRequests,
    hpa && [hpa.name, hpa.scaledObject, hpa.floorDelivery, hpa.floorCarrier, hpa.current.spec, hpa.current.floor],
  ]);
}

/** The advised plan has moved. Its floor follows last week hour by hour, which is no new advice. */
export function differsMaterially(before: Advice, after: Advice): boolean {
  return (
    presentOf(before) !== presentOf(after) ||
    asksForChange(before) !== asksForChange(after) ||
    planMoved(before, after, advisedPlanName(after.hpa), 'floorHour')
  );
}

export function findingKey({ type, severity, container }: Finding): string {
  return `${type}/${severity}/${container}`;
}

const under = (parents: string[], fields: string): string[] =>
  parents.flatMap((parent) => fields.split(' ').map((field) => `${parent}.${field}`));

/**
 * The fields that move a little with every hour of history, and are no reason for a write by themselves. A change in any
 * field that is not listed here is one, so a field that is added to the status cannot go stale unnoticed.
 */
const DRIFTING = new Set([
  'unadvisedMonthlyCost',
  ...under(['cost'], 'currentMonthly recommendedMonthly monthlySaving freedCpuCores freedMemoryBytes'),
  ...under(['coverage'], 'from to days percent cpuPeakAt impossibleSamples'),
  ...under(['containers'], 'recommended rules'),
  ...under(
    ['containers.usage'],
    'cpuMeanCores cpuHighCores cpuStartupCores warmUpCores warmUpSeconds cpuDays memoryDays',
  ),
  ...under(['containers.usage'], 'memoryPeakBytes memoryPeakAt throttledPercent restarts oomKills'),
  ...under(['hpa'], 'startupSeconds metricsWindowSeconds weekAgoReplicas'),
  ...under(['hpa.calibration'], 'message agreementPercent since'),
  ...under(
    [
      'hpa.current',
      'hpa.recommended',
      'hpa.scheduled',
      'proposedHpa',
      'nextStep.hpa',
      'sameShape.hpa',
      'sameShape.nextStep.hpa',
    ],
    'spec floor replay drill restartDrill rules',
  ),
  ...under(['hpa.customMetrics'], 'message itemsPerPodSecond'),
  ...under(['sameShape'], 'containers cost'),
  ...under(['nextStep', 'sameShape.nextStep'], 'containers monthlySaving remainingSteps'),
  ...under(['latency'], 'message highestSeenCores breaksAtCores points'),
  ...under(['events'], 'message peakReplicas'),
  ...under(['findings'], 'message since'),
]);

function withoutDrift(value: unknown, path: string): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutDrift(item, path));
  if (!isMapping(value)) return value;
  const fields = Object.entries(value).flatMap(([key, child]) => {
    const own = path ? `${path}.${key}` : key;
    return DRIFTING.has(own) ? [] : [[key, withoutDrift(child, own)] as const];
  });
  return Object.fromEntries(fields);
}

/** The drifting figures that are written once they have moved far enough. */
const FIGURES: [figure: (advice: Advice) => number | undefined, hasMoved: Threshold][] = [
  [({ cost }) => cost?.currentMonthly, apart(COST_SHARE)],
  [({ cost }) => cost?.recommendedMonthly, apart(COST_SHARE)],
  [({ unadvisedMonthlyCost }) => unadvisedMonthlyCost, apart(COST_SHARE)],
  [({ latency }) => latency?.breaksAtCores, apart(0.1)],
  [({ latency }) => latency?.highestSeenCores, apart(0.1)],
  [({ containers = [] }) => sum(containers.map(({ usage }) => usage?.oomKills ?? 0)), (from, to) => to > from],
];

/** Whether the same advice comes with other reasons, another price or other options. */
export function evidenceDiffers(before: Advice, after: Advice): boolean {
  return (
    canonicalJson(withoutDrift(before, '')) !== canonicalJson(withoutDrift(after, '')) ||
    FIGURES.some(([figure, hasMoved]) => hasMoved(figure(before) ?? 0, figure(after) ?? 0)) ||
    REPLAYED_NAMES.some(
      (name) =>
        name !== 'current' &&
        (planMoved(before, after, name) ||
          (!!after.sameShape && planMoved(inTodaysShape(before), inTodaysShape(after), name))),
    )
  );
}
