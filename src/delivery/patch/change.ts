// What applying one Recommendation means, before it is put in any format.
import { sameMetrics } from '../../model/hpa.js';
import { containerIn } from '../../model/plan.js';
import { diff, writtenValues, type Change } from '../../model/plan-diff.js';
import { formatTime, listed } from '../../model/text.js';
import { fromRfc3339 } from '../../model/time.js';
import { targetRefOf, workloadKey, type TargetRef } from '../../model/workload.js';
import { adviceOffer, containersAfter, type Offer } from '../../recommend/offer.js';
import { cautionsOf } from '../../report/cautions.js';
import type { ContainerAdvice, HpaAdvice } from '../../schema/advice.js';
import { conditionOf, isReady, isStale } from '../../schema/conditions.js';
import type { Recommendation, RecommendationStatus } from '../../schema/recommendation.js';
import { AutoscalerEditor, type AutoscalerEdits } from './autoscaler-edits.js';
import { Refusal, mergesStrategically, type ObjectEdits } from './edits.js';
import { plannedScaling, scalingNow, type FloorDelivery } from './floor-delivery.js';
import { isPatchable, podEdits } from './pod-edits.js';
import { mustStopIdling, type AutoscalerContext } from './scaler.js';
import { duringRollout, forUnpatchedSidecars, sameDelivery, scalingDiff, type Scaling } from './scaling.js';
import { wantedOffer, type Wanted } from './wanted.js';

export interface ChangeOptions extends Wanted {
  /** Unset, each workload stays with the delivery that it has. */
  floorDelivery?: FloorDelivery;
  includeLowConfidence: boolean;
  /** For a chart that has no value for a pod's annotations. */
  leavesSidecars?: boolean;
}

export interface ScalingChange {
  context: AutoscalerContext;
  now: Scaling;
  /** Equal to `plan` when the pods stay as they are. */
  interim: Scaling;
  plan: Scaling;
  /** Ahead of the requests, and after the rollout. */
  before?: AutoscalerEdits;
  after?: AutoscalerEdits;
  /** Both as one, for formats that hold only the end state. */
  whole: AutoscalerEdits;
}

/** What one cluster is advised. */
export interface Advised {
  item: Recommendation;
  offer: Offer;
}

export interface WorkloadChange {
  offer: Offer;
  /** The advice that it rests on: its own first, and then that of each cluster which shares its settings. */
  advised: [Advised, ...Advised[]];
  /** The ids of the other sources in a repository that are to get the same change. */
  alsoEdits?: string[];
  key: string;
  namespace: string;
  workload: TargetRef;
  /** Absent in advice from an earlier release. */
  uid?: string;
  rewrittenBy?: TargetRef;
  /** Those that the change resizes. */
  containers: ContainerAdvice[];
  resizes: Change[];
  pods?: ObjectEdits;
  scaling?: ScalingChange;
  endState: EndState;
  notes: string[];
}

/** All that holds once a change is applied, whether it changes or not. */
export interface EndState {
  templateOwner: TargetRef;
  /** Those that a patch can reach. */
  containers: ContainerAdvice[];
  scaling?: Pick<ScalingChange, 'context' | 'plan'>;
}

export interface Skipped {
  workload: string;
  /** Where the advice names one. */
  cluster?: string;
  reason: string;
}

/** The clusters whose advice a change rests on. Empty where the advice names none. */
export function clustersOf({ advised }: WorkloadChange): string[] {
  return advised.flatMap(({ item }) => item.status?.cluster ?? []).sort();
}

export function skipping(item: Recommendation, reason: string): Skipped {
  const cluster = item.status?.cluster;
  return { workload: keyOf(item), ...(cluster && { cluster }), reason };
}

/** What the options ask of a workload's advice, with what must be said of it. A Refusal says why its advice cannot be used. */
export function offerFor(item: Recommendation, options: ChangeOptions): { offer: Offer; notes: string[] } | undefined {
  const status = usableStatus(item, options);
  const wanted = wantedOffer(status, options);
  const { snooze } = status;
  const snoozed = snooze ? [`It is snoozed until ${formatTime(snooze.until)}: ${snooze.reason}`] : [];
  return wanted && { ...wanted, notes: [...snoozed, ...wanted.notes, ...cautionsOf(status, wanted.offer)] };
}

