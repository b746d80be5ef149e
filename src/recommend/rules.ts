// Every rule that can set a number. The manual's tables are generated from this.
export const RULES = {
  requests: {
    SmallChange:
      'A request that is still safe and would fall by under 15% stays, as does an HPA that nothing clearly beats.',
    SmallGain:
      "An injected sidecar is not cut, nor a memory request that the HPA scales on, where that saves under 5% of the pod's cost.",
    AdviceKept: "The service's last advice stays, unless a new plan scores 5% better or a new pod size costs 15% less.",
    NoHistory: 'A request stays where its container has no samples.',
    ShortHistory:
      "CPU or memory is not cut where its samples cover under a day, or end over a day early. The same holds where they cover under a week and under 90% of the workload's hours.",
    PodsUnmeasured:
      'Nothing is cut, and the HPA stays, where the history lacks over 5% of the pods that ran, or any pod of a StatefulSet, in a quarter of all hours or half of the last day. Where it lacks only their memory, only memory is held back.',
    Standby:
      "Nothing is cut, and the HPA stays, where a twin such as the other half of a blue-green pair has four times the workload's CPU.",
    PodLimit:
      "The containers' requests stay within the pod's own limit in all, and each container's limit stays within it too.",
    PolicyBound:
      "A request stays within the policy's bounds, which make no cut that adds a risk. A finding says where a container needs more.",
    Platform: 'On GKE Autopilot and Fargate, a request is raised to what the platform would run and bill anyway.',
    LimitRange: "Requests and limits stay within the namespace's LimitRange.",
    AddsRisk: 'A value stays above what another rule asks for, because the leaner one would add a risk.',
    EventAhead:
      'From a week before an event until its end, nothing is cut: no request, no minimum, and no target rises.',
    GotWorse: 'After a `Worse` verdict, no setting is leaner than it was before the change.',
    Reverted: 'After a revert, no setting is leaner than what the revert went back to.',
    GuaranteedPod:
      'A Guaranteed pod stays Guaranteed. It is cut only with `resizeGuaranteed`, the one case in which a CPU limit falls.',
    WholeCores: 'Whole cores of a Guaranteed pod stay whole.',
    ManagedByVpa: 'A request that a VerticalPodAutoscaler sets is left alone.',
    PodLevelRequest: "A container's request is left alone where the pod has a request of its own.",
  },
  cpu: {
    CpuPercentile:
      "Where no HPA scales on a container's CPU, it gets the profile's percentile of the busiest pod's use after start-up, plus 15%. The percentile is weighted by pod time, and the least request is 10m.",
    RecentUse:
      'Use that rose to a new level in the last day, with or without a rollout, holds a cut back. After four hours it sets the request.',
    RecurringBurst: 'A CPU request is at least a quarter of any use that was reached on two separate days.',
    HeavyPod: 'CPU is not cut below the use of one pod that lastingly uses 25% more than the others.',
    CpuOfRuns:
      "A CronJob's container gets the profile's percentile of its CPU during runs, start-up included, plus 15%.",
    PodSizeKept: 'Under a CPU utilization HPA, the main container keeps its request.',
    Balanced: 'Each sidecar that follows load is sized to fill at the same time as the main container.',
    SizedForThreshold:
      'Under a CPU target over 100%, the use at which pods are added stays, and the request rises to hold it.',
    ClearOfCpuTarget: 'Where other metrics decide the count, a cut leaves busy pods under the CPU target.',
    IdlesAtMinimum:
      'Pods shrink, down to 100m, where minReplicas is more than most hours need and smaller pods save 15%.',
    TooManyPods:
      'Pods grow where busy hours need more than `preferredMaxReplicas`. They get at most 8 cores, half the largest node, or what the runtime can use.',
    RuntimeCannotUse:
      'A container gets no more CPU than `GOMAXPROCS`, or than one core for Node.js, unless its history shows more.',
    SizedFromDemand: 'A main container with no usable CPU request gets the size that is cheapest for its demand.',
    HpaNeedsRequest: 'An unused container gets 10m, because an HPA fails where a container has no request.',
    PodAverage:
      "Under a metric on the whole pod alone, a large constant container gets twice its use, so that it does not hold the pod's average high.",
    NoCpuMeasured: 'CPU is not cut where it has been exactly zero for the last day, since its counter may be broken.',
    StartUp:
      "A CPU request is at least a quarter of what a start uses. It is not cut below what finishes a start within the container's startup or liveness probe, or else within ten minutes. A JVM or .NET whose start was not seen is not cut below 250m.",
    Throttled: 'CPU is not cut where a tenth of CFS periods were throttled, in one hour out of twenty.',
  },
  memory: {
    MemoryPeak: 'A memory request is the highest sample of any pod plus 15%, or plus 25% for a CronJob.',
    FileCache: 'File cache raises no request and no limit, and no cut goes below the working set that includes it.',
    LeakFixed:
      'The memory and the kills of a leak that a release ended two days ago or more raise nothing, and no cut goes below them.',
    MemorySpike: "Memory is not cut below a spike that the kernel's high-water mark shows between two samples.",
    MemoryPressure: 'Memory is not cut where a container waited for it 5% of the time, in one hour out of twenty.',
    Evicted: 'Memory is not cut after a pod was evicted for memory, or for a cause that is no longer known.',
    UnseenVolume:
      'Memory is not cut where an init container or a restart may have left pages in a memory-backed volume, and no series of the whole pod shows them.',
    OomStep:
      'After an OOM kill, memory rises to the limit of that time plus 25% or 100Mi, whichever is more, however many kills there were. After a lone kill, the request rises from at most twice the peak. Where use was under a tenth of the limit, the request rises from the peak and the limit stays.',
    OomKilled: 'Memory is not cut after an OOM kill.',
    JvmHeap:
      'A JVM gets its heap plus 25% or 128Mi, whichever is more. A heap that is a share of the limit never raises the limit.',
    NodeHeap: 'A Node.js process with a stated heap gets that plus 25%, within its limit.',
    GoMemoryLimit: 'A Go process with `GOMEMLIMIT` gets that plus 10%, within its limit.',
    MemoryFollowsLoad:
      "Where memory follows a pod's CPU and the plan loads each pod more, the request covers the peak at that load.",
    MemoryMayFollowLoad:
      'Where the history cannot tell whether memory follows load, memory is not cut below what it could reach.',
    MemoryGrowing: 'Memory that keeps growing is not cut below what seven more days of growth would reach.',
    HpaScalesOnIt: 'A request that a memory utilization metric depends on is not cut where the HPA must stay as it is.',
    IdleMemory: 'A metric on memory that says nothing of the load is kept out of reach, at 1.5 times the peak or more.',
    ThresholdKept:
      'Where memory follows load, its target moves with the request, so that pods are added at the same use.',
  },
  limits: {
    NoLimit: 'A limit is never added.',
    LimitKept: 'A limit stays, unless another rule moves it.',
    LimitFollowsRequest: 'A limit rises with its request.',
    LimitOverPeak:
      'With `lowerMemoryLimits`, a memory limit falls to no less than 1.5 times the peak. It stays after a kill, during a leak, where no start was seen, and where a JVM, .NET or Node.js sizes its heap from it.',
  },
  hpa: {
    Search: 'The value is the one that scored best in the search of replays.',
    HighestTarget: 'The target is the highest that the profile or the policy allows.',
    LatencyObjective:
      'Pods are added 5% below the load at which the objective broke. With no latency to go by, the target does not rise.',
    ReplicaBound: "The policy's `minReplicas` and `maxReplicas` are obeyed, except by a workload that scales to zero.",
    RequestsOnly:
      'With `requestsOnly` the HPA stays. CPU requests under it move only where a replay and both drills allow.',
    WindowKept: 'A scale-down window is never shortened.',
    TwoReplicas: "minReplicas is never lowered below 2, unless the policy's is 1.",
    MinKept: 'A minReplicas that is already under 2 is raised only where that pays.',
    DisruptionBudget: 'minReplicas is not lowered below the count at which a PodDisruptionBudget allows an eviction.',
    ZoneSpread: 'minReplicas is not lowered below the number of zones that the pods must spread over.',
    MedianFloor: 'Without a weekly floor, minReplicas is lowered no further than the median hour of such a floor.',
    OutageDrill:
      "Neither minReplicas nor the pod's size falls so far that the outage drill peaks above both today's load and 200%.",
    WarmUp:
      'No pod size or target is advised under which the HPA runs away after a restart. Where it does today, pods grow if that costs under 15% more, and otherwise the HPA gets a scale-up window.',
    NotCalibrated:
      "The HPA and the CPU requests stay where a replay of today's settings does not match the pods that ran.",
    HpaInactive:
      'The HPA and the CPU requests stay while the controller reports that it cannot work out a replica count.',
    BoundsMoved:
      "The HPA and the CPU requests stay where another writer has moved the HPA's minimum or maximum up and down twice.",
    ExtendedResource: 'The HPA and the CPU requests stay where each pod holds a GPU or another extended resource.',
    UnsharedLoad: 'The HPA and the CPU requests stay where one pod does 80% of the work.',
    PodsResized: "The HPA and the CPU requests stay where the pods do not run with the template's CPU requests.",
    StatefulSet: "A StatefulSet's minimum stays.",
    ScalesToZero: 'The minimum of a workload that scales to zero stays.',
    FixedCount: 'An HPA whose minReplicas equals its maxReplicas stays as it is.',
    MaxKept: 'maxReplicas is lowered only by the policy.',
    SameCapacity:
      "maxReplicas rises for smaller pods, to keep today's capacity. Past twice today's count, it rises to at most five times the replay's peak.",
    ReplayNearMax: "maxReplicas rises to 1.25 times the replay's peak, where that peak comes within 10% of it.",
    NotOnCpuUtilization:
      'An HPA on memory, on an average value of CPU, or on a metric that cannot be replayed is kept, and its pods are sized by their use.',
    LoadThreshold:
      'The threshold of a load, such as a request rate, rises only as far as a latency objective was seen to hold.',
    QuietMetric: 'The threshold of a metric that never came near it stays.',
    WeekAgo: 'Each hour of the weekly floor comes from the demand in that hour a week ago.',
    WeekAgoCount:
      'Where a metric cannot be replayed, each hour of the weekly floor comes from the replica count a week ago.',
    CautiousTarget:
      'An HPA that is proposed for a Deployment of fixed size gets a cautious target. It is proposed where it would run 15% fewer pods.',
    TwiceToday: "An HPA that is proposed for a Deployment of fixed size may run twice today's pods.",
  },
} as const;

export type RuleName = { [Group in keyof typeof RULES]: keyof (typeof RULES)[Group] }[keyof typeof RULES];

/** A rule, applied to one workload with its numbers. */
export interface Why {
  rule: RuleName;
  message: string;
}

export type FieldRule = Why & { field: string };
