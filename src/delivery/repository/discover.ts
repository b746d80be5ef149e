// Finds what a repository deploys from: kustomizations, plain manifests and charts that nothing else includes.
import picomatch from 'picomatch';
import { posix } from 'node:path';
import type { RepositoryConfig } from '../../schema/repository-config.js';
import { declaredReleases } from './forms/declared-releases.js';
import { concernsForms, formsIn } from './forms/index.js';
import { kustomizeSource } from './forms/kustomize.js';
import { TEMPLATED_NAME, manifestsSource, mayHoldManifests } from './forms/manifests.js';
import { STANDING, lineageOf, type Root } from './forms/source.js';
import { guessInstalls } from './forms/values-files.js';
import { chartAt, firstMapOf, isChartFolder } from './helm/charts.js';
import { KUSTOMIZATION_NAMES, gatherInputs, kustomizationFileIn, type Kustomization } from './kustomize/inputs.js';
import { textAt } from './objects.js';
import type { Survey, Surveyor } from './survey.js';
import { YAML_NAME, folderOf, isWithin, resolvePath, type File, type Tree } from './tree.js';

interface Search {
  /** The folder that the user named. */
  folder: string;
  config: RepositoryConfig;
  /** Of the objects that are sought. A plain file that mentions none is not parsed. */
  names: Set<string>;
  /** The charts of --chart, with their folders where those are in the repository. */
  copies: Map<string, string | undefined>;
}

function kustomizeRoot({ folder, file }: Kustomization, standing: number): Root {
  return {
    entry: file?.path ?? '',
    open: (context) => kustomizeSource({ id: folder, title: folder || '.', standing, definers: [] }, folder, context),
  };
}

function fileRoot(path: string, tree: Tree): Root {
  // A file beside a kustomization that does not list it is most likely a leftover.
  const beside = kustomizationFileIn(tree, folderOf(path));
  const standing = beside ? STANDING.doubtful : STANDING.found;
  const base = { id: path, title: path, standing, definers: [], namespace: textAt(firstMapOf(beside), 'namespace') };
  return {
    entry: path,
    open: (context) => manifestsSource(base, 'file', [path], [context.tree.get(path) ?? []].flat()),
  };
}

/** What is included can be deployed too: an overlay that renames it, or moves it, makes a second copy. */
function kustomizationRoots(folders: string[], tree: Tree, named: string): { roots: Root[]; read: Set<string> } {
  const all = folders.map((folder) => gatherInputs(tree, folder, true));
  const includers = new Map<string, Kustomization[]>();
  for (const { root } of all) {
    for (const each of [...root.resources, ...root.components]) {
      if (typeof each !== 'string') includers.set(each.folder, [...(includers.get(each.folder) ?? []), root]);
    }
  }
  const roots = all.flatMap(({ root }) => {
    const [including, { kind, namespace }] = [includers.get(root.folder), root.content];
    if (kind === 'Component') return [];
    const isNamedItself = root.folder === named && !including?.some(({ folder }) => isWithin(named, folder));
    if (!including || isNamedItself) return kustomizeRoot(root, STANDING.found);
    const isCopied = including.every(
      ({ content }) =>
        content.namePrefix ?? content.nameSuffix ?? (namespace && (content.namespace ?? namespace) !== namespace),
    );
    return isCopied ? kustomizeRoot(root, STANDING.doubtful) : [];
  });
  return { roots, read: new Set(all.flatMap(({ paths }) => paths)) };
}

/** The roots that no controller deploys, but for one that they start themselves. */
function unclaimed(roots: Root[], { sources }: Survey): Root[] {
  const claims = new Map<string, Set<string | undefined>>();
  for (const source of sources.filter(({ standing, parent }) => parent ?? standing === STANDING.pointedAt)) {
    for (const path of source.inputs)
      claims.set(path, (claims.get(path) ?? new Set()).add(lineageOf(source).at(-1)?.entry));
  }
  // Of two roots that each deploy the other, the first stays.
  const kept = new Set(roots.map(({ entry }) => entry));
  for (const { entry } of roots.toReversed()) {
    if (
      [...(claims.get(entry) ?? [])].some(
        (claimer = '') => claimer !== entry && (kept.has(claimer) || !roots.some((root) => root.entry === claimer)),
      )
    )
      kept.delete(entry);
  }
  return roots.filter(({ entry }) => kept.has(entry));
}

