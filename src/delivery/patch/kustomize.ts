// Changes as a Kustomize component, in one file.
import { canonicalJson } from '../../model/canonical-json.js';
import { escapeRegex } from '../../model/pod-names.js';
import { apiGroupOf, type TargetRef } from '../../model/workload.js';
import { parseYamlDocuments } from '../../platform/yaml.js';
import type { Recommendation } from '../../schema/recommendation.js';
import type { AutoscalerEdits } from './autoscaler-edits.js';
import { namesInSeveralNamespaces, type WorkloadChange } from './change.js';
import {
  entersList,
  jsonPatchOf,
  mapsIn,
  mergeKeepsOrder,
  mergePatchOf,
  mergesStrategically,
  pointerOf,
  valueAt,
  type Edit,
  type JsonMap,
  type ObjectEdits,
} from './edits.js';
import { podEdits } from './pod-edits.js';
import { restatedScaler, scalerOf } from './scaler.js';
import { ALL_AT_ONCE, KEEP_IT, SAFE_ORDER, comment, describeChange } from './stages.js';
import { toYaml } from './yaml-text.js';

const PLACEHOLDER = 'headroom-placeholder';
/** A replacement cannot select "this namespace or none", so a patch, which can, marks the object for it. */
const MARK = 'headroom-namespace';
const MARK_PATH = ['metadata', 'annotations', MARK];

/** `earlier` is the component as it was. What it set stays set, to the values of today's plan. */
export function kustomizeComponent(changes: WorkloadChange[], fleet: Recommendation[], earlier: JsonMap = {}): string {
  const repeated = namesInSeveralNamespaces(fleet);
  const component = new Component(earlier);
  for (const { namespace, workload, pods, scaling, endState } of changes) {
    // An overlay sets its namespace after its components run, and until then an object without one is in `default`.
    const isUnique = !repeated.has(`${workload.kind}/${workload.name}`);
    const namespaces = isUnique ? `${escapeRegex(namespace)}|default` : escapeRegex(namespace);
    const { templateOwner: object, containers } = endState;
    const sizes = component.takeOver({ object, edits: podEdits(object, containers, 'all') }, pods?.edits, namespace);
    component.addPodEdits({ object, edits: sizes }, namespace, namespaces);
    if (!endState.scaling) continue;

    const { context, plan } = endState.scaling;
    const scaler = { object: scalerOf(context.hpa), edits: restatedScaler(context, plan) };
    const live =
      context.hpa.scaledObject &&
      fingerprintOf([context.hpa.scaledObject, context.hpa.current.spec, context.hpa.current.floor]);
    const edits = component.takeOver(scaler, scaling?.whole.edits, namespace, live);
    component.addAutoscalerEdits({ ...scaler, ...scaling?.whole, edits }, namespaces, live);
  }
  const header = comment([
    'List this folder under `components` in your kustomization.',
    KEEP_IT,
    SAFE_ORDER,
    ALL_AT_ONCE,
  ]);
  return [header, ...changes.map((change) => comment(describeChange(change))), toYaml(component.content())].join('\n');
}

/** The first line of a patch that holds only for triggers in one state. FNV-1a, since this layer has no crypto. */
function fingerprintOf(state: unknown): string {
  const hash = [...canonicalJson(state)].reduce(
    (sum, each) => Math.imul(sum ^ each.charCodeAt(0), 16777619),
    2166136261,
  );
  return `# Follows state ${(hash >>> 0).toString(16)}.\n`;
}

function parsed(text: unknown): unknown {
  return typeof text === 'string' ? parseYamlDocuments(text, 'A patch in the earlier component')[0] : undefined;
}

class Component {
  readonly #others: JsonMap;
  #patches: JsonMap[];
  #placeholderTargets: JsonMap[];
  #latePatches: JsonMap[];

