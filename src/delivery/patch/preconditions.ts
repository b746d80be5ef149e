// What a script checks before it changes anything: that it has the workload that it was made for, with the values that it knows.
import {
  DEFAULT_SCALE_DOWN_WINDOW_SECONDS,
  REPLICA_FIELDS,
  amountOf,
  scaleDownWindowSeconds,
  scaleUpWindowSeconds,
} from '../../model/hpa.js';
import type { TargetRef } from '../../model/workload.js';
import type { AutoscalerEdits } from './autoscaler-edits.js';
import type { ScalingChange, WorkloadChange } from './change.js';
import type { Path } from './edits.js';
import { podEdits } from './pod-edits.js';
import { SCALED_OBJECT, hpaMetricsOf } from './scaler.js';
import type { Scaling } from './scaling.js';

export interface Precondition {
  object: TargetRef;
  /** Names the value in the script's message. */
  what: string;
  jsonPath: string;
  /** The old value, the new one, and any between. An empty one stands for a value that is not set. */
  allowed: string[];
}

/**
 * `expect WHAT ALLOWED ARGUMENT...` reads one value with kubectl. A list is compared in sorted order, and a quantity by its
 * amount, since a custom resource keeps `0.5` as it was typed where a Deployment has `500m`.
 */
export const EXPECT_FUNCTION = String.raw`expect() {
  what=$1 allowed=$2
  shift 2
  found=$(kubectl "$@")
  found=$(printf '%s\n' "$found" | LC_ALL=C sort | paste -s -d ' ' -)
  FOUND=$found ALLOWED=$allowed awk '
    function amount(text,  unit, power) {
      if (!match(text, /^[0-9.]+([eE][0-9]+)?/)) return text
      unit = substr(text, RLENGTH + 1)
      power = index("KMGTPE", toupper(substr(unit, 1, 1)))
      if (unit !~ /^(m|k|[KMGTPE]i?)?$/) return text
      return sprintf("%.3f", substr(text, 1, RLENGTH) * (unit == "" ? 1 : unit == "m" ? 0.001 : (unit ~ /i/ ? 1024 : 1000) ^ power))
    }
    BEGIN {
      count = split(ENVIRON["ALLOWED"] "|", values, "|")
      for (i = 1; i < count; i++) if (amount(values[i]) "" == amount(ENVIRON["FOUND"]) "") exit 0
      exit 1
    }' && return
  printf 'Stopped: %s is "%s", and this script was made for "%s". Check the context, or generate the script again.\n' \
    "$what" "$found" "$allowed" >&2
  exit 1
}
`;

function jsonPathOf(path: Path): string {
  const segments = path.map((segment) =>
    typeof segment === 'string'
      ? `.${segment.replaceAll('.', '\\.')}`
      : segment.where.name
        ? `[?(@.name==${JSON.stringify(segment.where.name)})]`
        : `[${segment.index}]`,
  );
  return `{${segments.join('')}}`;
}

const distinct = (values: (string | number | undefined)[]): string[] => [
  ...new Set(values.map((value) => String(value ?? ''))),
];

/** A uid is in no other cluster, so it tells another cluster from the right one with no right to read any more. */
function identity({ uid, workload }: WorkloadChange): Precondition[] {
  return uid
    ? [
        {
          object: workload,
          what: 'its uid, which differs in another cluster,',
          jsonPath: '{.metadata.uid}',
          allowed: [uid],
        },
      ]
    : [];
}

function ofPods({ pods, containers }: WorkloadChange): Precondition[] {
  return containers.flatMap((container) =>
    podEdits(pods!.object, [container]).flatMap((edit): Precondition[] => {
      if (edit.op !== 'set') return [];
      const [section, resource] = edit.path.slice(-2) as [string, 'cpu' | 'memory'];
      // The template may leave out a request, or a value that admission sets. A limit that it had must not have gone.
      const mayBeUnset = section !== 'limits' || container.defaultedLimits?.includes(resource);
      const what = `${container.name}'s ${container.role === 'InjectedSidecar' ? resource : `${section}.${resource}`}`;
      const allowed = distinct([edit.live, String(edit.value), ...(mayBeUnset ? [''] : [])]);
      return [{ object: pods!.object, what, jsonPath: jsonPathOf(edit.path), allowed }];
    }),
  );
}

const METRIC_LINES =
  '{range .spec.metrics[*]}{.type}:{.resource.name}{.containerResource.container}={..averageUtilization}{..averageValue}{..target.value}{"\\n"}{end}';
const TRIGGER_LINES = '{range .spec.triggers[*]}{.type}:{.name}{"\\n"}{end}';

