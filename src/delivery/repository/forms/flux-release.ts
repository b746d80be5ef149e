// A Flux HelmRelease, rendered as helm-controller does: values from ConfigMaps, its own values, then post-renderers.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { Refusal, mapsIn, valueAt, type Path } from '../../patch/edits.js';
import { chartAt } from '../helm/charts.js';
import { releaseSource, type Release } from '../helm/release.js';
import { fileLayer, inlineLayer, parameterLayer, textLayer, type ValuesLayer } from '../helm/values.js';
import { patched } from '../kustomize/build.js';
import { asList, existingPatches, newPatch, waysThrough, type PatchList } from '../kustomize/patch-layers.js';
import { dataOf, mapAt, textAt, textsAt } from '../objects.js';
import { applyEdits, isEmpty, type FieldEdit } from '../yaml/edit-value.js';
import { fluxKustomization, pathInRepository, referredTo, revisionOf } from './flux-kustomization.js';
import {
  STANDING,
  definedBy,
  homesInside,
  namespaceOf,
  pinnedTo,
  refusing,
  waysOf,
  type Context,
  type Form,
  type Placed,
  type Source,
} from './source.js';

const MAX_RELEASE_NAME_LENGTH = 53;
const POST_RENDERERS = ['spec', 'postRenderers'];

