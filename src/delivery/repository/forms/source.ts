// What every form of repository has in common.
import type { ChartPaths } from '../../../schema/helm-paths.js';
import type { Charts } from '../helm/charts.js';
import { idOf, type KubeObject } from '../objects.js';
import type { Renderers } from '../renderers.js';
import type { Draft, File, Tree } from '../tree.js';
import type { FieldEdit } from '../yaml/edit-value.js';

/** How sure it is that a source is deployed. */
export const STANDING = { doubtful: 0, found: 1, released: 2, pointedAt: 3 };

/** Something that is deployed as one: a file, an overlay, a release, an Application. */
export interface Source {
  /** The same before and after an edit. Sources that are near each other have ids that start alike. */
  id: string;
  title: string;
  standing: number;
  /** The source that renders the object that defines this one. */
  parent?: Source;
  /** The objects of other sources that say how this one is rendered, its definition first. */
  definers: Placed[];
  /** The folder or chart that it is deployed from, and any files of values. */
  paths: string[];
  /** Every file that it reads, once for each time that it does. */
  inputs: string[];
  /** Of the objects that name none. */
  namespace?: string;
  /** Where it is deployed to, by the names that the advice has. Absent where the repository does not say. */
  clusters?: string[];
  /** The places that exist already and could take an edit of it: files, and values inside an object. */
  homes: string[];
  /** Whether an edit can add a place for it alone, such as a patch in its Application. */
  mayGainHome?: boolean;
  /** Files that it reads at another revision, which an edit on this branch does not reach. */
  pinned?: { revision: string; paths: string[] };
  /** Differs whenever what it renders might. */
  digest: string;
  /** Of a root. */
  entry?: string;
  /** A `file` is one plain file by itself. */
  form: 'file' | 'folder' | 'kustomization' | 'release' | 'generator';
  /** A chart whose release the repository does not name. It is rendered under UNKNOWN_RELEASE. */
  unnamedChart?: string;
  /** What must be downloaded is rendered only when it can matter. */
  matters?: (namespaces: Set<string>) => boolean;
  /** A Refusal says why it does not render. */
  render(afresh?: boolean): Promise<KubeObject[]>;
  /** Why a part of it that mentions this name is left out of its render. */
  problemWith?(name: string): string | undefined;
  /** The file that declares an object, where one does. */
  fileOf?(object: KubeObject): string | undefined;
  /** For a generator: the places that hold what is particular to one of its objects. */
  homesFor?(object: KubeObject): string[];
  /** The file that one entry of a generated ConfigMap or Secret is a copy of. */
  generatedFrom?(object: KubeObject, key: string): File | undefined;
  /** The ways to make a revision, narrowest first. A Refusal says why there is none. */
  ways(revision: Revision, editing: Editing): Promise<Draft[]>;
}

/** What a form is told of a source. It works out the rest. */
export type Identity = Pick<
  Source,
  'id' | 'title' | 'standing' | 'parent' | 'definers' | 'namespace' | 'unnamedChart' | 'clusters' | 'mayGainHome'
>;

export interface Placed {
  source: Source;
  object: KubeObject;
}

export interface Revision {
  object: KubeObject;
  edits: FieldEdit[];
  /** From --helm-paths. */
  chartPaths?: ChartPaths;
}

export interface Editing {
  /** Whether a file, or another home, reaches only the sources that are being edited. */
  isOwn(path: string): boolean;
  /** All that is wanted of a source, so that one render can find the keys for it all. */
  revisionsOf(source: Source): Revision[];
}

export interface Context {
  tree: Tree;
  renderers: Renderers;
  charts: Charts;
  /** The nearest object of that name that any source renders. */
  lookUp(near: Placed, kind: string, name: string, namespace?: string): Placed | undefined;
  /** The nearest first. */
  allOf(near: Placed, kind: string): Placed[];
  /** False only for an address that is known to be another repository's. */
  mayBeThisRepository(url: string | undefined): boolean;
  /** Whether an edit of the files at hand reaches what follows this branch, tag or commit. */
  isThisRevision(revision: string | undefined): boolean;
  clusters: ClusterNames;
}

/** A kind of object that defines sources, such as a HelmRelease. forms/index.ts lists them all. */
export interface Form {
  group: string;
  kind: string;
  /** The kinds that it looks up. A plain file that holds one is read, though it names no workload. */
  refersTo: string[];
  /** Whether it deploys a folder that a `path` of its own names. Such objects are followed first. */
  deploysFolders: boolean;
  sourcesOf(definition: Placed, context: Context): Source[];
}

