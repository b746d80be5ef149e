// The change to whichever object decides a workload's scaling: its HPA, or the ScaledObject that owns the HPA.
import {
  amountOf,
  metricIdentity,
  metricName,
  resourceOf,
  sameMetrics,
  targetOf,
  type HpaMetric,
  type HpaSpec,
} from '../../model/hpa.js';
import { TRANSFER_ANNOTATION, isFloorTrigger, triggerIndexOf } from '../../model/keda.js';
import type { Setting } from '../../model/plan-diff.js';
import { behaviorEdits } from './behavior-edits.js';
import { Refusal, set, type Edit, type JsonMap, type ListItem, type ObjectEdits } from './edits.js';
import {
  HPA,
  HPA_CONFIG,
  SCALED_OBJECT,
  floorTriggersOf,
  hpaMetricsOf,
  mustStopIdling,
  type AutoscalerContext,
} from './scaler.js';
import { cronFloorOf, keepsCronFloor, readsGauge, scalingDiff, type Scaling } from './scaling.js';

const TRIGGERS = ['spec', 'triggers'];

export interface AutoscalerEdits extends ObjectEdits {
  /** The ScaledObject that takes `object` over. The edits then turn the HPA's manifest into it. */
  successor?: { apiVersion: string; kind: string; metadata: JsonMap & { annotations: JsonMap }; spec: JsonMap };
}

interface Trigger {
  type: string;
  name?: string;
  container?: string;
  /** What KEDA makes of a cpu or memory trigger. */
  metric?: HpaMetric;
  /** What it makes of any other, and the key of that one's threshold. */
  customMetric?: HpaMetric;
  thresholdKey?: string;
}

/** Gives the edits from each state to the next, and follows what they do to the owner and to its list of triggers. */
export class AutoscalerEditor {
  readonly #context: AutoscalerContext;
  #state: Scaling;
  #hasStoppedIdling = false;
  #scaledObject: { name: string; triggers: Trigger[] } | undefined;