/** Undefined where nothing changes. */
export function changeFor(
  item: Recommendation,
  { offer, notes }: { offer: Offer; notes: string[] },
  options: ChangeOptions,
): WorkloadChange | undefined {
  const change = changeOf({ ...item, status: item.status! }, offer, options);
  if (change.pods ?? change.scaling)
    return { ...change, advised: [{ item, offer }], notes: [...notes, ...change.notes] };
  if (change.notes.length > 0) throw new Refusal(`Nothing can be patched. ${change.notes.join(' ')}`);
  return undefined;
}

/** Calls `use` for each workload that has something to change. One that it or the plan refuses is skipped whole. */
export function forEachChange(
  items: Recommendation[],
  options: ChangeOptions,
  use: (change: WorkloadChange, item: Recommendation) => void,
): Skipped[] {
  return items.flatMap((item) => {
    try {
      const wanted = offerFor(item, options);
      const change = wanted && changeFor(item, wanted, options);
      if (change) use(change, item);
      return [];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return [skipping(item, error.message)];
    }
  });
}

/** The part of a change that is safe in one sync: all but the stage after the rollout. */
export function untilRollout(change: WorkloadChange): WorkloadChange {
  const { scaling, endState } = change;
  if (!scaling?.after) return change;
  const { context, interim: plan } = scaling;
  return {
    ...change,
    scaling: scalingChange(context, scaling.now, plan, false),
    endState: { ...endState, scaling: { context, plan } },
  };
}

/** As `Kind/name`. A manifest that names no namespace could be any of these. */
export function namesInSeveralNamespaces(items: Recommendation[]): Set<string> {
  const [firstSeenIn, repeated] = [new Map<string, string>(), new Set<string>()];
  for (const { metadata, spec } of items) {
    const name = `${spec.targetRef.kind}/${spec.targetRef.name}`;
    if ((firstSeenIn.get(name) ?? metadata.namespace) !== metadata.namespace) repeated.add(name);
    else firstSeenIn.set(name, metadata.namespace);
  }
  return repeated;
}

/** An operator's resource may hold its pods' settings anywhere, so only Helm values at declared paths can reach them. */
export function checkIsEditable({ pods, containers, rewrittenBy }: WorkloadChange): void {
  if (rewrittenBy) {
    const owner = `${rewrittenBy.kind} ${rewrittenBy.name}`;
    throw new Refusal(`The ${owner} rewrites it, and would undo a patch. Make the change in what that is made from.`);
  }
  if (!pods || mergesStrategically(pods.object)) return;
  if (containers.some(({ role, templateIndex }) => role !== 'InjectedSidecar' && templateIndex === undefined)) {
    throw new Refusal(`A ${pods.object.kind} has no pod template to patch. Set the requests in its own fields.`);
  }
}

export function keyOf({ metadata, spec }: Recommendation): string {
  return workloadKey({ namespace: metadata.namespace, ...spec.targetRef });
}

function floorDeliveryOf({ floorDelivery }: ChangeOptions, hpa: HpaAdvice): FloorDelivery {
  const byGauge = hpa.floorCarrier === 'Datadog' ? 'datadog' : 'external-metric';
  return floorDelivery ?? (hpa.floorDelivery === 'ExternalMetric' ? byGauge : 'cron-triggers');
}

/** A rise after an OOM kill rests on the kill, and not on the history's length. */
function onlyAnswersKills(status: RecommendationStatus): boolean {
  const offer = adviceOffer(status);
  const wasKilled = (name: string | undefined): boolean =>
    !!status.containers?.find((container) => container.name === name)?.rules?.some(({ rule }) => rule === 'OomStep');
  const changes = offer ? diff(offer.from, offer.to) : [];
  return (
    changes.length > 0 &&
    changes.every(
      ({ setting, container, from = 0, to = 0 }) => setting.endsWith('.memory') && to > from && wasKilled(container),
    )
  );
}