function releaseNameOf({ object }: Placed): string {
  const name =
    textAt(object, 'spec', 'releaseName') ??
    [textAt(object, 'spec', 'targetNamespace'), object.metadata.name].filter(Boolean).join('-');
  return name.length <= MAX_RELEASE_NAME_LENGTH
    ? name
    : `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
}

/** With the files of values that a chart in this repository is packaged with. */
function chartOf(
  definition: Placed,
  context: Context,
): Pick<Release, 'chart' | 'files' | 'packagedValues'> & { revision?: string } {
  const chartRef = valueAt(definition.object, ['spec', 'chartRef']);
  const referred = chartRef ? referredTo(definition, chartRef, context) : undefined;
  if (textAt(chartRef, 'kind') === 'OCIRepository') {
    const spec = mapAt(referred?.object, 'spec');
    const [, repository = '', name = textAt(chartRef, 'name') ?? ''] =
      /^(.*)\/([^/]+)\/?$/.exec(textAt(spec, 'url') ?? '') ?? [];
    const version = textAt(spec, 'ref', 'semver') ?? textAt(spec, 'ref', 'tag');
    return {
      chart: { name, repository, version, digest: textAt(spec, 'ref', 'digest'), isPlainHttp: spec.insecure === true },
      files: [],
    };
  }
  const spec = referred ? mapAt(referred.object, 'spec') : mapAt(definition.object, 'spec', 'chart', 'spec');
  const [holder, name] = [referred ?? definition, textAt(spec, 'chart') ?? textAt(chartRef, 'name') ?? ''];
  const valuesFiles = textsAt(spec, 'valuesFiles');
  if (textAt(spec, 'sourceRef', 'kind') === 'HelmRepository') {
    const repository = mapAt(referredTo(holder, spec.sourceRef, context)?.object, 'spec');
    return {
      chart: {
        name,
        repository: textAt(repository, 'url') ?? '',
        version: textAt(spec, 'version'),
        isPlainHttp: repository.insecure === true,
      },
      files: [],
      packagedValues: valuesFiles.length > 0 ? valuesFiles : undefined,
    };
  }
  const local = chartAt(
    context.tree,
    pathInRepository(holder, spec.sourceRef ?? chartRef, chartRef && !referred ? '' : name, context),
  );
  const files = local ? valuesFiles.flatMap((path) => context.tree.get(posix.normalize(path)) ?? []) : [];
  const defaults = local?.files.get('values.yaml');
  return {
    chart: local ?? { name: posix.basename(name), repository: '' },
    files: files.filter((file) => file !== defaults),
    // The listed files take the place of the chart's values.yaml, unless that is among them.
    packagedValues: files.length > 0 && !files.includes(defaults!) ? [] : undefined,
    revision: local && revisionOf(holder, spec.sourceRef, context),
  };
}

/** What only the cluster holds is left out. If that sets what advice does, the render differs from the cluster. */
function referredValues(definition: Placed, context: Context): { holder: Placed; layer: ValuesLayer }[] {
  return mapsIn(valueAt(definition.object, ['spec', 'valuesFrom'])).flatMap((reference) => {
    const [key = 'values.yaml', targetPath] = [textAt(reference, 'valuesKey'), textAt(reference, 'targetPath')];
    const holder = referredTo(definition, reference, context);
    const text = holder && dataOf(holder.object, key);
    if (!holder || text === undefined) return [];
    const path: Path = [textAt(holder.object, 'stringData', key) ? 'stringData' : 'data', key];
    const isEditable = holder.object.kind === 'ConfigMap' || path[0] === 'stringData';
    if (targetPath) {
      const write: Parameters<typeof parameterLayer>[3] = (value, editing) =>
        waysOf(holder, [{ op: 'set', path, value }], editing);
      return [{ holder, layer: parameterLayer(targetPath, text, false, isEditable ? write : undefined) }];
    }
    const file = holder.source.generatedFrom?.(holder.object, key);
    if (file) return [{ holder, layer: fileLayer(file) }];
    if (isEditable) return [{ holder, layer: textLayer(holder, path) }];
    const decoded = textLayer({ ...holder, object: { ...holder.object, data: { [key]: text } } }, path);
    const refusal = new Refusal(`Secret ${holder.object.metadata.name} sets it, and is left alone.`);
    return [{ holder, layer: { ...decoded, role: 'fixed', ways: () => Promise.resolve([refusing(refusal)]) } }];
  });
}

function postRendererOf(definition: Placed, context: Context): Release['postRenderer'] {
  const lists = mapsIn(valueAt(definition.object, POST_RENDERERS)).map((each) =>
    valueAt(each, ['kustomize', 'patches']),
  );
  return {
    depends: lists,
    async apply(manifests, afresh) {
      let text = manifests;
      for (const patches of lists.filter((each) => !isEmpty(each)))
        text = await patched(text, patches, context, afresh);
      return text;
    },
    ways({ object, edits }, editing) {
      const listAt = (index: number): PatchList => ({
        entries: lists[index],
        isOwn: true,
        update(change) {
          const inside: FieldEdit = { op: 'update', path: ['kustomize', 'patches'], update: asList(change) };
          const update = asList((renderers) => renderers.toSpliced(index, 1, applyEdits(renderers[index], [inside])));
          return waysOf(definition, [{ op: 'update', path: POST_RENDERERS, update }], editing);
        },
      });
      const subject = {
        object,
        edits,
        names: [object.metadata.name],
        isCalled: (name: string) => name === object.metadata.name,
      };
      return waysThrough([
        ...lists.flatMap((_, index) => existingPatches(listAt(index), subject)),
        newPatch(listAt(Math.max(0, lists.length - 1)), subject),
      ]);
    },
  };
}

function sourcesOf(definition: Placed, context: Context): Source[] {
  const { object, source: parent } = definition;
  const { revision, ...packaged } = chartOf(definition, context);
  const { files } = packaged;
  const referred = referredValues(definition, context);
  // Flux packages a chart anew only for a new version, so an edit to the chart's own files might never be deployed.
  const inline = inlineLayer(definition, ['spec', 'values']);
  const isOnlyPlace = !referred.some(({ layer }) => layer.role === 'values');
  const layers: ValuesLayer[] = [
    ...files.map((file) => ({ ...fileLayer(file), homes: [], isOwn: () => false })),
    ...referred.map(({ layer }) => layer),
    isOnlyPlace ? { ...inline, role: 'values', homes: homesInside(definition) } : inline,
  ];
  const base = {
    ...definedBy(definition),
    standing: Math.max(STANDING.released, parent.standing),
    clusters: context.clusters.ofFlux(definition),
    mayGainHome: parent.mayGainHome,
    definers: [definition, ...referred.map(({ holder }) => holder)],
    namespace: textAt(object, 'spec', 'targetNamespace') ?? namespaceOf(definition),
  };
  const skipSchema = valueAt(object, ['spec', 'upgrade', 'disableSchemaValidation']) === true;
  const [name, postRenderer] = [releaseNameOf(definition), postRendererOf(definition, context)];
  const source = releaseSource(base, { ...packaged, name, layers, skipSchema, postRenderer }, context);
  return [pinnedTo(source, revision, source.inputs, context)];
}

export const fluxRelease: Form = {
  group: 'helm.toolkit.fluxcd.io',
  kind: 'HelmRelease',
  refersTo: [...fluxKustomization.refersTo, 'HelmRepository', 'HelmChart', 'OCIRepository', 'ExternalArtifact'],
  deploysFolders: false,
  sourcesOf,
};
