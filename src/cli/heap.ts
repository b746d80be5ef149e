import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** A heap may grow by the larger of these between two full collections. Tuned on fleets of 100 and 5,000. */
const GROWTH = { percent: 25, bytes: 48 * 2 ** 20 };

/** With memory to spare, V8 lets a heap reach four times what is live before it collects. A run makes much garbage. */
export function collectGarbageEarly(): void {
  new PerformanceObserver(() => {
    const percent = Math.max(GROWTH.percent, Math.round((100 * GROWTH.bytes) / getHeapStatistics().used_heap_size));
    setFlagsFromString(`--heap-growing-percent=${percent}`);
  }).observe({ entryTypes: ['gc'] });
}
