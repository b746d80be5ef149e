/** The fields of a `Load` that any value made from it may depend on. */
type Basis = { containers: object } & Record<
  'startSeconds' | 'stepSeconds' | 'startupSeconds' | 'warmUpSeconds' | 'metricsWindowSeconds' | 'skew',
  number
>;

/** By a load's containers, which hold its series and never change. */
const byLoad = new WeakMap<object, Map<string, unknown>>();

/**
 * Makes a value once for a load. One advice replays about ten plans, most of which share their series, and some their
 * whole result. `key` must name the kind of value, and all else that it depends on. Nobody may change the value.
 */
export function remembered<Value>(load: Basis, key: unknown[], make: () => Value): Value {
  const { containers, startSeconds, stepSeconds, startupSeconds, warmUpSeconds, metricsWindowSeconds, skew } = load;
  const known = byLoad.get(containers) ?? new Map<string, unknown>();
  const text = JSON.stringify([
    key,
    startSeconds,
    stepSeconds,
    startupSeconds,
    warmUpSeconds,
    metricsWindowSeconds,
    skew,
  ]);
  if (!known.has(text)) byLoad.set(containers, known.set(text, make()));
  return known.get(text) as Value;
}
