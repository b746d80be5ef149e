// A change in words, in the order that is safe.
import { groupBy } from '../../model/group-by.js';
import { metricName } from '../../model/hpa.js';
import { writtenValues, type Change, type Setting } from '../../model/plan-diff.js';
import { listed, printable, wrap } from '../../model/text.js';
import { clustersOf, type WorkloadChange } from './change.js';
import { SCALED_OBJECT } from './scaler.js';
import { keepsCronFloor, readsGauge, sameDelivery, scalingDiff, type Scaling } from './scaling.js';

const COMMENT_COLUMNS = 110;
const WORD_COLUMNS = 12;

export const SAFE_ORDER =
  'The safe order: the HPA adds capacity, the requests change, and after the rollout the HPA removes capacity.';

export const ALL_AT_ONCE =
  'A sync applies everything at once. Where a workload has a stage after the rollout, generate the kubectl script too, and run it before this is merged.';

/** What has to be there besides the edited files. */
export function floorNeedsOf(plan: Scaling): string | undefined {
  if (!readsGauge(plan)) return undefined;
  const needed = plan.floorCarrier === 'Datadog' ? 'its DatadogMetric' : 'a rule in prometheus-adapter';
  return `The floor needs ${needed}, which headroom patch prints.`;
}

export const KEEP_IT =
  'Keep this file once it is applied. Generated again with --output-dir, it is added to; printed, it holds only what is new.';

/** In lines of about one length, so that no last word stands alone. */
function evenly(text: string): string[] {
  const count = wrap(text, COMMENT_COLUMNS).length;
  const evenColumns = Math.ceil(text.length / count) + WORD_COLUMNS;
  const even = wrap(text, Math.min(COMMENT_COLUMNS, evenColumns));
  return even.length === count ? even : wrap(text, COMMENT_COLUMNS);
}

/** For YAML and for the shell alike. No text can end the comment. */
export function comment(lines: string[]): string {
  return lines
    .flatMap((line) => evenly(printable(line)))
    .map((line) => `# ${line}\n`)
    .join('');
}

const LABELS: Partial<Record<Setting, string>> = {
  'requests.cpu': 'cpu',
  'requests.memory': 'memory',
  'limits.cpu': 'cpu limit',
  'limits.memory': 'memory limit',
  minReplicas: 'minReplicas',
  maxReplicas: 'maxReplicas',
  scaleDownSeconds: 'scale-down window',
  scaleUpSeconds: 'scale-up window',
};

function inWords(change: Change): string[] {
  const { setting, metric, container } = change;
  const label = metric ? [container, metricName(metric), 'target'].filter(Boolean).join(' ') : LABELS[setting];
  return label ? [`${label} ${writtenValues(change).join(' to ')}`] : [];
}

/**
 * KEDA's webhook refuses a ScaledObject whose cpu or memory trigger has no request to go by. Its stage then follows the
 * requests at once, ahead of the rollout.
 */
export function needsRequestsFirst({ resizes, scaling }: WorkloadChange): boolean {
  const { before } = scaling ?? {};
  const isKeda = before?.successor !== undefined || before?.object.kind === SCALED_OBJECT.kind;
  return isKeda && resizes.some(({ setting, from }) => setting.startsWith('requests.') && !from);
}

export function stagesOf(change: WorkloadChange): string[] {
  const { resizes, pods, scaling } = change;
  const byContainer = [...groupBy(resizes, ({ container }) => container)].map(
    ([name, changes]) => `${name} ${changes.flatMap(inWords).join(', ')}`,
  );
  const first = [
    ...(scaling?.before ? [`HPA: ${difference(scaling.now, scaling.interim)}`] : []),
    ...(pods ? [`Requests: ${byContainer.join('; ')}`] : []),
  ];
  return [
    ...(needsRequestsFirst(change) ? first.reverse() : first),
    ...(scaling?.after ? [`HPA, after the rollout: ${difference(scaling.interim, scaling.plan)}`] : []),
  ].map((stage, index) => `${index + 1}. ${stage}.`);
}

/** Such as `shop/Deployment/web in prod-eu and prod-us`. */
export function changeTitle(change: WorkloadChange): string {
  const clusters = clustersOf(change);
  return clusters.length > 0 ? `${change.key} in ${listed(clusters)}` : change.key;
}

export function describeChange(change: WorkloadChange): string[] {
  return [changeTitle(change), ...stagesOf(change), ...change.notes.map((note) => `Note: ${note}`)];
}

function difference(from: Scaling, to: Scaling): string {
  const words = scalingDiff(from, to).flatMap(inWords);
  if (!sameDelivery(from, to) || !keepsCronFloor(from, to))
    words.push(`${to.floorDelivery ? 'set' : 'end'} the weekly floor`);
  return words.join(', ') || 'scaling rules';
}
