// Where a second witness shows more, or less, than the usual series do.
import { counted } from '../../model/text.js';
import { toRfc3339 } from '../../model/time.js';
import { movingBounds } from '../evidence/past-bounds.js';
import { RESOURCES } from '../requests/rounding.js';
import type { RuleName } from '../rules.js';
import { bytes } from '../wording.js';
import { inEachContainer, type FindingKind } from './kind.js';

/** Every process has some file cache, for its own program. */
const NOTABLE_CACHE_SHARE = 0.25;

function ofDoubt(rule: RuleName, severity: FindingKind['severity'], meaning: string): FindingKind {
  return {
    severity,
    meaning,
    holdsBack: true,
    find: ({ doubts }) =>
      doubts
        .filter((doubt) => doubt.rule === rule)
        .map(({ cause, container, resources }) => {
          const kept = resources.length > 1 ? 'Nothing is cut' : `Its ${RESOURCES[resources[0]!].noun} is not cut`;
          return { message: `${kept}, because ${cause}.`, ...(container && { container }) };
        }),
  };
}

export const WITNESS_FINDINGS = {
  Evicted: ofDoubt(
    'Evicted',
    'Warning',
    'The kubelet evicted a pod for memory, or for a cause that is no longer known.',
  ),
  MemoryPressure: ofDoubt(
    'MemoryPressure',
    'Warning',
    'A container waits for memory 5% of the time, in one hour out of twenty.',
  ),
  PodsUnmeasured: ofDoubt(
    'PodsUnmeasured',
    'Warning',
    'The history lacks some of the pods that ran, or their memory. Where whole pods are missing, confidence is low.',
  ),
  NoCpuMeasured: ofDoubt('NoCpuMeasured', 'Info', "A container's CPU has been exactly zero for a day."),
  Standby: ofDoubt('Standby', 'Info', 'The workload is the idle half of a pair, such as blue and green.'),
  UnseenVolume: ofDoubt(
    'UnseenVolume',
    'Info',
    "A memory-backed volume may hold more than the containers' series show.",
  ),
  FileCache: {
    severity: 'Info',
    meaning: 'A quarter or more of the working set is file cache, which raises no request and is not cut into.',
    find: inEachContainer(
      ({ name, fileCacheBytes, memoryPeakBytes }) =>
        fileCacheBytes >= NOTABLE_CACHE_SHARE * memoryPeakBytes && {
          message: `Up to ${bytes(fileCacheBytes)} of the ${bytes(memoryPeakBytes)} that ${name} uses is file cache, which grows to fill any room, so it raises no request.`,
        },
    ),
  },
  MemorySpike: {
    severity: 'Info',
    meaning: "The kernel's high-water mark shows a spike that no sample caught.",
    find: inEachContainer(
      ({ name, memorySpikeBytes, memoryPeakBytes }) =>
        memorySpikeBytes > 0 && {
          message: `${name} had a spike to ${bytes(memorySpikeBytes)} of memory between two samples, which show at most ${bytes(memoryPeakBytes)}, so no cut goes below that.`,
        },
    ),
  },
  MemoryVolume: {
    severity: 'Info',
    meaning: 'The pod holds memory that no container is charged for.',
    find: ({ podOnlyMemory }) =>
      podOnlyMemory && {
        container: podOnlyMemory.container,
        message: `The pod holds ${bytes(podOnlyMemory.bytes)} more than its containers, as a memory-backed volume does, and that is counted for ${podOnlyMemory.container}.`,
      },
  },
  LeakFixed: {
    severity: 'Info',
    meaning: 'A release ended a leak at least two days ago, so the memory from before it raises nothing.',
    find: inEachContainer(
      ({ name, leakFixedAtSeconds }) =>
        leakFixedAtSeconds !== undefined && {
          message: `The memory of ${name} stopped growing with the release of ${toRfc3339(leakFixedAtSeconds).slice(0, 10)}, so the peak before it raises nothing.`,
        },
    ),
  },
  BoundsMoved: {
    severity: 'Info',
    meaning: "Something else moves the HPA's minimum or maximum up and down, and would undo a patch.",
    holdsBack: true,
    find: ({ history, autoscaler }) =>
      movingBounds(history).map(({ field, lowest, highest }) => ({
        message: `Another writer${autoscaler?.boundsWriter ? `, last ${autoscaler.boundsWriter},` : ''} keeps moving the HPA's ${field} between ${lowest} and ${highest}, so the HPA is left as it is, and replayed as it ran.`,
      })),
  },
  ResizePending: {
    severity: 'Info',
    meaning: 'The kubelet has not carried out a resize in place. Costs are those of the sizes that run.',
    find: ({ workload: { pods } }) => {
      const count = pods.filter(({ isResizePending }) => isResizePending).length;
      return (
        count > 0 && {
          message: `The kubelet has refused or put off a resize of ${counted(count, 'pod')}, so figures go by the sizes that still run.`,
        }
      );
    },
  },
} satisfies Record<string, FindingKind>;
