// Charts that a pipeline or a person installs: a chart, and the files of values that seem to be for it.
import { posix } from 'node:path';
import { REPOSITORY_CONFIG_FILE } from '../../../schema/repository-config.js';
import { Refusal } from '../../patch/edits.js';
import { chartAt, firstMapOf, type Chart, type ChartReference } from '../helm/charts.js';
import { UNKNOWN_RELEASE, releaseSource } from '../helm/release.js';
import { mentionsOf } from '../helm/templates.js';
import { fileLayer } from '../helm/values.js';
import { File, isWithin } from '../tree.js';
import { STANDING, type Context, type ReleaseName, type Root } from './source.js';
import { stacksOf } from './values-stacks.js';

const NEVER_DEPLOYED =
  /(^|\/)(templates|crds|ci|tests?|e2e|hack|docs?|examples?|samples?|\.[^/]+)\/|(^|\/)(Chart|requirements|\.[^/]*)\.ya?ml$/;
/** A file that fits more charts than this, and names none, says nothing of which it is for. */
const MAX_CHARTS_FOR_A_FILE = 3;

/** A folder of the repository, or a chart from elsewhere. */
type Where = string | Exclude<ChartReference, { folder: string }>;

interface Install {
  where: Where;
  chartName: string;
  files: string[];
  /** Absent until the repository or the live workloads tell. */
  release?: ReleaseName;
  clusters?: string[];
}

export function installRoot(install: Install, standing: number = STANDING.found): Root {
  const { where, chartName, files: paths, release, clusters = [] } = install;
  const chartPath = typeof where === 'string' ? where : chartName;
  const entry = paths.at(-1) ?? posix.join(chartPath, 'Chart.yaml');
  const id = `${entry}>${chartPath}`;
  return {
    id,
    entry,
    installedAs: (named) => installRoot({ ...install, release: named }, standing),
    open(context) {
      const { tree } = context;
      const chart = (typeof where === 'string' ? chartAt(tree, where) : where) ?? { name: chartName, repository: '' };
      const files = paths.map((path) => tree.get(path) ?? new File(path, '', 'does not exist'));
      const base = {
        id,
        title: `the chart ${chartPath || chartName}${paths.length > 0 ? ` with ${paths.join(' and ')}` : ''}`,
        standing,
        definers: [],
        namespace: release?.namespace,
        clusters: clusters.length > 0 ? clusters.map((name) => context.clusters.named(name)) : undefined,
        unnamedChart: release ? undefined : chartName,
      };
      return releaseSource(
        base,
        { chart, name: release?.name ?? UNKNOWN_RELEASE, layers: files.map((file) => fileLayer(file)), files },
        context,
      );
    },
  };
}

/** Values may have either key alone, as in `kind: DaemonSet`. */
function isManifest({ text }: File): boolean {
  return /^kind:/m.test(text) && /^apiVersion:/m.test(text);
}

function topKeysOf(chart: Chart): Set<string> {
  const mentioned = mentionsOf(chart).flatMap(({ scope, keys, isRelative }) =>
    isRelative ? [] : ([...scope, ...keys][0] ?? []),
  );
  return new Set(['global', ...Object.keys(chart.defaults), ...chart.dependencies.map(({ key }) => key), ...mentioned]);
}

/** `unread` are the YAML files that nothing else uses, and `copies` the names that --chart gives. */
export async function guessInstalls(
  folders: string[],
  copies: string[],
  unread: string[],
  context: Context,
): Promise<Root[]> {
  const { tree, charts } = context;
  const local = folders.flatMap((folder) => {
    const { name, type } = firstMapOf(tree.get(posix.join(folder, 'Chart.yaml')));
    return type === 'library' ? [] : { where: folder, chartName: String(name) };
  });
  const all: Omit<Install, 'files'>[] = [
    ...local,
    ...copies.map((name) => ({ where: { name, repository: '' }, chartName: name })),
  ];
  const keys = new Map<unknown, Set<string>>();
  async function keysOf(where: Where): Promise<Set<string>> {
    const reference = typeof where === 'string' ? chartAt(tree, where) : where;
    try {
      if (reference) return topKeysOf(await charts.load(reference));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    const defaults = typeof where === 'string' ? tree.get(posix.join(where, 'values.yaml')) : undefined;
    return new Set(Object.keys(firstMapOf(defaults)));
  }

  const homeOf = (path: string): string | undefined => folders.findLast((folder) => isWithin(path, folder));
  const candidates = (all.length > 0 ? unread : []).filter((path) => {
    const [home, file] = [homeOf(path), tree.get(path)];
    if (!file || file.isEncrypted || isManifest(file) || path === REPOSITORY_CONFIG_FILE) return false;
    return !NEVER_DEPLOYED.test(home ? path.slice(home.length + 1) : path) && /\.ya?ml$/.test(path);
  });

  const filesOf = new Map(all.map((chart) => [chart, [] as string[]]));
  for (const path of candidates) {
    const home = homeOf(path);
    const given = Object.keys(firstMapOf(tree.get(path)));
    const isCalledValues = posix.basename(path).includes('values');
    const words = path.split(/\/|\.ya?ml$/).flatMap((part) => [part, part.replace(/[-_.]?values[-_.]?/, '')]);
    const named = all.filter(({ chartName }) => words.includes(chartName));
    const fitting: typeof all = [];
    const likely = named.length > 0 ? named : all;
    for (const chart of home === undefined ? likely : local.filter(({ where }) => where === home)) {
      const known = keys.get(chart) ?? (await keysOf(chart.where));
      keys.set(chart, known);
      const share = given.filter((key) => known.has(key)).length / given.length;
      if (share > 0.5 || (isCalledValues && (home !== undefined || named.length > 0))) fitting.push(chart);
    }
    if (fitting.length <= MAX_CHARTS_FOR_A_FILE) for (const chart of fitting) filesOf.get(chart)?.push(path);
  }

  const fitted = new Set([...filesOf.values()].flat());
  const others = candidates.filter((path) => !fitted.has(path));
  return all.flatMap((chart) => {
    const stacks = [...(typeof chart.where === 'string' ? [[]] : []), ...stacksOf(filesOf.get(chart) ?? [], others)];
    return stacks.map((files) => installRoot({ ...chart, files }));
  });
}