  constructor(context: AutoscalerContext, now: Scaling) {
    this.#context = context;
    this.#state = now;
    const { scaledObject } = context.hpa;
    const unclaimed = [...now.hpa.metrics];
    this.#scaledObject = scaledObject && {
      name: scaledObject.name,
      triggers: scaledObject.triggers.map((trigger, position) => {
        const customMetric = now.hpa.metrics.find((metric) => triggerIndexOf(metric) === position);
        if (customMetric) return { ...trigger, customMetric };
        const index = unclaimed.findIndex((metric) => {
          const made = triggerOf(metric);
          return made?.type === trigger.type && made.container === trigger.container;
        });
        return index < 0 ? trigger : { ...trigger, metric: unclaimed.splice(index, 1)[0] };
      }),
    };
  }

  /** Undefined when nothing has to change. */
  moveTo(next: Scaling): AutoscalerEdits | undefined {
    const hpa = { ...HPA, name: this.#context.hpa.name };
    const owner = this.#scaledObject;
    let stage: AutoscalerEdits;
    if (owner) stage = { object: { ...SCALED_OBJECT, name: owner.name }, edits: this.#editScaledObject(owner, next) };
    else if (cronFloorOf(next)) stage = { object: hpa, ...this.#takeOver(next) };
    else stage = { object: hpa, edits: this.#editHpa(next) };
    this.#state = next;
    return stage.edits.length > 0 ? stage : undefined;
  }

  #editHpa(next: Scaling): Edit[] {
    const now = this.#state;
    const keepsMetrics =
      readsGauge(now) === readsGauge(next) &&
      now.floorCarrier === next.floorCarrier &&
      sameMetrics(now.hpa.metrics, next.hpa.metrics);
    return [
      ...boundEdits(now, next, { minReplicas: 'minReplicas', maxReplicas: 'maxReplicas' }),
      ...(keepsMetrics ? [] : [set(['spec', 'metrics'], hpaMetricsOf(this.#context, next))]),
      ...behaviorEdits(['spec'], now.hpa, next.hpa),
    ];
  }

  #editScaledObject(owner: { triggers: Trigger[] }, next: Scaling): Edit[] {
    const now = this.#state;
    const keepsFloor = keepsCronFloor(now, next);
    const newFloor = keepsFloor ? [] : floorTriggersOf(this.#context, next);
    const newMetrics = next.hpa.metrics.filter(triggerOf);
    const [updates, removals, kept]: [Edit[], Edit[], Trigger[]] = [thresholdEdits(owner.triggers, now, next), [], []];

    owner.triggers.forEach((trigger, index) => {
      const path = [...TRIGGERS, itemOf(trigger, index)];
      if (trigger.metric) {
        const identity = metricIdentity(trigger.metric);
        const metric = take(newMetrics, (each) => metricIdentity(each) === identity);
        if (!metric) return void removals.unshift({ op: 'remove', path });
        if (!sameMetrics([metric], [trigger.metric])) {
          updates.push(set([...path, 'metadata', 'value'], String(amountOf(metric)), amountOf(trigger.metric)));
        }
        return void kept.push({ ...trigger, metric });
      }
      if (!keepsFloor && isFloorTrigger(trigger)) {
        const replacement = take(newFloor, ({ name }) => name === trigger.name);
        if (!replacement) return void removals.unshift({ op: 'remove', path });
        updates.push(set([...path, 'metadata'], replacement.metadata));
      }
      kept.push(trigger);
    });

    owner.triggers = [...kept, ...newMetrics.flatMap((metric) => triggerOf(metric) ?? []), ...newFloor];
    const added = [...newMetrics.map(triggerManifestOf), ...newFloor];
    return [
      ...this.#countEdits(next),
      ...behaviorEdits(HPA_CONFIG, now.hpa, next.hpa),
      ...updates,
      ...added.map((value): Edit => ({ op: 'append', path: TRIGGERS, value })),
      // Last and from the end, so that no index moves before it is used.
      ...removals,
    ];
  }

  #countEdits(next: Scaling): Edit[] {
    const { hpa } = this.#context;
    const { minReplicaCount, idleReplicaCount } = hpa.scaledObject ?? {};
    const edits = boundEdits(this.#state, next, { minReplicas: 'minReplicaCount', maxReplicas: 'maxReplicaCount' });
    if (this.#hasStoppedIdling || !mustStopIdling(hpa, next)) return edits;
    this.#hasStoppedIdling = true;
    if (minReplicaCount === 0 && this.#state.hpa.minReplicas === next.hpa.minReplicas)
      edits.unshift(set(['spec', 'minReplicaCount'], next.hpa.minReplicas));
    return idleReplicaCount === undefined ? edits : [...edits, { op: 'remove', path: ['spec', 'idleReplicaCount'] }];
  }

  /** KEDA adopts the HPA that the annotation and the name point it to, so scaling never pauses. */
  #takeOver(next: Scaling): Omit<AutoscalerEdits, 'object'> {
    const { namespace, workload, hpa } = this.#context;
    const { minReplicas, maxReplicas, metrics, behavior } = next.hpa;
    const floor = floorTriggersOf(this.#context, next);
    this.#scaledObject = { name: hpa.name, triggers: [...metrics.flatMap((each) => triggerOf(each) ?? []), ...floor] };
    const settings = {
      minReplicaCount: minReplicas,
      maxReplicaCount: maxReplicas,
      advanced: { horizontalPodAutoscalerConfig: { name: hpa.name, ...(hasRules(next.hpa) && { behavior }) } },
      triggers: [...metrics.map(triggerManifestOf), ...floor],
    };
    const hpaFields = ['minReplicas', 'maxReplicas', 'metrics', 'behavior', 'targetCPUUtilizationPercentage'];
    return {
      successor: {
        ...SCALED_OBJECT,
        metadata: { name: hpa.name, namespace, annotations: { [TRANSFER_ANNOTATION]: 'true' } },
        spec: { scaleTargetRef: workload, ...settings },
      },
      edits: [
        ...Object.entries(SCALED_OBJECT).map(([key, value]) => set([key], value)),
        set(['metadata', 'annotations', TRANSFER_ANNOTATION], 'true'),
        ...Object.entries(settings).map(([key, value]) => set(['spec', key], value)),
        ...hpaFields.map((key): Edit => ({ op: 'remove', path: ['spec', key] })),
      ],
    };
  }
}

/** Each scaler of KEDA has a key of its own for its threshold. */
function thresholdEdits(triggers: Trigger[], now: Scaling, next: Scaling): Edit[] {
  return scalingDiff(now, next).flatMap(({ metric, from, to }) => {
    if (!metric || resourceOf(metric)) return [];
    const index = triggers.findIndex(({ customMetric }) => metricIdentity(customMetric) === metricIdentity(metric));
    const trigger = triggers[index];
    if (trigger?.thresholdKey && to)
      return set([...TRIGGERS, itemOf(trigger, index), 'metadata', trigger.thresholdKey], String(to), from);
    const what = trigger ? `its ${trigger.type} trigger` : `its metric ${metricName(metric)}`;
    throw new Refusal(
      `No key is known for the threshold of ${what}. Set it to ${to} yourself, and then ask for the patch again.`,
    );
  });
}

/** Undefined for a metric that no trigger can be written for. */
export function triggerOf(metric: HpaMetric): Trigger | undefined {
  const type = resourceOf(metric)?.name;
  if (type !== 'cpu' && type !== 'memory') return undefined;
  return { type, container: metric.containerResource?.container, metric };
}

function triggerManifestOf(metric: HpaMetric): JsonMap {
  const { type, container } = triggerOf(metric) ?? {};
  const metadata = { ...(container && { containerName: container }), value: String(amountOf(metric)) };
  return { type, metricType: targetOf(metric)?.type, metadata };
}

function itemOf({ type, name, container, metric }: Trigger, index: number): ListItem {
  return { index, where: metric ? { type, 'metadata/containerName': container } : { type, name } };
}

function take<Item>(items: Item[], isWanted: (item: Item) => boolean): Item | undefined {
  const index = items.findIndex(isWanted);
  return index < 0 ? undefined : items.splice(index, 1)[0];
}

function boundEdits(now: Scaling, next: Scaling, fields: Partial<Record<Setting, string>>): Edit[] {
  return scalingDiff(now, next).flatMap(({ setting, from, to }) =>
    fields[setting] ? set(['spec', fields[setting]], to, from) : [],
  );
}

function hasRules({ behavior }: HpaSpec): boolean {
  return Object.keys({ ...behavior?.scaleUp, ...behavior?.scaleDown }).length > 0;
}
