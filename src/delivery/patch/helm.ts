// One workload's change as Helm values.
import { customMetricsOf, sameMetrics, type HpaMetric } from '../../model/hpa.js';
import { printable } from '../../model/text.js';
import { workloadKey } from '../../model/workload.js';
import type { ContainerAdvice } from '../../schema/advice.js';
import {
  DEFAULT_HELM_PATHS,
  chartPathsOf,
  valuePathsOf,
  type ChartPaths,
  type HelmPaths,
  type WorkloadName,
} from '../../schema/helm-paths.js';
import { behaviorEdits, restatedBehavior } from './behavior-edits.js';
import type { EndState, ScalingChange, WorkloadChange } from './change.js';
import { Refusal, mergePatchOf, valueAt, type Edit, type JsonMap } from './edits.js';
import { patchCommands } from './kubectl.js';
import { istioEdits, resourceEdits } from './pod-edits.js';
import { HPA_KIND, floorTriggersOf, hpaMetricsOf, keepsZeroMinimum, mustStopIdling } from './scaler.js';
import { keepsCronFloor, scalingDiff } from './scaling.js';
import { ALL_AT_ONCE, KEEP_IT, SAFE_ORDER, comment, describeChange } from './stages.js';
import { toYaml } from './yaml-text.js';

type PathKey = Exclude<keyof ChartPaths, 'namespace' | 'kind' | 'name' | 'containers'>;
const TARGET_KEYS = { cpu: 'targetCpu', memory: 'targetMemory' } as const;

export interface HelmOptions {
  helmPaths?: HelmPaths;
  /** The workloads of its namespace, advised or not. */
  fleet: WorkloadName[];
}

const USE_WRITE = "Use --write, which finds the chart's keys by rendering, or";

/** `earlier` is what the file held before. It stays, except where the plan says otherwise. */
export function helmValues(change: WorkloadChange, { helmPaths, fleet }: HelmOptions, earlier: JsonMap = {}): string {
  const { namespace, workload, containers, pods, scaling } = change;
  // Helm ignores a value that no template reads, so a wrong guess would apply the requests alone.
  if (!helmPaths && scaling && (pods ?? scaling.whole.object.kind !== HPA_KIND)) {
    throw new Refusal(
      `A guess at the chart's keys could apply half of this change. ${USE_WRITE} declare them with --helm-paths.`,
    );
  }
  const self = { namespace, ...workload };
  const paths = chartPathsOf(self, helmPaths ?? DEFAULT_HELM_PATHS);
  if (!paths) throw new Refusal('No entry of --helm-paths matches it.');
  if (!paths.name) checkKeysAreItsOwn(self, paths, fleet, helmPaths ?? DEFAULT_HELM_PATHS);
  const edits = [
    ...restatedValues(change.endState, paths).filter(({ path }) => valueAt(earlier, path) !== undefined),
    ...containers.flatMap((container) => containerEdits(container, paths)),
    ...(scaling ? scalingEdits(scaling, paths) : []),
  ];
  const header = comment([
    'Pass this to helm upgrade with -f, after your own values.',
    KEEP_IT,
    SAFE_ORDER,
    ALL_AT_ONCE,
  ]);
  const byHand = scaling && !paths.behavior ? behaviorByHand(scaling) : '';
  return `${header}\n${comment(describeChange(change))}${byHand}${toYaml(mergePatchOf(edits, earlier))}`;
}

/** Advice does not say which release a workload is in, so any other in its namespace may be in the same one. */
function checkKeysAreItsOwn(self: WorkloadName, paths: ChartPaths, fleet: WorkloadName[], all: HelmPaths): void {
  const own = valuePathsOf(paths);
  const rival = fleet.find(
    (other) =>
      workloadKey(other) !== workloadKey(self) &&
      valuePathsOf(chartPathsOf(other, all) ?? {}).some((path) => own.includes(path)),
  );
  if (!rival) return;
  throw new Refusal(
    `${rival.kind} ${rival.name} would get the same Helm keys, and may be in the same release. ${USE_WRITE} give it an entry with its name in --helm-paths.`,
  );
}

function restatedValues({ containers, scaling }: EndState, paths: ChartPaths): Edit[] {
  const sizes = containers.flatMap((container) => {
    const path = resourcesPathOf(container, paths);
    if (path) return resourceEdits(container, path.split('.'), 'all');
    const annotations = container.role === 'InjectedSidecar' ? paths.podAnnotations : undefined;
    return annotations ? istioEdits(container, annotations.split('.')) : [];
  });
  if (!scaling) return sizes;
  const { context, plan } = scaling;
  const metrics = hpaMetricsOf(context, plan);
  const settings: [PathKey, unknown][] = [
    ['minReplicas', keepsZeroMinimum(context.hpa) ? 0 : plan.hpa.minReplicas],
    ['maxReplicas', plan.hpa.maxReplicas],
    ['targetCpu', podTargetOf(metrics, 'cpu') ?? null],
    ['targetMemory', podTargetOf(metrics, 'memory') ?? null],
    ['metrics', metrics],
    ['floorTriggers', floorTriggersOf(context, plan)],
  ];
  return [
    ...sizes,
    ...settings.flatMap(([key, value]): Edit[] =>
      paths[key] ? [{ op: 'set', path: declared(paths, key), value }] : [],
    ),
    ...(paths.behavior ? underBehaviorPath(restatedBehavior([], plan.hpa), paths) : []),
  ];
}

