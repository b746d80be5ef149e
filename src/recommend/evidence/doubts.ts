// The reasons why a history may understate what a workload needs. Each stops a cut, in advice and in `check` alike.
import { isAllUnknown, type History } from '../../model/history.js';
import { RESOURCE_KEYS, type ResourceKey } from '../../model/quantity.js';
import { counted, listed } from '../../model/text.js';
import { DAY_SECONDS, HOUR_SECONDS, toRfc3339 } from '../../model/time.js';
import { historyTooShort } from '../declines.js';
import { RESOURCES } from '../requests/rounding.js';
import type { RuleName } from '../rules.js';
import { inGroups, maximum, percentile, sum } from '../statistics.js';
import { bytes } from '../wording.js';
import type { Doubt, Evidence } from './examine.js';
import { podsWithoutMemory } from './measured-pods.js';
import { evictionTimes } from './memory-use.js';
import type { UsedContainer } from './usage.js';

type Maybe = Doubt | false | undefined;

/** A workload is a standby when its twin's busy hours have this many times its own CPU. */
const STANDBY_RATIO = 4;
const CPU = ['cpuCores'] as const;
const MEMORY = ['memoryBytes'] as const;

/** Even a process that waits uses some CPU in a day, and a broken counter gives nothing but zeros. */
function hasOnlyZeroCpu({ series }: UsedContainer, { stepSeconds }: History): boolean {
  const end = (series?.cpuCores.findLastIndex((cores) => cores >= 0) ?? -1) + 1;
  return end > 0 && maximum(series!.cpuCores.subarray(Math.max(0, end - DAY_SECONDS / stepSeconds), end)) === 0;
}

function ofContainer(container: UsedContainer, evidence: Evidence): Maybe[] {
  const { name, series, signals, throttled, waitsForMemory } = container;
  const withoutMemory = series && podsWithoutMemory(evidence.workload, series, evidence.history.stepSeconds);
  const doubt = (rule: RuleName, resources: Doubt['resources'], cause: string): Doubt => ({
    rule,
    resources,
    cause,
    container: name,
  });
  return [
    ...RESOURCE_KEYS.map(
      (key) =>
        !signals[key].established &&
        doubt(
          'ShortHistory',
          [key],
          `its ${counted(signals[key].hours, 'hour')} of ${RESOURCES[key].noun} history are too few, or too old, for a cut`,
        ),
    ),
    throttled && doubt('Throttled', CPU, 'it is throttled, so its use understates its need'),
    hasOnlyZeroCpu(container, evidence.history) &&
      !noLoadMeasured(evidence) &&
      doubt(
        'NoCpuMeasured',
        CPU,
        `the CPU counter of ${name} stood still for the last day, which may mean that it is broken`,
      ),
    withoutMemory &&
      doubt(
        'PodsUnmeasured',
        MEMORY,
        `the history has the memory of ${name} in only ${withoutMemory.measured} of ${counted(withoutMemory.ran, 'pod')}`,
      ),
    waitsForMemory &&
      doubt('MemoryPressure', MEMORY, `${name} often waits for memory, as it does when its file cache does not fit`),
  ];
}

function evicted(evidence: Evidence): Maybe {
  const times = evictionTimes(evidence);
  if (times.length === 0) return undefined;
  const {
    container,
    usedBytes,
    atSeconds = 0,
  } = evidence.workload.evictions?.findLast(({ isForMemory }) => isForMemory) ?? {};
  const why = atSeconds >= evidence.history.startSeconds ? 'when its node was short of memory' : 'perhaps for memory';
  const use = container && usedBytes ? `, with ${container} using ${bytes(usedBytes)}` : '';
  const last = toRfc3339(maximum(times)).slice(0, 10);
  return {
    rule: 'Evicted',
    resources: MEMORY,
    cause: `the kubelet evicted ${counted(times.length, 'pod')}, last on ${last}, ${why}${use}`,
  };
}

/** Pages leave a container's count when it ends, so only an init container or a restart hides any. */
function unseenVolume({ workload: { memoryVolume, pods }, history }: Evidence): Maybe {
  const mayHidePages =
    memoryVolume &&
    (memoryVolume.isMountedByInit || pods.some(({ containers }) => containers?.some(({ restarts }) => restarts > 0)));
  const cause =
    'a memory-backed volume may hold pages that no container is charged for, and the history has no series of the whole pod';
  return mayHidePages && isAllUnknown(history.podMemoryPeakBytes) && { rule: 'UnseenVolume', resources: MEMORY, cause };
}

function unmeasured({ observed: { missingPods } }: Evidence): Maybe {
  const cause = `the history has the use of only ${missingPods?.measured} of ${counted(missingPods?.ran ?? 0, 'pod')}, as when a node is not scraped`;
  return missingPods && { rule: 'PodsUnmeasured', resources: RESOURCE_KEYS, cause };
}

/** A twin that runs, and whose load could not be read, may be the busy one. */
function standby({ workload: { twins = [] }, history, containers }: Evidence): Maybe {
  if (twins.length === 0) return undefined;
  const stepsPerHour = HOUR_SECONDS / history.stepSeconds;
  const ownCores = sum(
    containers.map(({ series }) => (series ? percentile(inGroups(series.cpuCores, stepsPerHour, maximum), 0.95) : 0)),
  );
  const twinCores = percentile(history.twinCpuCores, 0.95);
  const isStandby = twinCores >= 0 ? twinCores > STANDBY_RATIO * ownCores : twins.some(({ pods }) => pods.length > 0);
  const cause = `it looks like the idle twin of ${listed(twins.map(({ name }) => name))}, whose load it must be able to take`;
  return isStandby && { rule: 'Standby', resources: RESOURCE_KEYS, cause };
}

/** Advice on so short a history is given only to end a loop of OOM kills. */
function tooShort(evidence: Evidence): Maybe {
  return (
    !!historyTooShort(evidence) && {
      rule: 'ShortHistory',
      resources: RESOURCE_KEYS,
      cause: 'there is too little history of its pods',
    }
  );
}

/** Where every counter is broken, the load is unknown, and not only one request. */
function noLoadMeasured({ containers, history }: Evidence): Maybe {
  const isBroken = containers.length > 0 && containers.every((container) => hasOnlyZeroCpu(container, history));
  return (
    isBroken && {
      rule: 'NoCpuMeasured',
      resources: CPU,
      cause: 'its CPU counters stood still for the last day, which may mean that they are broken',
    }
  );
}

export function doubtsOf(evidence: Evidence): Doubt[] {
  return [
    ...evidence.containers.flatMap((container) => ofContainer(container, evidence)),
    ...[evicted, unseenVolume, noLoadMeasured, unmeasured, standby, tooShort].map((find) => find(evidence)),
  ].filter((doubt) => !!doubt);
}

export function doubtsAbout({ doubts }: Evidence, container: string, key: ResourceKey): Doubt[] {
  return doubts.filter((doubt) => doubt.resources.includes(key) && (doubt.container ?? container) === container);
}

/** The doubt under which the load itself is not known, so that no replay can be believed. */
export function doubtAboutLoad({ doubts }: Evidence): Doubt | undefined {
  return doubts.find(({ container, resources }) => resources.includes('cpuCores') && container === undefined);
}
