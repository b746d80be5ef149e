// Compares the pods that the history measured with the pods that ran. A node that is not scraped leaves no gap to see.
import { maxKnown, type ContainerHistory, type History } from '../../model/history.js';
import { HOUR_SECONDS, MINUTE_SECONDS } from '../../model/time.js';
import { runsToCompletion, type Pod, type Workload } from '../../model/workload.js';
import { median, sum } from '../statistics.js';

/** A pod's first rates come this long after its start, and a short peak may lie in the hour beside. */
const EDGE_SECONDS = 15 * MINUTE_SECONDS;
const SLOTS_PER_HOUR = HOUR_SECONDS / EDGE_SECONDS;
/** Where pods are alike, this share may be missing. Each pod of a StatefulSet has a part of its own, so none may be. */
const TOLERATED_SHARE = 0.05;
/** Pods count as missing when they were in this share of all hours, or of the last day's. */
const SHORT_SHARE = { all: 0.25, lastDay: 0.5 };

export interface MissingPods {
  /** The usual counts in the hours that lack some. */
  ran: number;
  measured: number;
  /** Of all the time that pods ran. */
  measuredShare: number;
}

type Hour = Pick<MissingPods, 'ran' | 'measured'>;

/** The start of the pod's longest-running container. It is undefined where none runs. */
function runningSince({ containers = [] }: Pod): number | undefined {
  const starts = containers.flatMap(({ runningSinceSeconds }) => runningSinceSeconds ?? []);
  return starts.length > 0 ? Math.min(...starts) : undefined;
}

/** Raises each slot to the highest of its steps' counts. */
function raiseBySlot(slots: Float32Array, pods: Float32Array, stepsPerSlot: number): void {
  for (let step = 0; step < pods.length; step++) {
    const slot = (step / stepsPerSlot) | 0;
    if (pods[step]! > slots[slot]!) slots[slot] = pods[step]!;
  }
}

/** For each hour with pods: the most that were measured in it or at its edges, and those that ran. */
function countsByHour(history: History, slots: Float32Array, starts: number[], notRunning: number): Hour[] {
  const hours: Hour[] = [];
  for (let hour = 0; hour < history.replicas.length; hour++) {
    const first = hour * SLOTS_PER_HOUR;
    let inHour = 0;
    for (let slot = first; slot < first + SLOTS_PER_HOUR; slot++) inHour = Math.max(inHour, slots[slot]!);
    if (inHour === 0) continue;
    let live = 0;
    for (const seconds of starts) if (seconds + EDGE_SECONDS <= history.startSeconds + hour * HOUR_SECONDS) live++;
    const measured = Math.max(inHour, slots[Math.max(0, first - 1)]!, slots[first + SLOTS_PER_HOUR]!);
    hours.push({ measured, ran: maxKnown(live, history.replicas[hour]! - notRunning) });
  }
  return hours;
}

/** The hours that lack pods, or undefined where those are too few to matter. */
function shortHours(hours: Hour[], { kind }: Workload): Hour[] | undefined {
  const leastShare = kind === 'StatefulSet' ? 1 : 1 - TOLERATED_SHARE;
  const isShort = ({ measured, ran }: Hour): boolean => measured < leastShare * ran;
  const short = hours.filter(isShort);
  const matters =
    short.length > SHORT_SHARE.all * hours.length || hours.slice(-24).filter(isShort).length > SHORT_SHARE.lastDay * 24;
  return matters ? short : undefined;
}

function usualCounts(hours: Hour[]): Hour {
  return {
    ran: Math.round(median(hours.map(({ ran }) => ran))),
    measured: Math.round(median(hours.map(({ measured }) => measured))),
  };
}

/** Absent where the history has them all. A job's pods are too short-lived to count. */
export function missingPodsOf(workload: Workload, history: History): MissingPods | undefined {
  if (runsToCompletion(workload)) return undefined;
  const counts = workload.containers.flatMap(({ name }) => history.containers.get(name)?.podCount ?? []);
  const starts = workload.pods.flatMap((pod) => runningSince(pod) ?? []);
  // Pods that are wanted and do not run now, as when no node has room, may not have run then either.
  const notRunning = Math.max(
    0,
    workload.replicas - workload.pods.filter((pod) => !pod.containers || runningSince(pod)).length,
  );
  const slots = new Float32Array(history.replicas.length * SLOTS_PER_HOUR + 1);
  for (const pods of counts) raiseBySlot(slots, pods, EDGE_SECONDS / history.stepSeconds);
  const hours = countsByHour(history, slots, starts, notRunning);
  const short = shortHours(hours, workload);
  if (!short) return undefined;
  return {
    ...usualCounts(short),
    measuredShare: sum(hours.map(({ measured, ran }) => Math.min(measured, ran))) / sum(hours.map(({ ran }) => ran)),
  };
}

/**
 * A store at its limit of series drops them one by one, so a pod may have its CPU on record and not its memory. Each pod
 * that used CPU in the middle of an hour must have memory in that hour. The result is the usual counts in the hours that
 * lack some, and is undefined where those hours are too few to matter.
 */
export function podsWithoutMemory(
  workload: Workload,
  { podCount, memoryPodCount }: ContainerHistory,
  stepSeconds: number,
): Hour | undefined {
  if (runsToCompletion(workload)) return undefined;
  const hours: Hour[] = [];
  memoryPodCount.forEach((measured, hour) => {
    const ran = podCount[((hour + 0.5) * HOUR_SECONDS) / stepSeconds] ?? NaN;
    if (measured > 0 && ran > 0) hours.push({ measured, ran });
  });
  const short = shortHours(hours, workload);
  return short && usualCounts(short);
}