function declared(paths: ChartPaths, key: PathKey): string[] {
  const path = paths[key];
  if (path === undefined) throw new Refusal(`The change needs a value for ${key}. Declare its path with --helm-paths.`);
  return path.split('.');
}

export function resourcesPathOf({ name, role, templateIndex }: ContainerAdvice, paths: ChartPaths): string | undefined {
  const byName = Object.entries(paths.containers ?? {}).find(([key]) => key === name)?.[1];
  return byName ?? (role === 'Container' && !templateIndex ? paths.resources : undefined);
}

function containerEdits(container: ContainerAdvice, paths: ChartPaths): Edit[] {
  const { name, role, templateIndex } = container;
  const path = resourcesPathOf(container, paths);
  if (path) return resourceEdits(container, path.split('.'));
  if (role === 'InjectedSidecar') return istioEdits(container, declared(paths, 'podAnnotations'));
  const key = role === 'Container' && !templateIndex ? 'resources' : `containers.${name}`;
  throw new Refusal(`The change needs a value for ${key}. Declare its path with --helm-paths.`);
}

function scalingEdits({ context, now, plan }: ScalingChange, paths: ChartPaths): Edit[] {
  const edits: Edit[] = [];
  const set = (key: PathKey, value: unknown): void => void edits.push({ op: 'set', path: declared(paths, key), value });
  for (const { setting, to } of scalingDiff(now, plan)) {
    if (setting === 'minReplicas' || setting === 'maxReplicas') set(setting, to);
  }

  if (mustStopIdling(context.hpa, plan)) {
    if (context.hpa.scaledObject?.idleReplicaCount !== undefined)
      throw new Refusal(
        'With cron triggers, its idleReplicaCount would let KEDA take it to zero pods. Remove that from its values first.',
      );
    set('minReplicas', plan.hpa.minReplicas);
  }

  if (context.hpa.scaledObject && !sameMetrics(customMetricsOf(now.hpa), customMetricsOf(plan.hpa)))
    throw new Refusal(
      `A trigger's threshold changes, and Helm replaces a list whole. ${USE_WRITE} --patch-format kubectl.`,
    );
  const [metricsNow, metrics] = [hpaMetricsOf(context, now), hpaMetricsOf(context, plan)];
  const others = (all: HpaMetric[]): HpaMetric[] => all.filter((metric) => !isPodTarget(metric));
  if (paths.metrics ?? !sameMetrics(others(metricsNow), others(metrics))) {
    if (!sameMetrics(metricsNow, metrics)) set('metrics', metrics);
  } else {
    for (const resource of ['cpu', 'memory'] as const) {
      const [was, percent] = [podTargetOf(metricsNow, resource), podTargetOf(metrics, resource)];
      if (percent !== was) set(TARGET_KEYS[resource], percent ?? null);
    }
  }

  if (!keepsCronFloor(now, plan)) set('floorTriggers', floorTriggersOf(context, plan));
  return paths.behavior ? [...edits, ...underBehaviorPath(behaviorEdits([], now.hpa, plan.hpa), paths)] : edits;
}

function underBehaviorPath(edits: Edit[], paths: ChartPaths): Edit[] {
  return edits.map((edit) => ({ ...edit, path: [...declared(paths, 'behavior'), ...edit.path.slice(1)] }));
}

function podTargetOf(metrics: HpaMetric[], resource: string): number | undefined {
  return metrics.find((metric) => isPodTarget(metric) && metric.resource?.name === resource)?.resource?.target
    .averageUtilization;
}

function isPodTarget({ resource }: HpaMetric): boolean {
  return resource?.target.type === 'Utilization' && resource.name in TARGET_KEYS;
}

/** `helm create` has no value for it, and an upgrade leaves alone a field that the chart never writes. */
function behaviorByHand({ context, now, plan, whole }: ScalingChange): string {
  if (behaviorEdits([], now.hpa, plan.hpa).length === 0) return '';
  // Without its window, the rollout that the upgrade starts can make the HPA run away, so it is not left to a comment.
  if (scalingDiff(now, plan).some(({ setting }) => setting === 'scaleUpSeconds'))
    throw new Refusal(
      'The change needs a value for behavior.scaleUp.stabilizationWindowSeconds. Declare the path of behavior with --helm-paths.',
    );
  if (whole.successor) throw new Refusal('The change needs a value for behavior. Declare its path with --helm-paths.');
  const edits = whole.edits.filter(({ path }) => path.includes('behavior'));
  const commands = patchCommands(context.namespace, { object: whole.object, edits });
  const why = comment(['No path is declared for behavior, which the target relies on. Run this before the upgrade:']);
  return why + commands.map((command) => `#   ${printable(command.replace(' "$@"', ''))}\n`).join('');
}