function usableStatus(item: Recommendation, options: ChangeOptions): RecommendationStatus {
  const { status } = item;
  if (!status || !isReady(item)) {
    throw new Refusal(`There is no advice. ${conditionOf(status, 'Ready')?.message ?? 'No run has reached it yet.'}`);
  }
  if (isStale(item)) throw new Refusal(`The advice is stale. ${conditionOf(status, 'Stale')?.message}`);
  // A revert rests on what ran before, not on the history's length.
  const isRevert = (options.step !== false || options.revert) && status.nextStep?.kind === 'Revert';
  if (status.confidence === 'Low' && !options.includeLowConfidence && !isRevert && !onlyAnswersKills(status)) {
    throw new Refusal('The advice is low in confidence. Wait for more history, or pass --include-low-confidence.');
  }
  return status;
}

function changeOf(item: Required<Recommendation>, offer: Offer, options: ChangeOptions): WorkloadChange {
  const { status } = item;
  const { namespace } = item.metadata;
  const workload = targetRefOf(item.spec.targetRef);
  const { from: current, to: advised } = offer;
  const all = containersAfter(status, offer);
  const allResizes = diff({ containers: current.containers }, { containers: advised.containers });
  const resized = all.filter(({ name }) => allResizes.some(({ container }) => container === name));
  const isReached = (each: ContainerAdvice): boolean =>
    isPatchable(each) && !(options.leavesSidecars && each.role === 'InjectedSidecar');
  const [containers, unreachable] = [resized.filter(isReached), resized.filter((each) => !isReached(each))];
  const resizes = allResizes.filter(({ container }) => containers.some(({ name }) => name === container));
  const notes = unreachable.map(({ name }) => sidecarNote(name, allResizes));
  const templateOwner = status.templateRef ?? workload;
  const change: WorkloadChange = {
    offer,
    advised: [{ item, offer }],
    key: keyOf(item),
    namespace,
    workload,
    uid: status.targetUid,
    rewrittenBy: status.rewrittenBy,
    containers,
    resizes,
    endState: { templateOwner, containers: all.filter(isReached) },
    notes,
  };
  if (containers.length > 0) change.pods = { object: templateOwner, edits: podEdits(templateOwner, containers) };

  const { hpa } = status;
  if (hpa && advised.hpa) {
    const adviceAt = status.coverage?.to ?? status.advisedAt;
    const context = { namespace, workload, hpa, fromSeconds: adviceAt ? fromRfc3339(adviceAt) : 0 };
    const afterPatch = advised.containers.map(
      (container) =>
        (unreachable.some(({ name }) => name === container.name) && containerIn(current, container.name)) || container,
    );
    const spec = forUnpatchedSidecars({ ...advised, hpa: advised.hpa }, { ...advised, containers: afterPatch });
    if (!sameMetrics(spec.metrics, advised.hpa.metrics)) {
      notes.push(
        'Until the sidecar is resized, the target is lower than advised, so that scaling starts at the same load.',
      );
    }
    const remarks: string[] = [];
    const plan = plannedScaling(context, { hpa: spec, floor: advised.floor }, floorDeliveryOf(options, hpa), remarks);
    change.endState.scaling = { context, plan };
    change.scaling = scalingChange(context, scalingNow(hpa, current.hpa!), plan, !!change.pods);
    if (change.pods ?? change.scaling) notes.push(...remarks);
  }
  return change;
}

function sidecarNote(name: string, resizes: Change[]): string {
  const wanted = resizes.flatMap((change) =>
    change.container === name ? `${change.setting} ${writtenValues(change)[1]}` : [],
  );
  return `${name} is injected, so no patch reaches it: set ${listed(wanted)} in its injector.`;
}

function scalingChange(
  context: AutoscalerContext,
  now: Scaling,
  plan: Scaling,
  rollsOut: boolean,
): ScalingChange | undefined {
  if (scalingDiff(now, plan).length === 0 && sameDelivery(now, plan) && !mustStopIdling(context.hpa, plan))
    return undefined;
  const whole = new AutoscalerEditor(context, now).moveTo(plan);
  if (!whole) return undefined;
  const interim = rollsOut ? duringRollout(now, plan) : plan;
  const editor = new AutoscalerEditor(context, now);
  return { context, now, interim, plan, whole, before: editor.moveTo(interim), after: editor.moveTo(plan) };
}
