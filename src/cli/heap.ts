import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** A heap may grow by the larger of these between two full collections. Tuned on fleets of 100 and 5,000. */
const GROWTH = { percent: 25, bytes: 48 * 2 ** 20 };

/** Once a flag has changed, Node.js cannot use its own modules' compiled code, so start-up goes first. */
const START_UP_MS = 1000;

function limitGrowth(): void {
  const percent = Math.max(GROWTH.percent, Math.round((100 * GROWTH.bytes) / getHeapStatistics().used_heap_size));
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

/** With memory to spare, V8 lets a heap reach four times what is live before it collects. A run makes much garbage. */
export function collectGarbageEarly(): void {
  setTimeout(() => new PerformanceObserver(limitGrowth).observe({ entryTypes: ['gc'] }), START_UP_MS).unref();
}
