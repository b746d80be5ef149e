import { HOUR_SECONDS, MINUTE_SECONDS, floorTo } from './time.js';
import { runsToCompletion, scalesToZero, type Workload } from './workload.js';

/** Starts on a whole UTC hour and ends on a whole minute. */
export interface TimeWindow {
  startSeconds: number;
  endSeconds: number;
}

/** Value `i` covers the step that starts at `startSeconds + i * stepSeconds`. Only whole steps are kept. */
export const STEP_SIGNALS = [
  'cpuCores', // Total over the pods. A starting container counts for no more than the busiest settled one.
  'podCount', // The pods that `cpuCores` adds up.
  'busyPodCores', // The 95th percentile across settled pods, which under 20 pods is the busiest.
] as const;

/** Value `i` covers the hour that starts at `startSeconds + i * 3600`. The last hour may be partial. */
export const HOURLY_SIGNALS = [
  'skew', // The lastingly busiest pod's CPU over the mean pod's; unknown under two pods.
  'startupCores', // The highest CPU of a container in its first minutes.
  'warmUpCores', // What one new container used beyond its share of the load; 0 for none. Only at one-minute steps.
  'warmUpSeconds', // How long after its start it did so.
  'memoryPeakBytes', // The highest raw working-set sample of any pod.
  'throttledShare', // Throttled CFS periods over all periods; unknown without a CPU limit.
  'restarts', // Unknown also where there were none.
  'oomKills', // Unknown also where there were none.
  'oomLimitBytes', // The memory limit of the containers that were killed.
  'cpuRequestCores', // The request at the time. Read only where the HPA scales on something other than CPU.
] as const;

/** In every series, NaN is unknown. A gap is never zero. */
export type ContainerHistory = Record<(typeof STEP_SIGNALS | typeof HOURLY_SIGNALS)[number], Float32Array>;

/** What a source may be unable to see at all. */
export const OPTIONAL_SIGNALS = [
  'Throttling',
  'Restarts',
  'Replicas',
  'MemorySpikes',
  'OomKills',
  'PastSizes',
  'PodOwners',
] as const;
export type OptionalSignal = (typeof OPTIONAL_SIGNALS)[number];

export interface History extends TimeWindow {
  stepSeconds: number;
  /** The highest desired count of each hour. 0 means scaled to zero, so that hour's missing CPU is no gap. */
  replicas: Float32Array;
  /** By name; may hold containers that the workload no longer has. */
  containers: Map<string, ContainerHistory>;
  missingSignals: OptionalSignal[];
  /**
   * The policy's percentile of the whole workload's response time, at `LATENCY_STEP_SECONDS`. Unknown also where it
   * served nothing. Absent without an objective, or when none was found.
   */
  latencySeconds?: Float32Array;
  /** Why latency that was asked for could not be read. */
  latencyProblem?: string;
}

export const LATENCY_STEP_SECONDS = 300;

/**
 * A time for which a source found nothing. That may be so, or its store may have lacked the time just then, so a cache
 * asks again. Only the source knows what `signal` and `subject` name. Both are stored.
 */
export interface Gap {
  startSeconds: number;
  endSeconds: number;
  signal: string;
  subject: string;
}

export function windowEndingAt(atSeconds: number, lengthSeconds: number): TimeWindow {
  const endSeconds = floorTo(atSeconds, MINUTE_SECONDS);
  return { startSeconds: floorTo(endSeconds - lengthSeconds, HOUR_SECONDS), endSeconds };
}

/** An HPA reacts within a minute and a job may last only a few; a percentile needs no such detail. */
export function stepSecondsFor(workload: Workload): number {
  return workload.autoscalers.length > 0 || runsToCompletion(workload) ? MINUTE_SECONDS : 5 * MINUTE_SECONDS;
}

/** Times without samples are usual in its history. */
export function mayRest(workload: Workload): boolean {
  return runsToCompletion(workload) || scalesToZero(workload);
}

export function stepCount({ startSeconds, endSeconds }: TimeWindow, stepSeconds: number): number {
  return Math.floor((endSeconds - startSeconds) / stepSeconds);
}

export function hourCount({ startSeconds, endSeconds }: TimeWindow): number {
  return Math.ceil((endSeconds - startSeconds) / HOUR_SECONDS);
}

export function unknownSeries(length: number): Float32Array {
  return new Float32Array(length).fill(NaN);
}

export function emptyHistory({ startSeconds, endSeconds }: TimeWindow, stepSeconds: number): History {
  const replicas = unknownSeries(hourCount({ startSeconds, endSeconds }));
  return { startSeconds, endSeconds, stepSeconds, replicas, containers: new Map(), missingSignals: [] };
}

/** The container's series, added as all unknown when the history has none yet. */
export function ensureContainer(history: History, name: string): ContainerHistory {
  let container = history.containers.get(name);
  if (!container) {
    const [steps, hours] = [stepCount(history, history.stepSeconds), hourCount(history)];
    // One allocation takes a fraction of the time of thirteen.
    const all = unknownSeries(STEP_SIGNALS.length * steps + HOURLY_SIGNALS.length * hours);
    let end = 0;
    container = {} as ContainerHistory;
    for (const signal of STEP_SIGNALS) container[signal] = all.subarray(end, (end += steps));
    for (const signal of HOURLY_SIGNALS) container[signal] = all.subarray(end, (end += hours));
    history.containers.set(name, container);
  }
  return container;
}

/** The larger of two values, where a known one beats an unknown one. */
export function maxKnown(a: number, b: number): number {
  return a >= b || Number.isNaN(b) ? a : b;
}

/** Keeps the higher of what the series has there and `value`. */
export function raiseAt(series: Float32Array, index: number, value: number): void {
  series[index] = maxKnown(series[index]!, value);
}

/** Adds to a count, which is unknown until the first. */
export function addAt(series: Float32Array, index: number, count: number): void {
  series[index] = (series[index] || 0) + count;
}