export function namespaceOf({ source, object }: Placed): string | undefined {
  return object.metadata.namespace || source.namespace;
}

export function homesOf({ source, object }: Placed): string[] {
  return source.homesFor?.(object) ?? [...source.homes, source.fileOf?.(object) ?? []].flat();
}

/** The homes of values that an object holds. Other objects in the same file are no part of them. */
export function homesInside(holder: Placed): string[] {
  return holder.source.homesFor?.(holder.object) ?? homesOf(holder).map((home) => `${home}#${idOf(holder.object)}`);
}

/** The source, with its files marked where it follows another revision than the one at hand. */
export function pinnedTo(source: Source, revision: string | undefined, paths: string[], context: Context): Source {
  if (revision === undefined || context.isThisRevision(revision)) return source;
  return Object.assign(source, { pinned: { revision, paths: [...(source.pinned?.paths ?? []), ...paths] } });
}

export function lineageOf(source: Source): Source[] {
  return source.parent ? [source, ...lineageOf(source.parent)] : [source];
}

/** The number of parts that two ids start with. */
export function nearness(a: Source, b: Source): number {
  const [these = [], those = []] = [a, b].map(({ id }) => id.split(/[/>]/));
  const differsAt = these.findIndex((part, index) => part !== those[index]);
  return differsAt < 0 ? these.length : differsAt;
}

/** What a source takes from the object that defines it. */
export function definedBy(definition: Placed, part = ''): Identity {
  const { source, object } = definition;
  const name = `${object.kind} ${[namespaceOf(definition), object.metadata.name].filter(Boolean).join('/')}${part}`;
  // The file alone would not tell two clusters apart that share it.
  const [file, top] = [source.fileOf?.(object), lineageOf(source).at(-1)?.title];
  return {
    id: `${source.id}>${name}`,
    title: `${name} (${[...new Set([file ?? top, top])].join(', from ')})`,
    standing: STANDING.pointedAt,
    parent: source,
    definers: [definition],
    clusters: source.clusters,
  };
}

/** The ways to edit an object where its own source has it. Where there is none, the one way says why. */
export function waysOf({ source, object }: Placed, edits: FieldEdit[], editing: Editing): Promise<Draft[]> {
  return source.ways({ object, edits }, editing).catch((error: unknown) => [refusing(error)]);
}

export function refusing(error: unknown): Draft {
  return () => {
    throw error;
  };
}

export function inTurn(drafts: Draft[]): Draft {
  return (tree) => drafts.reduce((edited, draft) => draft(edited), tree);
}

/** One way of each list at once: all first ways, then all second ways, and so on. None if any list is empty. */
export function together(lists: Draft[][], joined = inTurn): Draft[] {
  if (lists.some((ways) => ways.length === 0)) return [];
  const count = Math.max(1, ...lists.map((ways) => ways.length));
  return Array.from({ length: count }, (_, index): Draft => {
    const drafts = lists.flatMap((ways) => ways[Math.min(index, ways.length - 1)] ?? []);
    return joined(drafts);
  });
}

/** A source that is found among the files, and that no object defines. */
export interface Root {
  /** The file that it starts from. */
  entry: string;
  open(context: Context): Source;
  /** Of its source, for a chart. */
  id?: string;
  /** For a chart: the same, once the name and the namespace of its release are known. */
  installedAs?(release: ReleaseName): Root;
}

export interface ReleaseName {
  name: string;
  namespace: string;
}

/** A generated object is edited through its template, which all that are generated from it may share. */
export function mayEditInside(holder: Placed, editing: Editing): boolean {
  return holder.source.form !== 'generator' || homesInside(holder).every((home) => editing.isOwn(home));
}

/** A cluster as Argo CD knows it. Labels are absent where they are not known. */
export interface ArgoCluster {
  name: string;
  server: string;
  project?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

/** What forms ask about clusters. clusters.ts answers. */
export interface ClusterNames {
  advised: string[];
  named(written: string): string;
  ofArgo(near: Placed, context: Context): ArgoCluster[];
  ofDestination(application: Placed, context: Context): string[] | undefined;
  ofFlux(definition: Placed): string[] | undefined;
}
