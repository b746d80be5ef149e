// Fits edits that were made for the live autoscaling/v2 HPA to the manifest that it came from.
import { metricIdentity } from '../../model/hpa.js';
import type { ScalingChange } from '../patch/change.js';
import { Refusal, valueAt, type Edit } from '../patch/edits.js';
import { HPA_KIND, hpaMetricsOf } from '../patch/scaler.js';

const V1_TARGET = ['spec', 'targetCPUUtilizationPercentage'];

export function autoscalerEditsFor(manifest: unknown, { context, now, plan, whole }: ScalingChange): Edit[] {
  if (valueAt(manifest, ['kind']) !== HPA_KIND) return whole.edits;
  const metrics = hpaMetricsOf(context, plan);
  const known = [...hpaMetricsOf(context, now), ...metrics].map(metricIdentity);
  const written = valueAt(manifest, ['spec', 'metrics']);
  if (Array.isArray(written) && written.some((metric) => !known.includes(metricIdentity(metric)))) {
    throw new Refusal('has a metric that the live HPA lacks. Deploy it first.');
  }
  if (whole.successor || valueAt(manifest, ['apiVersion']) !== 'autoscaling/v1') return whole.edits;

  const others = whole.edits.filter(({ path }) => path[1] !== 'metrics');
  const source = metrics.length === 1 ? metrics[0]?.resource : undefined;
  const percent = source?.name === 'cpu' ? source.target.averageUtilization : undefined;
  if (percent && !others.some(({ path }) => path[1] === 'behavior')) {
    return others.length === whole.edits.length ? others : [...others, { op: 'set', path: V1_TARGET, value: percent }];
  }
  // Version 1 has no room for more than one CPU target.
  return [
    { op: 'set', path: ['apiVersion'], value: 'autoscaling/v2' },
    { op: 'set', path: ['spec', 'metrics'], value: metrics },
    { op: 'remove', path: V1_TARGET },
    ...others,
  ];
}
