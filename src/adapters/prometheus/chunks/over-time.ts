// PromQL's range functions, over decoded samples. A range includes both its ends, as in Prometheus 2.
import type { TimeWindow } from '../../../model/history.js';
import type { Stretch } from '../../../model/stretch.js';
import { HOUR_SECONDS, floorTo } from '../../../model/time.js';
import type { Grid, Series } from '../answer.js';
import { TWO_SCRAPES_SECONDS, nearestUsual, rateWindow } from '../rate-window.js';
import type { FittedRate, Rollup } from '../rollup.js';
import type { Samples } from './xor.js';

/** Of the samples from `first` up to `end`, which are at least one, and lie in the range. NaN for no value. */
type RangeFunction = (samples: Samples, first: number, end: number, fromMs: number, toMs: number) => number;

/** Enough for a median that no missed scrape moves. */
const spacingsMs = new Float64Array(15);

const highest: RangeFunction = ({ values }, first, end) => {
  let most = -Infinity;
  for (let index = first; index < end; index++) if (values[index]! > most) most = values[index]!;
  return most;
};

const lowest: RangeFunction = ({ values }, first, end) => {
  let least = Infinity;
  for (let index = first; index < end; index++) if (values[index]! < least) least = values[index]!;
  return least;
};

/** Drawn out to an end of the range that is within about one scrape, else by half a scrape, and never below zero. */
const increase: RangeFunction = ({ timesMs, values }, first, end, fromMs, toMs) => {
  const last = end - 1;
  if (last === first) return NaN;
  let rise = values[last]! - values[first]!;
  for (let index = first; index < last; index++) if (values[index + 1]! < values[index]!) rise += values[index]!;
  const seenMs = timesMs[last]! - timesMs[first]!;
  const scrapeMs = seenMs / (last - first);
  const sinceZeroMs = rise > 0 && values[first]! >= 0 ? seenMs * (values[first]! / rise) : Infinity;
  const beforeMs = Math.min(timesMs[first]! - fromMs, sinceZeroMs);
  const afterMs = toMs - timesMs[last]!;
  const unseenMs =
    (beforeMs < 1.1 * scrapeMs ? beforeMs : scrapeMs / 2) + (afterMs < 1.1 * scrapeMs ? afterMs : scrapeMs / 2);
  return (rise * (seenMs + unseenMs)) / seenMs;
};

const rate: RangeFunction = (samples, first, end, fromMs, toMs) =>
  (1000 * increase(samples, first, end, fromMs, toMs)) / (toMs - fromMs);

const rateOfLastTwo: RangeFunction = ({ timesMs, values }, first, end) => {
  if (end - first < 2) return NaN;
  const last = values[end - 1]!;
  const rise = last < values[end - 2]! ? last : last - values[end - 2]!;
  return (1000 * rise) / (timesMs[end - 1]! - timesMs[end - 2]!);
};

const FUNCTIONS: Record<Rollup['take'], RangeFunction> = {
  count: (_samples, first, end) => end - first,
  highest,
  highestAboveZero: (...range) => Math.max(0, highest(...range)) || NaN,
  lowest,
  increase,
};