/** Whether a path is the entry, lies in it, or matches it as a pattern. One with no slash matches at any depth, as in Git. */
export function ignoring(entry: string): (path: string) => boolean {
  const written = resolvePath('', entry.replace(/^\/+/, '')) ?? entry;
  const pattern = entry.includes('/') ? written : `**/${written}`;
  const matches = picomatch.scan(written).isGlob ? picomatch([pattern, `${pattern}/**`], { dot: true }) : () => false;
  return (path) => isWithin(path, written) || matches(path);
}

/** Flux and Argo CD are followed first, so that nothing they deploy is also rendered by itself. */
export async function discover(
  tree: Tree,
  surveyor: Surveyor,
  { folder, config, names, copies }: Search,
): Promise<Root[]> {
  const ignored = [...config.ignore, ...copies.values()].flatMap((entry) =>
    entry === undefined ? [] : ignoring(entry),
  );
  const paths = tree
    .list('')
    .filter((path) => !tree.isLinked(path) && !tree.isIgnored(path) && !ignored.some((matches) => matches(path)));
  const foldersWith = (wanted: string[]): string[] => [
    ...new Set(paths.filter((path) => wanted.includes(posix.basename(path))).map(folderOf)),
  ];
  const isChartPart = (path: string): boolean =>
    [...path.matchAll(/(?<=^|\/)(templates|charts|crds)\//g)].some(({ index }) =>
      isChartFolder(tree, path.slice(0, Math.max(0, index - 1))),
    );
  const context = surveyor.contextFor(tree);

  const kustomized = kustomizationRoots(
    foldersWith(KUSTOMIZATION_NAMES).filter((each) => !isChartPart(`${each}/`)),
    tree,
    folder,
  );
  const loose = paths.filter((path) => YAML_NAME.test(path) && !kustomized.read.has(path) && !isChartPart(path));
  const mentionsSought = (text: string): boolean =>
    /\bkind\b/.test(text) &&
    (concernsForms(text) || TEMPLATED_NAME.test(text) || !!text.match(/[\w.-]+/g)?.some((word) => names.has(word)));
  const isSought = (file?: File): boolean => !!file && mentionsSought(file.text) && mayHoldManifests(file);
  const found = [
    ...kustomized.roots,
    ...loose.filter((path) => isSought(tree.get(path))).map((path) => fileRoot(path, tree)),
  ];

  const pointing = found.flatMap((root) => {
    const texts = root
      .open(context)
      .inputs.map((path) => tree.get(path)?.text ?? '')
      .filter((text) => formsIn(text).some(({ deploysFolders }) => deploysFolders));
    const targets = texts.flatMap((text) =>
      [...text.matchAll(/\bpath: *["']?([^\s"',}]+)/g)].flatMap(([, path = '']) => resolvePath('', path) ?? []),
    );
    return texts.length > 0 ? { root, targets } : [];
  });
  const outermost = pointing.filter(
    ({ root }) =>
      !pointing.some((other) => other.root !== root && other.targets.some((target) => isWithin(root.entry, target))),
  );
  const declared = config.releases.flatMap((entry) => declaredReleases(entry, tree));
  let roots: Root[] = [];
  let survey = await surveyor.outline(tree, declared);
  for (const wave of [outermost.map(({ root }) => root), pointing.map(({ root }) => root), found]) {
    roots = unclaimed([...new Set([...roots, ...wave])], survey);
    survey = await surveyor.outline(tree, [...declared, ...roots]);
  }
  roots = unclaimed(roots, survey);
  survey = await surveyor.survey(tree, [...declared, ...roots]);

  const used = new Set(survey.sources.flatMap(({ inputs }) => inputs));
  const chartFolders = foldersWith(['Chart.yaml'])
    .filter((each) => !isChartPart(`${each}/`))
    .sort();
  const linked = chartFolders.flatMap((each) =>
    [...(chartAt(tree, each)?.files ?? [])].filter(([name]) => name.startsWith('charts/')).map(([, file]) => file.path),
  );
  const unread = loose.filter(
    (path) => !used.has(path) && !chartFolders.includes(posix.basename(path) === 'values.yaml' ? folderOf(path) : '/'),
  );
  const installs = await guessInstalls(chartFolders, [...copies.keys()], unread, context);
  // A chart that something else uses is not installed with its defaults alone.
  roots.push(...installs.filter(({ entry }) => !used.has(entry) && !linked.includes(entry)));
  return [...declared, ...unclaimed(roots, await surveyor.survey(tree, [...declared, ...roots]))];
}
