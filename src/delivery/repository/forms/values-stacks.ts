// Which files of values are installed on top of which, where only their names tell.
import { posix } from 'node:path';
import { groupBy } from '../../../model/group-by.js';
import { serviceWordsOf } from '../path-words.js';
import { folderOf } from '../tree.js';

/** A file or folder with one of these words in its name is what every environment starts from. */
const COMMON_NAME = /(^|[-_.])(common|base|defaults?|shared|globals?)([-_.]|$)/i;

const stemOf = (path: string): string => path.replace(/\.ya?ml$/, '');
const hasCommonName = (path: string): boolean => COMMON_NAME.test(posix.basename(path));

/**
 * How one file is found to lie under another: `ofBase` of the lower and `ofTop` of the upper share a key. A repository may
 * have thousands of files, so no two are compared.
 */
interface Tie {
  ofBase: (path: string) => string[];
  ofTop: (path: string) => string[];
}

/** Two paths share this key when they differ only in the segments that it leaves out, from `from` up to `to`. */
const keyAround = (segments: string[], from: number, to: number): string =>
  JSON.stringify([segments.slice(0, from), segments.slice(to)]);

/** `config/common/web.yaml` lies under `config/prod/web.yaml`, and under `config/envs/prod/web.yaml`. */
const COMMON_FOLDER: Tie = {
  ofBase(path) {
    const segments = path.split('/');
    return segments
      .slice(0, -1)
      .flatMap((folder, depth) => (COMMON_NAME.test(folder) ? keyAround(segments, depth, depth + 1) : []));
  },
  ofTop(path) {
    const segments = path.split('/');
    return segments.flatMap((segment, from) =>
      COMMON_NAME.test(segment) ? [] : segments.slice(from).map((_, count) => keyAround(segments, from, from + count)),
    );
  },
};

/** `web.yaml` lies under `web-prod.yaml`, but not under `web-admin.yaml`, which may be another service's. */
const SAME_STEM: Tie = {
  ofBase: (path) => [stemOf(path)],
  ofTop(path) {
    const whole = stemOf(path);
    return [...whole.matchAll(/[-_.](?=([^/]+)$)/g)].flatMap(({ index, 1: suffix }) => {
      const start = whole.slice(0, index);
      return posix.basename(start) === 'values' || serviceWordsOf(suffix!, []).length === 0 ? start : [];
    });
  },
};

/** A folder's common file, or its plain values.yaml, lies under the other files of values in that folder and below it. */
const FOLDERS_BASE: Tie = {
  ofBase: (path) => (posix.basename(stemOf(path)) === 'values' || hasCommonName(path) ? [folderOf(path)] : []),
  ofTop: (path) => path.split('/').map((_, depth, segments) => segments.slice(0, depth).join('/')),
};

/** Gives those of `bases` that lie under a file by any of the ties, in their own order. */
function finderOf(bases: string[], ties: Tie[]): (path: string) => string[] {
  const keysOf = (side: keyof Tie, path: string): string[] =>
    ties.flatMap((tie, kind) => tie[side](path).map((key) => `${kind} ${key}`));
  const entries = bases.flatMap((base, place) => keysOf('ofBase', base).map((key) => ({ key, place })));
  const byKey = groupBy(entries, ({ key }) => key);
  return (path) => {
    const places = keysOf('ofTop', path).flatMap((key) => byKey.get(key)?.map(({ place }) => place) ?? []);
    return [...new Set(places)]
      .sort((a, b) => a - b)
      .map((place) => bases[place]!)
      .filter((base) => base !== path);
  };
}

/**
 * Each list of files that a chart may be installed with, the lowest first. `fitting` are the files whose keys are the chart's.
 * One of `others` counts where it is named after one of those, since a file that sets only a region is still an environment,
 * and an edit of its base would reach it.
 */
export function stacksOf(fitting: string[], others: string[]): string[][] {
  const namedAfter = finderOf(fitting, [COMMON_FOLDER, SAME_STEM]);
  const lyingUnder = finderOf(fitting, [COMMON_FOLDER, SAME_STEM, FOLDERS_BASE]);
  const tops = [...fitting, ...others.filter((path) => namedAfter(path).length > 0)];
  const basesOf = (path: string): string[] =>
    lyingUnder(path).sort((a, b) => a.split('/').length - b.split('/').length);
  const stacks = tops.filter((path) => !hasCommonName(path)).map((path) => [...basesOf(path), path]);
  const bases = new Set(stacks.flatMap((stack) => stack.slice(0, -1)));
  // A plain values.yaml may be all that production is installed with. A file that is called common never is.
  const isCommon = (path: string): boolean => path.split('/').some((segment) => COMMON_NAME.test(segment));
  return [...stacks, ...fitting.filter(hasCommonName).map((path) => [path])].filter(
    (stack) => !(bases.has(stack.at(-1)!) && isCommon(stack.at(-1)!)),
  );
}
