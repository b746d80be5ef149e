// The signals that need one value an hour: memory, throttling, past requests and replica counts.
import { groupBy } from '../../model/group-by.js';
import { addAt, hourCount, raiseAt, type ContainerHistory, type TimeWindow } from '../../model/history.js';
import { forEachKnown, valueAt } from '../../model/stretch.js';
import { HOUR_SECONDS } from '../../model/time.js';
import { hasCpuLimit, scalesOnMoreThanCpu } from '../../model/workload.js';
import type { Fetcher, Query } from './fetcher.js';
import { noteGaps, type Sighting } from './gaps.js';
import { METRICS, type Metric } from './metric-names.js';
import { hasNativeSidecar, replicaSeriesOf } from './optional-metrics.js';
import { asSubject } from './owners.js';
import { byContainerOfPod, everyHourByPod, hourlyByPod, type PodSeries } from './pod-series.js';
import type { Reading, WorkloadObject } from './reading.js';

function keepHighest(all: PodSeries[], signal: 'memoryPeakBytes' | 'cpuRequestCores'): void {
  for (const series of all) forEachKnown(series, (hour, value) => raiseAt(series.into[signal], hour, value));
}

export function withNativeSidecars(pods: WorkloadObject[]): WorkloadObject[] {
  return pods.filter((pod) => hasNativeSidecar(pod.reading.workload));
}

/** `max_over_time` sees every raw sample, where a subquery would miss a spike of one scrape. */
export async function readMemory(fetcher: Fetcher, pods: WorkloadObject[], window: TimeWindow): Promise<void> {
  const all = await everyHourByPod(fetcher, { metric: METRICS.memory, pods, take: 'highest' }, window);
  keepHighest(all, 'memoryPeakBytes');
  for (const series of all) forEachKnown(series, (hour) => addAt(series.into.memoryPodCount, hour, 1));
}

export async function readThrottling(fetcher: Fetcher, allPods: WorkloadObject[], window: TimeWindow): Promise<void> {
  const pods = allPods.filter((pod) => hasCpuLimit(pod.reading.workload));
  const read = (metric: Metric): Promise<PodSeries[]> =>
    everyHourByPod(fetcher, { metric, pods, take: 'increase' }, window);
  const [periods, throttled] = await Promise.all([read(METRICS.periods), read(METRICS.throttledPeriods)]);

  const throttledOf = byContainerOfPod(throttled);
  const sums = new Map<ContainerHistory, { all: Float64Array; throttled: Float64Array }>();
  for (const series of periods) {
    const sum = sums.get(series.into) ?? {
      all: new Float64Array(hourCount(window)),
      throttled: new Float64Array(hourCount(window)),
    };
    sums.set(series.into, sum);
    const partner = throttledOf(series);
    forEachKnown(series, (hour, count) => {
      if (Number.isNaN(valueAt(partner, hour))) return;
      sum.all[hour]! += count;
      sum.throttled[hour]! += valueAt(partner, hour);
    });
  }
  for (const [into, sum] of sums)
    into.throttledShare.set(sum.all.map((count, hour) => (count > 0 ? sum.throttled[hour]! / count : NaN)));
}

export async function readPastRequests(fetcher: Fetcher, allPods: WorkloadObject[], window: TimeWindow): Promise<void> {
  const pods = allPods.filter((pod) => scalesOnMoreThanCpu(pod.reading.workload));
  const query = { matchers: ['resource="cpu"'], take: 'highest' as const };
  const found = await Promise.all([
    hourlyByPod(fetcher, { ...query, metric: METRICS.requests, pods }, window),
    hourlyByPod(fetcher, { ...query, metric: METRICS.initRequests, pods: withNativeSidecars(pods) }, window),
  ]);
  keepHighest(found.flat(), 'cpuRequestCores');
}

/** From an hour earlier, since a gap there may reach into the first hour and hide pods and restarts. */
export async function readReplicas(fetcher: Fetcher, readings: Reading[], read: TimeWindow): Promise<void> {
  const window = { ...read, startSeconds: read.startSeconds - HOUR_SECONDS };
  const sources = readings.flatMap((reading) => {
    const source = replicaSeriesOf(reading.workload);
    return source ? [{ ...asSubject(reading, window, source.name), ...source }] : [];
  });
  await Promise.all(
    [...groupBy(sources, ({ metric }) => metric)].map(async ([metric, subjects]) => {
      const nameLabel = subjects[0]!.kind.toLowerCase();
      const byName = new Map(subjects.map((subject) => [`${subject.namespace}/${subject.name}`, subject]));
      const query: Query = { metric, nameLabel, subjects, ask: { take: 'highest' } };
      const found: Sighting[] = [];
      for (const series of await fetcher.byBucket(query, window, HOUR_SECONDS)) {
        const subject = byName.get(
          `${series.labels[fetcher.dialect.stateLabels.namespace]}/${series.labels[nameLabel]}`,
        );
        if (!subject) continue;
        found.push({ ...series, subject });
        forEachKnown(series, (hour, count) => hour > 0 && raiseAt(subject.reading.history.replicas, hour - 1, count));
      }
      noteGaps({ metric, window, bucketSeconds: HOUR_SECONDS, subjects, found });
    }),
  );
}

/** The minimum and maximum that each HPA had, hour by hour. */
export async function readReplicaBounds(fetcher: Fetcher, readings: Reading[], window: TimeWindow): Promise<void> {
  const nameLabel = 'horizontalpodautoscaler';
  const subjects = readings.flatMap((reading) =>
    reading.workload.autoscalers.slice(0, 1).map(({ name }) => asSubject(reading, window, name)),
  );
  const byName = new Map(subjects.map((subject) => [`${subject.namespace}/${subject.name}`, subject.reading.history]));
  const read = async (metric: Metric, signal: 'minReplicas' | 'maxReplicas'): Promise<void> => {
    for (const series of await fetcher.byBucket(
      { metric, nameLabel, subjects, ask: { take: 'highest' } },
      window,
      HOUR_SECONDS,
    )) {
      const history = byName.get(`${series.labels[fetcher.dialect.stateLabels.namespace]}/${series.labels[nameLabel]}`);
      if (history) forEachKnown(series, (hour, count) => raiseAt(history[signal], hour, count));
    }
  };
  await Promise.all([read(METRICS.hpaMin, 'minReplicas'), read(METRICS.hpaMax, 'maxReplicas')]);
}
