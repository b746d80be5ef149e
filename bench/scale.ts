// `headroom serve` on a fleet in one namespace: listed from a real API server, with its history read over HTTP.
import { statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { DAY_SECONDS, HOUR_SECONDS } from '../src/model/time.js';
import { startCluster, type TestCluster } from '../test/support/kube-cluster.js';
import { plant } from '../test/support/plant.js';
import { scratchDir, startServe, waitFor } from '../test/support/processes.js';
import { NAMESPACE, copyNumber, startLargeStore } from './large-store.js';
import { END_SECONDS } from './prometheus-load.js';

const FIRST_RUN_SECONDS = END_SECONDS - HOUR_SECONDS;
const RUN_LIMIT_SECONDS = 1800;
const IDLE_SECONDS = 20;
const PAUSE_BETWEEN_READS_MS = 20;

/** As the API server itself counts them. */
async function writesSoFar(cluster: TestCluster): Promise<number> {
  const lines: string[] = (await cluster.api('GET', '/metrics')).split('\n');
  const writes = lines.filter((line) =>
    /^apiserver_request_total.*resource="(recommendations|events)".*verb="(APPLY|PATCH|POST|PUT|DELETE)"/.test(line),
  );
  return writes.reduce((total, line) => total + Number(line.split(' ').at(-1)), 0);
}

async function p99Ms(urls: string[], until: Promise<unknown>): Promise<number> {
  let isDone = false;
  void until.finally(() => (isDone = true)).catch(() => undefined);
  const latenciesMs: number[] = [];
  while (!isDone) {
    const startedMs = performance.now();
    const reply = await fetch(urls[latenciesMs.length % urls.length]!);
    await reply.arrayBuffer();
    if (!reply.ok) throw new Error(`${reply.url} answered ${reply.status}`);
    latenciesMs.push(performance.now() - startedMs);
    await sleep(PAUSE_BETWEEN_READS_MS);
  }
  return latenciesMs.sort((a, b) => a - b)[Math.floor(0.99 * latenciesMs.length)]!;
}

async function createWorkloads(cluster: TestCluster, count: number): Promise<void> {
  await cluster.installCrd();
  await pLimit(8).map(
    Array.from({ length: count }, (_, index) => copyNumber(index)),
    (planted) => {
      const anHourEarlier = { endSeconds: FIRST_RUN_SECONDS, days: planted.days! - HOUR_SECONDS / DAY_SECONDS };
      return plant(cluster, { write: async () => undefined }, { ...planted, ...anHourEarlier });
    },
  );
}

/** A first run, a scheduled one an hour later, and one on request at that same time while a client reads the API. */
export async function measureScale(workloadCount: number) {
  const [cluster, store] = await Promise.all([startCluster(), startLargeStore(workloadCount)]);
  await createWorkloads(cluster, workloadCount);

  const dataDir = scratchDir();
  const env = {
    ...cluster.env,
    // As in the image.
    MALLOC_MMAP_THRESHOLD_: '131072',
    NODE_OPTIONS: `--import ${new URL('held-clock.mjs', import.meta.url)}`,
    CLOCK_SECONDS: `${FIRST_RUN_SECONDS},${END_SECONDS}`,
  };
  const history = ['--prometheus-url', store.url, '--prometheus-read', 'chunks', '--data-dir', dataDir];
  const startedMs = performance.now();
  const service = await startServe([...history, '--schedule', '0 0 1 1 *'], { env });
  const api = `${service.url}/api/v1`;

  let [runs, usedSeconds] = [0, 0];
  async function finished(sinceMs: number) {
    const ended = () => service.logged('Run finished')[runs] ?? service.child.exitCode;
    const run = await waitFor('a run', ended, RUN_LIMIT_SECONDS);
    const wallSeconds = (performance.now() - sinceMs) / 1000;
    if (typeof run === 'number' || run.advised !== workloadCount)
      throw new Error(`Not every workload was advised: ${service.output.stderr.slice(-2000)}`);
    service.child.kill('SIGUSR2');
    const usage = await waitFor('its usage', () => JSON.parse(service.output.stdout.split('\n')[runs]!));
    const cpuSeconds = (usage.user + usage.system) / 1e6 - usedSeconds;
    [runs, usedSeconds] = [runs + 1, usedSeconds + cpuSeconds];
    return { wallSeconds, cpuSeconds, peakMib: usage.peakKib / 1024, passedOver: run.passedOver };
  }
  async function anotherRun(start: () => unknown) {
    const sinceMs = performance.now();
    await start();
    return finished(sinceMs);
  }

  const first = await finished(startedMs);
  const readMib = store.sentBytes() / 2 ** 20;
  const hourly = await anotherRun(() => service.child.kill('SIGHUP'));

  const urls = [
    `${api}/recommendations?limit=20`,
    `${api}/recommendations/${NAMESPACE}/deployment-${copyNumber(0).name}`,
    `${api}/summary`,
  ];
  for (const url of [...urls, `${api}/recommendations`, `${service.url}/metrics`])
    await (await fetch(url)).arrayBuffer();
  const idleP99Ms = await p99Ms(urls, sleep(1000 * IDLE_SECONDS));

  const writesBefore = await writesSoFar(cluster);
  if (writesBefore < workloadCount) throw new Error('The API server did not count the writes of the first run');
  const repeated = anotherRun(() => fetch(`${api}/runs`, { method: 'POST' }));
  const busyP99Ms = await p99Ms(urls, repeated);
  const { peakMib } = await repeated;
  const repeatedWrites = (await writesSoFar(cluster)) - writesBefore;

  await service.stop('SIGTERM');
  const storeMib = statSync(path.join(dataDir, 'history.db')).size / 2 ** 20;
  await Promise.all([cluster.stop(), store.stop()]);
  return { first, hourly, idleP99Ms, busyP99Ms, repeatedWrites, peakMib, readMib, storeMib };
}
