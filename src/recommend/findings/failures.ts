// What can mean that a workload is failing now.
import type { HpaSpec } from '../../model/hpa.js';
import { counted, percent } from '../../model/text.js';
import { DAY_SECONDS, HOUR_SECONDS, toRfc3339 } from '../../model/time.js';
import { runsToCompletion } from '../../model/workload.js';
import { inactivityOf } from '../evidence/past-bounds.js';
import { cpuMetricsOf } from '../replay/metrics.js';
import { isDoubtfulKill } from '../requests/oom.js';
import type { SizedContainer } from '../requests/sized-container.js';
import { mean, sum } from '../statistics.js';
import { bytes, cores } from '../wording.js';
import { inEachContainer, inHpa, type FindingContext, type FindingKind } from './kind.js';

const CRITICAL_THROTTLED_SHARE = 0.25;
const PINNED_AT_MAX_SHARE = 0.02;

export function lastDay(hourly: Float32Array | undefined): ArrayLike<number> {
  return hourly?.subarray(-24) ?? [];
}

/** 1 for each step at maxReplicas. The hourly count is a highest, so one touch would pass for an hour. */
function stepsAtMax({ maxReplicas }: HpaSpec, { history, containers }: FindingContext): Float32Array {
  const pods = containers.find(({ series }) => series)?.series?.podCount ?? new Float32Array();
  const stepsPerHour = HOUR_SECONDS / history.stepSeconds;
  const atMax = new Float32Array(pods.length);
  for (let step = 0; step < pods.length; step++) {
    const isAtMax = pods[step]! >= maxReplicas && !(history.replicas[Math.floor(step / stepsPerHour)]! < maxReplicas);
    atMax[step] = Number.isNaN(pods[step]) ? NaN : Number(isAtMax);
  }
  return atMax;
}

export const FAILURES = {
  OomKilled: {
    severity: 'Warning',
    meaning: 'A container was OOM-killed, or a process in it was.',
    worseWhen: 'for a kill in the last day, unless the limit has risen since',
    find: inEachContainer((container, { workload, history }) => {
      const { name, limits, oomKills, memoryPeakBytes, series } = container;
      if (!oomKills) return undefined;
      const { count, lastAtSeconds, limitBytes } = oomKills;
      const wasRaised = (limits.memoryBytes ?? Infinity) > limitBytes;
      const doubt = isDoubtfulKill(container)
        ? `; it used at most ${bytes(memoryPeakBytes)} of its ${bytes(limitBytes)}, so the node may have run out`
        : '';
      const isSurvived =
        !runsToCompletion(workload) && sum(series?.oomKills ?? []) === count && sum(series?.restarts ?? []) === 0;
      return {
        message: `${isSurvived ? `A process in ${name}` : name} was OOM-killed ${count === 1 ? 'once' : `${count} times`}, last on ${toRfc3339(lastAtSeconds).slice(0, 10)}${wasRaised ? ', under a lower limit than it has now' : ''}${doubt}.`,
        isWorse: lastAtSeconds > history.endSeconds - DAY_SECONDS && !wasRaised,
      };
    }),
  },
  HpaCannotScale: {
    severity: 'Warning',
    meaning:
      'A CPU metric lacks a request or a container, or the controller has reported `ScalingActive=False` for an hour.',
    worseWhen: 'when the HPA does not scale at all',
    find: inHpa(({ metrics }, context) => {
      const [{ failing }, inactive] = [cpuMetricsOf(context.live), inactivityOf(context)];
      if (inactive && failing.length === 0) {
        const since = toRfc3339(inactive.sinceSeconds).slice(0, 10);
        return {
          message: `The HPA has reported ${inactive.reason || 'ScalingActive=False'} since ${since}, so it does not scale; "kubectl describe hpa" says why.`,
          isWorse: true,
        };
      }
      const isWorse = failing.length === metrics.length;
      const message = `The HPA cannot compute a CPU metric, because a container has no CPU request or does not exist, so it ${isWorse ? 'does not scale' : 'never scales in'}.`;
      return failing.length > 0 && { message, isWorse };
    }),
  },
  Throttled: {
    severity: 'Warning',
    meaning: 'A container is throttled at its CPU limit, so its history understates its demand.',
    worseWhen: 'when a quarter of its CPU periods were throttled in the last day',
    find: inEachContainer(
      ({ name, limits, throttled, series }) =>
        throttled &&
        limits.cpuCores !== undefined && {
          message: `${name} was throttled in ${percent(mean(series?.throttledShare ?? []))} of its CPU periods, so its demand is understated; raise or remove its limit of ${cores(limits.cpuCores)}.`,
          isWorse: mean(lastDay(series?.throttledShare)) >= CRITICAL_THROTTLED_SHARE,
        },
    ),
  },
  PinnedAtMax: {
    severity: 'Warning',
    meaning: 'The HPA is at maxReplicas 2% of the time or more.',
    worseWhen: 'after an hour of overload in the last day',
    find: inHpa((spec, context) => {
      const atMax = stepsAtMax(spec, context);
      if (!(mean(atMax) >= PINNED_AT_MAX_SHARE)) return undefined;
      const stepsPerHour = HOUR_SECONDS / context.stepSeconds;
      const wasOverloaded = ({ requests: { cpuCores = Infinity }, series }: SizedContainer): boolean =>
        (series?.busyPodCores.subarray(-24 * stepsPerHour).filter((used) => used > cpuCores).length ?? 0) >=
        stepsPerHour;
      return {
        message: `The HPA was at its maximum of ${counted(spec.maxReplicas, 'pod')} ${percent(mean(atMax))} of the time, with no room to add more.`,
        isWorse: sum(atMax.subarray(-24 * stepsPerHour)) >= stepsPerHour && context.containers.some(wasOverloaded),
      };
    }),
  },
} satisfies Record<string, FindingKind>;
