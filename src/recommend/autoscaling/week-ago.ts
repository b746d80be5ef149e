// What each hour of the week needed a week ago, which the floor is a share of.
import { maxKnown, type History } from '../../model/history.js';
import { HOURS_PER_WEEK, HOUR_SECONDS } from '../../model/time.js';
import { SLOT_SECONDS, isWeekend, wallHours, type WallHour } from '../evidence/calendar.js';
import type { Evidence } from '../evidence/examine.js';
import { clamp, countKnown, maximum, median, sum } from '../statistics.js';

/** An hour under this share of what is usual for it is taken for an outage. */
const OUTAGE_SHARE = 0.5;
/** One over this many times what any other day had at that time is a surge. */
const SURGE_RATIO = 2;

/** The median of each wall-clock hour; unknown where over half of it is. */
export function hourlyMedians(hours: readonly WallHour[], byStep: Float32Array, stepSeconds: number): number[] {
  const stepsPerSlot = SLOT_SECONDS / stepSeconds;
  return hours.map(({ fromSlot, toSlot }) => {
    const steps = byStep.subarray(fromSlot * stepsPerSlot, toSlot * stepsPerSlot);
    return countKnown(steps) * stepSeconds * 2 >= HOUR_SECONDS ? median(steps) : NaN;
  });
}

/** Spreads values for UTC hours over wall-clock hours, which in some zones straddle two. */
function onWallHours(hours: readonly WallHour[], byUtcHour: Float32Array): number[] {
  const slotsPerHour = HOUR_SECONDS / SLOT_SECONDS;
  return hours.map(({ fromSlot, toSlot }) =>
    maximum(byUtcHour.subarray(Math.floor(fromSlot / slotsPerHour), Math.ceil(toSlot / slotsPerHour))),
  );
}

/** For each hour of the week, its values from the latest back. */
function byHourOfWeek(hours: readonly WallHour[], values: number[]): number[][] {
  const weeks = Array.from({ length: HOURS_PER_WEEK }, (): number[] => []);
  hours.forEach(({ hourOfWeek }, index) => weeks[hourOfWeek]!.unshift(values[index]!));
  return weeks;
}

export interface Surge {
  /** Its index among the hours. */
  index: number;
  /** Whether an earlier week shows that it does not come every week. */
  isOneOff: boolean;
}

/** Hours of the last week that no other day comes near, within an hour either way. One that still lasts may be a new level. */
export function surges(hours: readonly WallHour[], values: number[]): Surge[] {
  const nearby = values.map((value, at) => maxKnown(value, maxKnown(values[at - 1] ?? NaN, values[at + 1] ?? NaN)));
  const isRaised = (index: number): boolean => {
    let highest = NaN;
    for (let other = index % 24; other < values.length; other += 24) {
      if (other !== index) highest = maxKnown(highest, nearby[other]!);
    }
    return values[index]! > SURGE_RATIO * highest;
  };
  const last = values.findLastIndex((value) => value >= 0);
  const end = isRaised(last) ? last - 23 : hours.length;
  return hours.flatMap((_, index) =>
    index >= hours.length - HOURS_PER_WEEK && index < end && isRaised(index)
      ? { index, isOneOff: values[index - HOURS_PER_WEEK]! >= 0 }
      : [],
  );
}

function usualOnOtherDays(weeks: number[][], hourOfWeek: number, onlyAlike: boolean): number {
  const values: number[] = [];
  for (let hour = hourOfWeek % 24; hour < HOURS_PER_WEEK; hour += 24)
    if (hour !== hourOfWeek && (!onlyAlike || isWeekend(hour) === isWeekend(hourOfWeek))) values.push(...weeks[hour]!);
  return median(values);
}

/** By hour of the week. Where that was an outage, a one-off surge or a gap, an earlier week stands in, or else the other days. */
export function weekAgoNeed(hours: readonly WallHour[], values: number[]): number[] {
  const oneOffs = new Set(surges(hours, values).flatMap(({ index, isOneOff }) => (isOneOff ? index : [])));
  const weeks = byHourOfWeek(
    hours,
    values.map((value, index) => (oneOffs.has(index) ? NaN : value)),
  );
  return weeks.map(([latest = NaN, ...earlier], hourOfWeek) => {
    const anyDay = usualOnOtherDays(weeks, hourOfWeek, false);
    // A quiet weekend is no outage.
    const alikeDay = usualOnOtherDays(weeks, hourOfWeek, true);
    const usual = alikeDay < anyDay ? alikeDay : anyDay;
    const earlierWeeks = median(earlier);
    if (latest >= OUTAGE_SHARE * (earlierWeeks < usual ? earlierWeeks : usual || 0)) return latest;
    return (Number.isNaN(earlierWeeks) ? usual : earlierWeeks) || 0;
  });
}

/** The highest count of each hour in the last week, as evidence beside the floor; -1 where unknown. */
export function weekAgoReplicas(hours: readonly WallHour[], history: History): number[] {
  return byHourOfWeek(hours, onWallHours(hours, history.replicas)).map(([latest = NaN]) =>
    latest >= 0 ? Math.round(latest) : -1,
  );
}

/**
 * Each UTC hour's replica count, in pods of the latest size. Pods that had twice the request count double only if
 * they also did twice the work: under a metric such as queue length, the request does not change the count.
 */
function countsAtLatestSize({ history, containers }: Evidence): Float32Array {
  const allSeries = containers.flatMap(({ series }) => series ?? []);
  const stepsPerHour = HOUR_SECONDS / history.stepSeconds;
  const inHour = (steps: Float32Array, hour: number): Float32Array =>
    steps.subarray(hour * stepsPerHour, (hour + 1) * stepsPerHour);
  const sizes = history.replicas.map((_, hour) => sum(allSeries.map(({ cpuRequestCores }) => cpuRequestCores[hour]!)));
  const latest = sizes.findLast((size) => size > 0);
  const work = sizes.map(
    (_, hour) =>
      sum(allSeries.map(({ cpuCores, podCount }) => sum(inHour(cpuCores, hour)) / sum(inHour(podCount, hour)))) || NaN,
  );
  const workAt = new Map(
    [...new Set(sizes)].map((size) => [size, median(work.filter((_, hour) => sizes[hour] === size))]),
  );
  return history.replicas.map((desired, hour) => {
    const count = desired >= 0 ? desired : maximum(allSeries.map(({ podCount }) => median(inHour(podCount, hour))));
    const size = sizes[hour]!;
    if (!latest || !size || size === latest) return count;
    const workRatio = workAt.get(size)! / workAt.get(latest)! || 1;
    return count * clamp(workRatio, Math.min(1, size / latest), Math.max(1, size / latest));
  });
}

/** By hour of the week, for an HPA whose count CPU does not explain. */
export function countedNeeds(evidence: Evidence): number[] {
  const hours = wallHours(evidence.history, evidence.policy.timeZone);
  return weekAgoNeed(hours, onWallHours(hours, countsAtLatestSize(evidence)));
}

/** At least `factor` times each need. */
export function floorOf(needs: number[], factor: number): number[] {
  return needs.map((need) => Math.max(0, Math.ceil(factor * need - 1e-6)));
}
