// Runs the commands of docs/tutorial.md, and holds the output that it shows against the real one.
import { readFileSync, symlinkSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { MIB } from '../../../src/model/quantity.js';
import { aCpuHpa } from '../../support/builders.js';
import { startGitea } from '../../support/gitea.js';
import { CLUSTER_TOOLS, startCluster } from '../../support/kube-cluster.js';
import { plant } from '../../support/plant.js';
import { HEADROOM_ENTRY, isolatedEnv, runOk, scratchDir, startServe, waitFor } from '../../support/processes.js';
import { startPrometheus } from '../../support/prometheus-server.js';
import { aClone, git } from '../../support/proposing.js';
import { describeWith, tool } from '../../support/tools.js';

const BLOCKS = [...readFileSync('docs/tutorial.md', 'utf8').matchAll(/```sh\n([^]*?)```\n(?:\n```text\n([^]*?)```)?/g)];
/** Figures and dates move with the clock, and the columns' widths with them. */
const shapeOf = (text: string) =>
  text
    .replace(/-?\d[\d.,]*(?:[MG]i|m\b)?/g, '#')
    .replaceAll('#→#', '#')
    .replace(/ +/g, ' ')
    .trim();

describeWith([...CLUSTER_TOOLS, 'prometheus', 'gitea'], 'the tutorial', () => {
  it('leads from the demo to a merged step and its follow-up', async () => {
    const [cluster, prometheus, gitea] = await Promise.all([startCluster(), startPrometheus(), startGitea()]);
    onTestFinished(async () => void (await Promise.all([cluster.stop(), prometheus.stop(), gitea.stop()])));
    const containers = [{ name: 'app', memoryRequest: 512 * MIB }];
    await plant(cluster, prometheus, { namespace: 'shop', name: 'web', hpa: aCpuHpa(35, 6, 40), containers });
    const { items } = JSON.parse(await cluster.kubectl(['get', '-n', 'shop', 'deployment,hpa', '-o', 'json']));
    const manifests = items.map(({ apiVersion, kind, spec }) => ({
      apiVersion,
      kind,
      metadata: { name: 'web', namespace: 'shop' },
      spec,
    }));
    const origin = `${gitea.url}/team/deploy.git`;
    await gitea.api('POST', '/user/repos', { name: 'deploy', default_branch: 'main' });
    const cwd = aClone({ 'web.yaml': manifests }, origin, origin.replace('//', `//team:${gitea.token}@`));
    await waitFor('Gitea to see the push', async () => !(await gitea.api('GET', '/repos/team/deploy')).empty);
    git(cwd, 'config', 'http.extraHeader', `Authorization: token ${gitea.token}`);

    const bin = scratchDir();
    symlinkSync(HEADROOM_ENTRY, `${bin}/headroom`);
    symlinkSync(tool('kubectl'), `${bin}/kubectl`);
    const env = {
      ...cluster.env,
      PATH: `${bin}:${process.env.PATH}`,
      HEADROOM_PROMETHEUS_URL: prometheus.url,
      HEADROOM_FORGE_TOKEN: gitea.token,
    };
    let service: Awaited<ReturnType<typeof startServe>>;
    const runsEnded = (count: number) => waitFor('a run', () => service.logged('Run finished').length >= count);

    expect(BLOCKS).toHaveLength(9);
    for (const [, commands = '', shown = ''] of BLOCKS) {
      if (commands.startsWith('headroom serve')) {
        await cluster.crdServed();
        service = await startServe(commands.trim().split(' ').slice(2), { env });
        onTestFinished(async () => void (await service.stop()));
        await runsEnded(1);
        continue;
      }
      if (commands.startsWith('git pull'))
        await waitFor('the merge', () =>
          gitea.api('POST', '/repos/team/deploy/pulls/1/merge', { Do: 'merge' }).then(() => true),
        );
      if (commands.startsWith('kubectl describe')) {
        await fetch(`${service!.url}/api/v1/runs`, { method: 'POST' });
        await runsEnded(2);
      }
      const output = await runOk('sh', ['-ec', `{ ${commands} } 2>&1`], { cwd, env: isolatedEnv(env) });

      for (const line of shown.split('\n')) expect(shapeOf(output)).toContain(shapeOf(line));
    }
    expect(
      (await cluster.api('GET', '/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers/web')).spec.metrics[0]
        .resource.target.averageUtilization,
    ).toBe(50);
  }, 300_000);
});
