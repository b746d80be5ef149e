// Whether rendered objects are what the cluster runs.
import { storedHpaSpec } from '../../cluster/manifests/defaults.js';
import { isFloorGauge, type HpaMetric, type HpaSpec } from '../../model/hpa.js';
import type { Plan } from '../../model/plan.js';
import { diff, writtenValues } from '../../model/plan-diff.js';
import { toResources } from '../../model/quantity.js';
import { mapsIn, valueAt, type JsonMap } from '../patch/edits.js';
import { templatePathOf } from '../patch/pod-edits.js';
import { HPA_KIND } from '../patch/scaler.js';
import { mapAt, textAt, type KubeObject } from './objects.js';

export interface Agreement {
  /** What the render says otherwise, as a sentence that follows its name. */
  conflict?: string;
  /** How many settings the cluster has and the render lacks, as when a LimitRange adds them. */
  gaps: number;
}

/** Native sidecars too. */
export function containersOf(object: KubeObject): JsonMap[] {
  const spec = mapAt(object, ...templatePathOf(object), 'spec');
  return [
    ...mapsIn(spec.containers),
    ...mapsIn(spec.initContainers).filter(({ restartPolicy }) => restartPolicy === 'Always'),
  ];
}

/** A field may still hold a template, which becomes NaN. */
function hpaSpecOf(object: KubeObject): HpaSpec {
  const { minReplicas, maxReplicas, metrics, behavior } = storedHpaSpec(object.spec);
  const own = mapsIn(metrics).filter((metric) => !isFloorGauge(textAt(metric, 'external', 'metric', 'name')));
  return { minReplicas: Number(minReplicas), maxReplicas: Number(maxReplicas), metrics: own as HpaMetric[], behavior };
}

function planOfObject(object: KubeObject): Plan {
  if (object.kind === HPA_KIND) return { containers: [], hpa: hpaSpecOf(object) };
  const containers = containersOf(object).map((container) => {
    const [requests, limits] = ['requests', 'limits'].map((section) =>
      toResources(valueAt(container, ['resources', section]) ?? undefined),
    );
    // A limit with no request is the request too.
    return { name: String(container.name), requests: { ...limits, ...requests }, limits: limits ?? {} };
  });
  return { containers };
}

/** `plans` are today's first, then those that an earlier run may have written and that are not deployed yet. */
export function agreementOf(object: KubeObject, plans: Plan[]): Agreement {
  const rendered = planOfObject(object);
  const [fromToday = [], ...fromOthers] = plans.map(({ containers, hpa }) =>
    diff(rendered, { containers, hpa: rendered.hpa && hpa }),
  );
  const differing = fromToday.filter(({ field }) =>
    fromOthers.every((changes) => changes.some((each) => each.field === field)),
  );
  // The API server spells a custom metric in its own way, so those are not compared.
  const known = differing.filter(({ metric }) => !metric || metric.resource || metric.containerResource);
  const conflict = known.find(({ from, metric }) => from !== undefined || metric);
  if (!conflict) return { gaps: known.length };
  const [written, live] = writtenValues(conflict);
  const says = Number.isNaN(conflict.from) ? 'is a template at' : `says ${written} for`;
  return {
    gaps: known.length,
    conflict: `${says} ${conflict.field}, where the cluster has ${live}. Deploy it first, or edit what overrides it.`,
  };
}
