// Changes as one POSIX shell script that follows the safe order.
import { printable } from '../../model/text.js';
import { apiGroupOf, type TargetRef } from '../../model/workload.js';
import type { AutoscalerEdits } from './autoscaler-edits.js';
import type { WorkloadChange } from './change.js';
import {
  entersList,
  itemTestsOf,
  jsonPatchOf,
  mergePatchOf,
  mergesStrategically,
  pointerOf,
  type Edit,
  type ObjectEdits,
  type Path,
} from './edits.js';
import { datadogMetricOf } from './floor-metric.js';
import { EXPECT_FUNCTION, preconditionsOf, type Precondition } from './preconditions.js';
import { HPA_KIND } from './scaler.js';
import { SAFE_ORDER, comment, describeChange, needsRequestsFirst } from './stages.js';
import { toYaml } from './yaml-text.js';

const ROLLOUT_MINUTES = 30;
const ROLLOUT_TIMEOUT = `--timeout=${ROLLOUT_MINUTES}m`;
const HAS_ROLLOUT_STATUS = ['Deployment', 'StatefulSet', 'DaemonSet'];

export function kubectlScript(changes: WorkloadChange[]): string {
  const header = comment([
    SAFE_ORDER,
    'Arguments go to kubectl, as in: sh patch.sh --context prod',
    'It stops in another cluster, at a value that has changed since, and at the first failure. That leaves spare capacity and no shortage. Generate it again to go on.',
  ]);
  // The subshell keeps `set -e` from closing a terminal that this is pasted into.
  return `#!/bin/sh\n${header}(\nset -e\n\n${EXPECT_FUNCTION}\n${changes.map(commandsOf).join('\n')})\n`;
}

function commandsOf(change: WorkloadChange): string {
  const { namespace, workload, pods, scaling } = change;
  const { before, after } = scaling ?? {};
  const stages = [before ? [autoscalerCommand(namespace, before)] : [], pods ? patchCommands(namespace, pods) : []];
  const lines = (needsRequestsFirst(change) ? stages.reverse() : stages).flat();
  if (scaling?.plan.floorCarrier === 'Datadog')
    lines.unshift(applyCommand(namespace, datadogMetricOf(namespace, workload)));
  const { first, last } = preconditionsOf(change);
  const expectations = (all: Precondition[]): string[] => all.map((one) => expectCommand(change, one));
  lines.unshift(...expectations(first));
  if (pods && after) {
    const wait = waitCommands(namespace, workload, pods.object);
    const rest = `${change.key}: once all its pods are replaced, generate the patch again for the last stage.`;
    lines.push(
      ...(wait
        ? [...wait, ...expectations(last), autoscalerCommand(namespace, after)]
        : [`printf '%s\\n' ${quoted(rest)}`]),
    );
  }
  return `${comment(describeChange(change))}${lines.join('\n')}\n`;
}

function expectCommand({ key, namespace }: WorkloadChange, { object, what, jsonPath, allowed }: Precondition): string {
  const get = [`--namespace=${namespace}`, 'get', resourceNameOf(object), `--output=jsonpath=${jsonPath}`];
  return ['expect', quoted(printable(`${key}: ${what}`)), quoted(allowed.join('|')), '"$@"', ...get.map(quoted)].join(
    ' ',
  );
}

function autoscalerCommand(namespace: string, edits: AutoscalerEdits): string {
  if (!edits.successor) return patchCommands(namespace, edits).join('\n');
  return applyCommand(namespace, edits.successor);
}

function applyCommand(namespace: string, manifest: object): string {
  return `printf '%s' ${quoted(toYaml(manifest))} | ${kubectl(namespace, 'apply', '--filename=-')}`;
}

export function patchCommands(namespace: string, { object, edits }: ObjectEdits): string[] {
  const patch = (type: string, body: unknown): string =>
    kubectl(namespace, 'patch', resourceNameOf(object), `--type=${type}`, '--patch', JSON.stringify(body));
  if (mergesStrategically(object)) return [patch('strategic', mergePatchOf(edits))];
  if (!edits.some((edit) => edit.op === 'append' || entersList(edit))) return [patch('merge', mergePatchOf(edits))];
  // A JSON patch cannot make a missing parent, and adding one blindly would empty it where it exists.
  const ensured = optionalParents(edits).map((parent) => {
    const path = pointerOf(parent);
    const ifMissing = [...itemTestsOf(parent), { op: 'test', path, value: null }, { op: 'add', path, value: {} }];
    return `${patch('json', ifMissing)} >/dev/null 2>&1 || true`;
  });
  return [...ensured, patch('json', jsonPatchOf(edits))];
}

/** The maps on the way to each value that an object may lack, outermost first. */
function optionalParents(edits: Edit[]): Path[] {
  const alwaysThere = /^\/spec$|\/template(\/spec)?$|\/(containers|initContainers)(\/\d+)?$|\/triggers(\/|$)/;
  const parents = edits.flatMap(({ path }) => path.slice(1).map((_, depth) => path.slice(0, depth + 1)));
  const distinct = new Map(parents.map((parent) => [pointerOf(parent), parent]));
  return [...distinct.values()].filter((parent) => !alwaysThere.test(pointerOf(parent)));
}

/** Undefined for a kind whose status does not say, in any known way, that its pods are replaced. */
function waitCommands(namespace: string, workload: TargetRef, templateOwner: TargetRef): string[] | undefined {
  const resource = resourceNameOf(workload);
  if (apiGroupOf(workload) === 'apps' && HAS_ROLLOUT_STATUS.includes(workload.kind)) {
    return [kubectl(namespace, 'rollout', 'status', resource, ROLLOUT_TIMEOUT)];
  }
  if (apiGroupOf(workload) !== 'argoproj.io' || workload.kind !== 'Rollout') return undefined;
  // Until Argo has seen the new template, Healthy is about the old one.
  const seen = templateOwner.kind === workload.kind ? 'observedGeneration' : 'workloadObservedGeneration';
  const wait = kubectl(namespace, 'wait', resource, ROLLOUT_TIMEOUT);
  return [
    `generation=$(${kubectl(namespace, 'get', resourceNameOf(templateOwner), '--output=jsonpath={.metadata.generation}')})`,
    // An HPA's scaling raises the generation too, and `kubectl wait` knows only equality.
    `tries=${60 * ROLLOUT_MINUTES}`,
    `while seen=$(${kubectl(namespace, 'get', resource, `--output=jsonpath={.status.${seen}}`)}) || exit; ! [ "\${seen:-0}" -ge "$generation" ]; do`,
    `  [ $((tries -= 1)) -gt 0 ] || { printf '%s\\n' ${quoted(`Argo has not seen the change to ${resource}.`)} >&2; exit 1; }`,
    '  sleep 1',
    'done',
    `${wait} '--for=jsonpath={.status.phase}=Healthy'`,
  ];
}

function resourceNameOf(object: TargetRef): string {
  if (object.kind === HPA_KIND) return `hpa.v2.autoscaling/${object.name}`;
  const type = [object.kind.toLowerCase(), apiGroupOf(object)].filter(Boolean).join('.');
  // A word that starts with a dash would be read as a flag.
  return `${type.replace(/^-+/, '')}/${object.name}`;
}

function kubectl(namespace: string, ...words: string[]): string {
  return ['kubectl "$@"', ...[`--namespace=${namespace}`, ...words].map(quoted)].join(' ');
}

function quoted(word: string): string {
  return /^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