  constructor({ patches, replacements, transformers, configMapGenerator, ...rest }: JsonMap) {
    const isOurs = (replacement: JsonMap): boolean => valueAt(replacement, ['source', 'name']) === PLACEHOLDER;
    const listed: unknown[] = Array.isArray(transformers) ? transformers : [];
    const isLate = (text: unknown): boolean => String(text).includes(`${MARK}=`);
    this.#patches = mapsIn(patches);
    this.#placeholderTargets = mapsIn(mapsIn(replacements).find(isOurs)?.targets);
    this.#latePatches = mapsIn(listed.filter(isLate).map(parsed));
    this.#others = {
      ...rest,
      configMapGenerator: mapsIn(configMapGenerator).filter(({ name }) => name !== PLACEHOLDER),
      replacements: mapsIn(replacements).filter((each) => !isOurs(each)),
      transformers: listed.filter((each) => !isLate(each)),
    };
  }

  /**
   * Removes the earlier patches of an object, and gives the edits that replace them: `changes`, and of the restated
   * ones those that were set before. Patches of triggers build on each other, so one goes only if it was never applied,
   * which is when it follows the `live` state.
   */
  takeOver({ object, edits: restated }: ObjectEdits, changes: Edit[] = [], namespace: string, live?: string): Edit[] {
    const isFor = (selector: unknown, name: string): boolean =>
      valueAt(selector, ['kind']) === object.kind &&
      valueAt(selector, ['name']) === name &&
      (String(valueAt(selector, ['namespace'])).split('|')[0] === escapeRegex(namespace) ||
        valueAt(selector, ['annotationSelector']) === `${MARK}=${namespace}`);
    const isReplaced = ({ target, patch }: JsonMap): boolean =>
      isFor(target, escapeRegex(object.name)) &&
      (!live || !Array.isArray(parsed(patch)) || String(patch).startsWith(live));

    const bodies = [...this.#patches, ...this.#latePatches].filter(isReplaced).map(({ patch }) => parsed(patch));
    this.#patches = this.#patches.filter((each) => !isReplaced(each));
    this.#latePatches = this.#latePatches.filter((each) => !isReplaced(each));
    this.#placeholderTargets = this.#placeholderTargets.filter(({ select }) => !isFor(select, object.name));

    const wasSet = ({ path }: Edit): boolean =>
      bodies.some(
        (body) => valueAt(body, path) !== undefined || mapsIn(body).some((each) => each.path === pointerOf(path)),
      );
    const isAmong = (edits: Edit[], { path }: Edit): boolean =>
      edits.some((edit) => pointerOf(edit.path) === pointerOf(path));
    return [
      ...restated.filter((edit) => wasSet(edit) || isAmong(changes, edit)),
      ...changes.filter((edit) => !isAmong(restated, edit)),
    ];
  }

  /**
   * A custom kind's containers take a JSON patch, which cannot make a missing `requests`. A replacement can, but it
   * cannot turn `cpu: 1` into `250m`. So a replacement plants a placeholder, and a later patch swaps in the values.
   */
  addPodEdits({ object, edits }: ObjectEdits, namespace: string, namespaces: string): void {
    const late = mergesStrategically(object) && mergeKeepsOrder(edits) ? [] : edits.filter(entersList);
    const merged = edits.filter((edit) => !late.includes(edit));
    if (late.length === 0) return this.#merge(object, merged, namespaces);

    this.#merge(object, [{ op: 'set', path: MARK_PATH, value: namespace }, ...merged], namespaces);
    const select = { kind: object.kind, name: object.name, annotationSelector: `${MARK}=${namespace}` };
    const placeholders = new Map(
      late.map(({ path }) => {
        const placeholder = [...path.slice(0, -1), PLACEHOLDER];
        const segments = placeholder.map((segment) =>
          typeof segment === 'string' ? segment : `[name=${segment.where.name}]`,
        );
        return [segments.join('.'), placeholder];
      }),
    );
    this.#placeholderTargets.push({ select, fieldPaths: [...placeholders.keys()], options: { create: true } });
    const tidying = [...placeholders.values(), MARK_PATH].map((path): Edit => ({ op: 'remove', path }));
    this.#latePatches.push({
      target: { ...select, name: escapeRegex(object.name) },
      patch: toYaml(jsonPatchOf([...late, ...tidying])),
    });
  }

  addAutoscalerEdits({ object, edits, successor }: AutoscalerEdits, namespaces: string, live = ''): void {
    if (successor) {
      const annotate: Edit = { op: 'set', path: ['metadata', 'annotations'], value: successor.metadata.annotations };
      this.#merge(object, [annotate], namespaces);
      const fields = ['apiVersion', 'kind', 'spec'] as const;
      const operations = fields.map((field) => ({ op: 'replace', path: `/${field}`, value: successor[field] }));
      // The HPA's own reference stays, because a name prefix may not have been added to it yet.
      const keep = { op: 'move', from: '/spec/scaleTargetRef', path: '/scaleTargetRef' };
      const restore = { op: 'move', from: keep.path, path: keep.from };
      this.#patch(object, [keep, ...operations, restore], namespaces);
      return;
    }
    const inList = edits.filter((edit) => edit.op === 'append' || entersList(edit));
    const merged = edits.filter((edit) => !inList.includes(edit));
    this.#merge(object, merged, namespaces);
    if (inList.length > 0) this.#patch(object, jsonPatchOf(inList), namespaces, live);
  }

  content(): JsonMap {
    const options = { disableNameSuffixHash: true, annotations: { 'config.kubernetes.io/local-config': 'true' } };
    const transformers = this.#latePatches.map(({ target, patch }, index) =>
      toYaml({
        apiVersion: 'builtin',
        kind: 'PatchTransformer',
        metadata: { name: `headroom-${index + 1}` },
        target,
        patch,
      }),
    );
    const lists = {
      patches: this.#patches,
      ...(transformers.length > 0 && {
        configMapGenerator: [{ name: PLACEHOLDER, options }],
        replacements: [{ source: { kind: 'ConfigMap', name: PLACEHOLDER }, targets: this.#placeholderTargets }],
        transformers,
      }),
    };
    const content: JsonMap = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', ...this.#others };
    for (const [key, list] of Object.entries(lists)) content[key] = [content[key] ?? [], list].flat();
    return Object.fromEntries(Object.entries(content).filter(([, value]) => !Array.isArray(value) || value.length > 0));
  }

  #merge(object: TargetRef, edits: Edit[], namespaces: string): void {
    if (edits.length === 0) return;
    const { apiVersion, kind, name } = object;
    const body = mergePatchOf([{ op: 'set', path: ['metadata', 'name'], value: name }, ...edits]);
    this.#patch(object, { apiVersion, kind, ...body }, namespaces);
  }

  #patch(object: TargetRef, body: unknown, namespace: string, firstLine = ''): void {
    // The fields of a patch's target are regular expressions.
    const target = {
      group: escapeRegex(apiGroupOf(object)),
      kind: escapeRegex(object.kind),
      name: escapeRegex(object.name),
      namespace,
    };
    this.#patches.push({ target, patch: firstLine + toYaml(body) });
  }
}