/** How many samples are no later than this. */
function countUpTo(timesMs: Float64Array, timeMs: number): number {
  let low = 0;
  let high = timesMs.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (timesMs[middle]! <= timeMs) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Fills `into`, whose first value is for the grid's first time. */
function evaluate(
  samples: Samples,
  take: RangeFunction,
  rangeSeconds: number,
  grid: Grid,
  into: Float32Array,
  untilSeconds = Infinity,
): void {
  const { timesMs } = samples;
  let first = Math.max(0, countUpTo(timesMs, 1000 * (grid.firstSeconds - rangeSeconds)) - 1);
  let end = first;
  for (let step = 0; step < grid.count; step++) {
    const seconds = grid.firstSeconds + step * grid.stepSeconds;
    const fromMs = 1000 * (seconds - rangeSeconds);
    const toMs = 1000 * Math.min(seconds, untilSeconds);
    while (end < timesMs.length && timesMs[end]! <= toMs) end++;
    while (first < end && timesMs[first]! < fromMs) first++;
    const value = first < end ? take(samples, first, end, fromMs, toMs) : NaN;
    into[step] = Number.isFinite(value) ? value : NaN;
  }
}

/** The median spacing of the samples that lead up to the last one between these times. 0 where there is none. */
function lastScrapeSeconds({ timesMs }: Samples, fromSeconds: number, toSeconds: number): number {
  const last = countUpTo(timesMs, 1000 * toSeconds) - 1;
  if (last < 1 || timesMs[last]! < 1000 * fromSeconds) return 0;
  const earliestMs = timesMs[last]! - 1000 * TWO_SCRAPES_SECONDS;
  let count = 0;
  for (; count < spacingsMs.length && count < last && timesMs[last - count - 1]! >= earliestMs; count++) {
    const spacingMs = timesMs[last - count]! - timesMs[last - count - 1]!;
    let place = count;
    for (; place > 0 && spacingsMs[place - 1]! > spacingMs; place--) spacingsMs[place] = spacingsMs[place - 1]!;
    spacingsMs[place] = spacingMs;
  }
  return count > 0 ? nearestUsual(spacingsMs[count >> 1]! / 1000) : 0;
}

const hourOfStepTo = (seconds: number, { stepSeconds }: Grid): number => floorTo(seconds - stepSeconds, HOUR_SECONDS);

/** Each hour goes by the slower of the scrapes at its two ends, so no value depends on where a read starts. */
function fitRates(samples: Samples, { untilSeconds }: FittedRate, grid: Grid, into: Float32Array): number | undefined {
  const { firstSeconds, stepSeconds } = grid;
  let hourSeconds = hourOfStepTo(firstSeconds, grid);
  let latest: number | undefined;
  // Hours with the same scrapes are evaluated together.
  let alike = { fromStep: 0, scrapeSeconds: 0 };
  for (let step = 0; step < grid.count; hourSeconds += HOUR_SECONDS) {
    const scrapeSeconds = Math.max(
      lastScrapeSeconds(samples, hourSeconds - TWO_SCRAPES_SECONDS, hourSeconds),
      lastScrapeSeconds(samples, hourSeconds, Math.min(untilSeconds, hourSeconds + HOUR_SECONDS)),
    );
    if (scrapeSeconds !== alike.scrapeSeconds) {
      ratesAt(samples, alike.scrapeSeconds, grid, into, alike.fromStep, step);
      alike = { fromStep: step, scrapeSeconds };
    }
    latest = scrapeSeconds || latest;
    step = Math.floor((hourSeconds + HOUR_SECONDS - firstSeconds) / stepSeconds) + 1;
  }
  ratesAt(samples, alike.scrapeSeconds, grid, into, alike.fromStep, grid.count);
  return latest;
}

function ratesAt(
  samples: Samples,
  scrapeSeconds: number,
  grid: Grid,
  into: Float32Array,
  from: number,
  to: number,
): void {
  if (scrapeSeconds === 0) return;
  const { firstSeconds, stepSeconds } = grid;
  const { rangeSeconds, usesLastTwo } = rateWindow(scrapeSeconds, stepSeconds);
  const part = { firstSeconds: firstSeconds + from * stepSeconds, stepSeconds, count: to - from };
  evaluate(samples, usesLastTwo ? rateOfLastTwo : rate, rangeSeconds, part, into.subarray(from));
}

/** The time whose samples decide the values on this grid. */
export function timeNeededFor(rollup: Rollup | FittedRate, grid: Grid): TimeWindow {
  const { firstSeconds, stepSeconds, count } = grid;
  const lastSeconds = firstSeconds + (count - 1) * stepSeconds;
  if (rollup.take !== 'fittedRate')
    return {
      startSeconds: firstSeconds - stepSeconds,
      endSeconds: Math.min(rollup.untilSeconds ?? Infinity, lastSeconds),
    };
  return {
    startSeconds: hourOfStepTo(firstSeconds, grid) - 2 * TWO_SCRAPES_SECONDS,
    endSeconds: Math.min(rollup.untilSeconds, hourOfStepTo(lastSeconds, grid) + HOUR_SECONDS),
  };
}

function trimmed({ offset, values }: Stretch): Stretch | undefined {
  let first = 0;
  let end = values.length;
  while (first < end && Number.isNaN(values[first])) first++;
  while (first < end && Number.isNaN(values[end - 1])) end--;
  return first < end ? { offset: offset + first, values: values.slice(first, end) } : undefined;
}

let untrimmed = new Float32Array();

/** Undefined where it has no value at all. */
export function rollUp(samples: Samples, rollup: Rollup | FittedRate, grid: Grid): Omit<Series, 'labels'> | undefined {
  const { timesMs } = samples;
  const { firstSeconds, stepSeconds } = grid;
  if (timesMs.length === 0) return undefined;
  const reachSeconds = Math.max(stepSeconds, TWO_SCRAPES_SECONDS);
  const stepsBefore = (seconds: number): number => Math.ceil((seconds - firstSeconds) / stepSeconds);
  const offset = Math.max(0, stepsBefore(timesMs[0]! / 1000));
  const count = Math.min(grid.count, stepsBefore(timesMs.at(-1)! / 1000 + reachSeconds) + 1) - offset;
  if (!(count > 0)) return undefined;

  const alive = { firstSeconds: firstSeconds + offset * stepSeconds, stepSeconds, count };
  if (untrimmed.length < count) untrimmed = new Float32Array(count);
  const values = untrimmed.subarray(0, count).fill(NaN);
  if (rollup.take !== 'fittedRate') {
    evaluate(samples, FUNCTIONS[rollup.take], stepSeconds, alive, values, rollup.untilSeconds);
    return trimmed({ offset, values });
  }
  const scrapeSeconds = fitRates(samples, rollup, alive, values);
  const stretch = trimmed({ offset, values });
  return stretch && { offset: stretch.offset, values: stretch.values, scrapeSeconds };
}
