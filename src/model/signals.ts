// Every series that a history can hold. Storing, merging, slicing and screening all follow this table, so a new
// signal is one entry here, the code that reads it from a source, and the code that uses it.
import { GIB } from './quantity.js';

/** More than any machine or cluster has. */
export const IMPOSSIBLE = { cpuCores: 1024, memoryBytes: 32 * 1024 * GIB, pods: 100_000 };

export interface Signal {
  /** The time that one value covers. A step is one minute or five, by the workload. The last hour may be partial. */
  every: 'step' | 'fiveMinutes' | 'hour';
  /** When two reads overlap, the higher value counts, since a source that lost part of an hour understates it. */
  keepsHigher?: boolean;
  /** At the edge of a gap the value comes out wrong, and not just low. A later read of the hour therefore replaces it. */
  isReplaced?: boolean;
  /** A higher value cannot be true, and is taken for a gap. */
  most?: number;
  /** A history has this series only where it was asked for. */
  isOnDemand?: boolean;
}

const STEP = { every: 'step', isReplaced: true } as const;
const PEAK = { every: 'hour', keepsHigher: true } as const;
const DERIVED_PEAK = { ...PEAK, isReplaced: true } as const;

/** The names are stored, so none may change. */
export const CONTAINER_SIGNALS = {
  /** The total over the pods. A starting container counts for no more than the busiest settled one. */
  cpuCores: STEP,
  /** The pods that `cpuCores` adds up. */
  podCount: { ...STEP, most: IMPOSSIBLE.pods },
  /** The 95th percentile across settled pods, which under 20 pods is the busiest. */
  busyPodCores: STEP,
  /** The lastingly busiest pod's CPU over the mean pod's. It is unknown under two pods. */
  skew: { every: 'hour', isReplaced: true, most: IMPOSSIBLE.pods },
  /** The highest CPU of a container in its first minutes. */
  startupCores: DERIVED_PEAK,
  /** What one new container used beyond its share of the load, or 0. Five-minute steps flatten it, and lengthen its time. */
  warmUpCores: DERIVED_PEAK,
  /** How long after its start the container did so. */
  warmUpSeconds: { ...DERIVED_PEAK, most: 3600 },
  /** The highest raw working-set sample of any pod. */
  memoryPeakBytes: PEAK,
  /** How many pods have a working-set sample. It is unknown where the source does not tell pods apart. */
  memoryPodCount: { ...PEAK, most: IMPOSSIBLE.pods },
  /** `memoryPeakBytes` without file cache. It is read only for hours in which the working set came near the request. */
  memoryHeldBytes: { ...DERIVED_PEAK, most: IMPOSSIBLE.memoryBytes },
  /** The kernel's high-water mark less file cache, in an hour in which it rose well above every sample. */
  memorySpikeBytes: { ...DERIVED_PEAK, most: IMPOSSIBLE.memoryBytes },
  /** The share of the hour in which the worst pod waited for memory. It is read only where memory came near the request. */
  memoryPressureShare: { every: 'hour', most: 2 },
  /** Throttled CFS periods over all periods. It is unknown without a CPU limit. */
  throttledShare: { every: 'hour', most: 2 },
  /** The count of restarts. It is unknown also where there were none. */
  restarts: { ...DERIVED_PEAK, most: IMPOSSIBLE.pods },
  /** The count of OOM kills, of the container or of a process in it. It is unknown also where there were none. */
  oomKills: { ...DERIVED_PEAK, most: IMPOSSIBLE.pods },
  /** The memory limit of the containers that were killed. */
  oomLimitBytes: { ...DERIVED_PEAK, most: IMPOSSIBLE.memoryBytes },
  /** The request at the time. It is read only where the HPA scales on something other than CPU. */
  cpuRequestCores: { ...PEAK, most: IMPOSSIBLE.cpuCores },
} satisfies Record<string, Signal>;

export const WORKLOAD_SIGNALS = {
  /** The highest desired count. 0 means scaled to zero, so that hour's missing CPU is no gap. */
  replicas: { ...PEAK, most: IMPOSSIBLE.pods },
  /** The HPA's minReplicas at the time. */
  minReplicas: { ...PEAK, most: IMPOSSIBLE.pods },
  /** The HPA's maxReplicas at the time. */
  maxReplicas: { ...PEAK, most: IMPOSSIBLE.pods },
  /** The highest working set of a whole pod. It is read only where the pod has a memory-backed volume. */
  podMemoryPeakBytes: { ...PEAK, most: IMPOSSIBLE.memoryBytes },
  /** The count of pods that the kubelet evicted. It is unknown also where there were none. */
  evictions: { ...DERIVED_PEAK, most: IMPOSSIBLE.pods },
  /** The highest total CPU of a twin, such as the other half of a blue-green pair. */
  twinCpuCores: PEAK,
  /** The count in the HPA's status at the step's end. It is read only where the HPA has custom metrics. */
  currentReplicas: { every: 'step', most: IMPOSSIBLE.pods, isOnDemand: true },
  /** The policy's percentile of the workload's response time. It is unknown also where nothing was served. */
  latencySeconds: { every: 'fiveMinutes', isOnDemand: true },
} as const satisfies Record<string, Signal>;

/** Each custom metric of the HPA has this series: its value over all pods at the step's end, such as a queue's length. */
const METRIC_SIGNALS = { metricTotal: { every: 'step', most: Number.MAX_VALUE } } satisfies Record<string, Signal>;

export type ContainerSignal = keyof typeof CONTAINER_SIGNALS;
export type WorkloadSignal = keyof typeof WORKLOAD_SIGNALS;
export type SignalName = ContainerSignal | WorkloadSignal | keyof typeof METRIC_SIGNALS;
export type OnDemandSignal = {
  [Name in WorkloadSignal]: (typeof WORKLOAD_SIGNALS)[Name] extends { isOnDemand: true } ? Name : never;
}[WorkloadSignal];

export const SIGNALS: Record<SignalName, Signal> = { ...CONTAINER_SIGNALS, ...WORKLOAD_SIGNALS, ...METRIC_SIGNALS };

export const CONTAINER_SIGNAL_NAMES = Object.keys(CONTAINER_SIGNALS) as ContainerSignal[];
export const WORKLOAD_SIGNAL_NAMES = Object.keys(WORKLOAD_SIGNALS) as WorkloadSignal[];
export const STEP_SIGNALS = CONTAINER_SIGNAL_NAMES.filter((name) => SIGNALS[name].every === 'step');

/** What a source may be unable to see, in the words of `explain`. The names are those of `coverage.missingSignals`. */
export const MISSING_SIGNAL_WORDS = {
  Throttling: 'throttling',
  Restarts: 'restarts',
  Replicas: 'replica counts',
  MemorySpikes: 'short memory spikes',
  OomKills: 'past OOM kills',
  PastSizes: 'past requests and limits',
  PodOwners: 'who owned past pods (some may be missing)',
  FileCache: 'how much of the working set is file cache',
  MemoryPressure: 'time spent waiting for memory',
  ChildKills: 'OOM kills that a container survives',
  PodMemory: 'memory that belongs to no container',
  Evictions: 'evictions of pods that are gone',
  PastBounds: "the HPA's past minimum and maximum",
  HpaMetrics: "the past values of the HPA's custom metrics",
};

export type OptionalSignal = keyof typeof MISSING_SIGNAL_WORDS;
export const OPTIONAL_SIGNALS = Object.keys(MISSING_SIGNAL_WORDS) as [OptionalSignal, ...OptionalSignal[]];