const inLines = (lines: string[]): string => lines.sort().join(' ');

function ofScaling(scaling: ScalingChange, { object, edits, successor }: AutoscalerEdits): Precondition[] {
  const { context, now, interim, plan } = scaling;
  const { scaledObject } = context.hpa;
  const isKeda = object.kind === SCALED_OBJECT.kind;
  const states = [now, interim, plan];
  const check = (what: string, jsonPath: string, values: (string | number | undefined)[]): Precondition => ({
    object,
    what,
    jsonPath,
    allowed: distinct(values),
  });
  const touches = (field: string): boolean => !!successor || edits.some(({ path }) => path.includes(field));
  // A value that is the default may be left out.
  const orUnset = (values: number[], unset: number[]): (number | undefined)[] =>
    values.some((value) => unset.includes(value)) ? [...values, ...unset, undefined] : values;

  const [minField, maxField] = isKeda ? ['minReplicaCount', 'maxReplicaCount'] : ['minReplicas', 'maxReplicas'];
  const [mins, maxes] = REPLICA_FIELDS.map((field) => states.map(({ hpa }) => hpa[field])) as [number[], number[]];
  const behavior = isKeda ? '.spec.advanced.horizontalPodAutoscalerConfig.behavior' : '.spec.behavior';
  const metricLines = (state: Scaling): string =>
    inLines(
      hpaMetricsOf(context, state).map(
        (metric) =>
          `${metric.type}:${metric.resource?.name ?? metric.containerResource?.container ?? ''}=${amountOf(metric)}`,
      ),
    );
  const thresholds = edits.flatMap((edit) => {
    const item = edit.path.find((segment) => typeof segment !== 'string');
    if (edit.op !== 'set' || edit.live === undefined || !item) return [];
    // Many scalers have a default threshold, which may be left out.
    const unset = edit.path.at(-1) === 'value' ? [] : [undefined];
    return check(`the value of its ${item.where.type} trigger`, jsonPathOf(edit.path), [
      edit.live,
      String(edit.value),
      ...unset,
    ]);
  });
  // A trigger that is added twice makes the ScaledObject invalid, so its list must still be the one that was read.
  const addsTriggers =
    scaledObject && edits === (scaling.before ?? scaling.after)?.edits && edits.some(({ op }) => op === 'append');
  return [
    touches(minField) &&
      check(
        minField,
        `{.spec.${minField}}`,
        isKeda ? orUnset([...mins, scaledObject?.minReplicaCount ?? mins[0]!], [0]) : mins,
      ),
    touches(maxField) && check(maxField, `{.spec.${maxField}}`, isKeda ? orUnset(maxes, [100]) : maxes),
    touches('scaleDown') &&
      check(
        'its scale-down window',
        `{${behavior}.scaleDown.stabilizationWindowSeconds}`,
        orUnset(
          states.map(({ hpa }) => scaleDownWindowSeconds(hpa)),
          [DEFAULT_SCALE_DOWN_WINDOW_SECONDS],
        ),
      ),
    touches('scaleUp') &&
      check(
        'its scale-up window',
        `{${behavior}.scaleUp.stabilizationWindowSeconds}`,
        orUnset(
          states.map(({ hpa }) => scaleUpWindowSeconds(hpa)),
          [0],
        ),
      ),
    !isKeda && touches('metrics') && check('its list of metrics', METRIC_LINES, states.map(metricLines)),
    addsTriggers &&
      check('its list of triggers', TRIGGER_LINES, [
        inLines(scaledObject.triggers.map(({ type, name = '' }) => `${type}:${name}`)),
      ]),
    ...thresholds,
  ].filter((one) => !!one);
}

/** `first` is checked before anything changes. `last` is checked after the rollout, which may have taken half an hour. */
export function preconditionsOf(change: WorkloadChange): { first: Precondition[]; last: Precondition[] } {
  const { scaling } = change;
  const [before, after] = [scaling?.before, scaling?.after].map((stage) =>
    stage ? ofScaling(scaling!, stage) : [],
  ) as [Precondition[], Precondition[]];
  // What the first stage writes, the last cannot be checked for until then.
  const isWrittenFirst = ({ jsonPath }: Precondition): boolean => before.some((one) => one.jsonPath === jsonPath);
  const ahead =
    scaling?.before?.successor || scaling?.before?.edits.some(({ op }) => op !== 'set')
      ? []
      : after.filter((one) => !isWrittenFirst(one));
  return { first: [...identity(change), ...ofPods(change), ...before, ...ahead], last: after };
}
