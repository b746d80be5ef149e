// A change to an object, in a form that every kind of patch can be made from.
import { apiGroupOf, type TargetRef } from '../../model/workload.js';
import { isMapping } from '../../schema/coerce.js';

/** One item of a list. `index` is its place in the live object; `where` identifies it, by slash-separated paths. */
export interface ListItem {
  index: number;
  where: Record<string, string | undefined>;
}

export type Path = (string | ListItem)[];
/** A path in which a list's item may also be a bare index. */
type AnyPath = readonly (string | number | ListItem)[];

export type Edit =
  /** `live` is what the cluster has now, where a manifest that says otherwise cannot be its source. */
  | { op: 'set'; path: Path; value: unknown; live?: string | number }
  | { op: 'append'; path: Path; value: unknown }
  | { op: 'remove'; path: Path };

export interface ObjectEdits {
  object: TargetRef;
  edits: Edit[];
}

export type JsonMap = Record<string, unknown>;

/** The workload is left out whole, and this says why. */
export class Refusal extends Error {}

export function set(path: Path, value: unknown, live?: string | number): Edit {
  return { op: 'set', path, value, live };
}

/** Only built-in kinds merge lists by name; for any other, a merge would replace all containers with one. */
export function mergesStrategically(object: Pick<TargetRef, 'apiVersion'>): boolean {
  return ['', 'apps', 'batch', 'autoscaling'].includes(apiGroupOf(object));
}

export function entersList({ path }: Edit): boolean {
  return path.some((segment) => typeof segment !== 'string');
}

/** A merge patch of `set` edits. It is a strategic one where they enter a list, whose items must have names. */
export function mergePatchOf(edits: Edit[], onTopOf: JsonMap = {}): JsonMap {
  let patch: unknown = onTopOf;
  for (const edit of edits) patch = withValueAt(patch, edit.path, edit.op === 'remove' ? null : edit.value);
  return isMapping(patch) ? patch : {};
}

/** A copy with the value at the path, and whatever is missing on the way. A ListItem is found by its name, or else added. */
export function withValueAt(root: unknown, [segment, ...rest]: AnyPath, value: unknown): unknown {
  if (segment === undefined) return value;
  if (typeof segment === 'string')
    return { ...(isMapping(root) && root), [segment]: withValueAt(valueAt(root, [segment]), rest, value) };
  const items: unknown[] = Array.isArray(root) ? root : [];
  if (typeof segment === 'number')
    return Object.assign([...items], { [segment]: withValueAt(items[segment], rest, value) });
  const index = items.findIndex((item) => valueAt(item, ['name']) === segment.where.name);
  return items.toSpliced(index < 0 ? items.length : index, 1, withValueAt(items[index] ?? segment.where, rest, value));
}

/** The indexes of the items that `item` could mean. With nothing to know it by, it is its place. */
export function indexesOf(list: unknown, { index, where }: ListItem): number[] {
  if (!Array.isArray(list)) return [];
  const conditions = Object.entries(where);
  if (conditions.length === 0) return index < list.length ? [index] : [];
  const matches = (item: unknown): boolean =>
    conditions.every(([key, value]) => valueAt(item, key.split('/')) === value);
  return list.flatMap((item, at) => (matches(item) ? at : []));
}

export function mapsIn(list: unknown): JsonMap[] {
  return Array.isArray(list) ? list.filter(isMapping) : [];
}

export function valueAt(root: unknown, path: AnyPath): unknown {
  return path.reduce((value: unknown, segment): unknown => {
    if (typeof segment === 'string')
      return isMapping(value) && Object.hasOwn(value, segment) ? value[segment] : undefined;
    const index = typeof segment === 'number' ? segment : indexesOf(value, segment)[0];
    return Array.isArray(value) && index !== undefined ? value[index] : undefined;
  }, root);
}

/** Kustomize moves the items that a merge names to the front of their list, and the order of containers matters. */
export function mergeKeepsOrder(edits: Edit[]): boolean {
  const items = edits.flatMap(({ path }) =>
    path.flatMap((segment, depth) =>
      typeof segment === 'string' ? [] : { list: path[depth - 1], index: segment.index },
    ),
  );
  return items.every(({ list, index }, at) => {
    const earlier = items.slice(0, at).filter((item) => item.list === list);
    return index === 0 || earlier.some((item) => item.index === index - 1);
  });
}

/** RFC 6901. */
export function pointerOf(path: AnyPath): string {
  return path
    .map((segment) => String(typeof segment === 'object' ? segment.index : segment))
    .map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`)
    .join('');
}

/** JSON patch operations that fail unless each list item on the path is still the one that was meant. */
export function itemTestsOf(path: Path): JsonMap[] {
  return path.flatMap((segment, depth) => {
    if (typeof segment === 'string') return [];
    const item = pointerOf(path.slice(0, depth + 1));
    // Null stands for an absent field.
    return Object.entries(segment.where).map(([key, value = null]) => ({ op: 'test', path: `${item}/${key}`, value }));
  });
}

/** RFC 6902, with all tests first: indexes are those of the list before the patch. */
export function jsonPatchOf(edits: Edit[]): JsonMap[] {
  const tests = new Map(edits.flatMap(({ path }) => itemTestsOf(path)).map((test) => [test.path, test]));
  const changes = edits.map((edit) => {
    const path = pointerOf(edit.path);
    if (edit.op === 'remove') return { op: 'remove', path };
    return { op: 'add', path: edit.op === 'append' ? `${path}/-` : path, value: edit.value };
  });
  return [...tests.values(), ...changes];
}
