// A real etcd and kube-apiserver on loopback, with RBAC and verified TLS. No controller runs.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Agent, request } from 'undici';
import { freePort, runOk, scratchDir, startProcess, tool, waitFor } from './processes.js';

export const CLUSTER_TOOLS = ['etcd', 'kube-apiserver', 'kubectl'] as const;
export const CRD_FILE = path.resolve(import.meta.dirname, '../../charts/headroom/crds/recommendations.yaml');

export type TestCluster = Awaited<ReturnType<typeof startCluster>>;

export async function startCluster({ apiServerFlags = [] as string[] } = {}) {
  const dir = scratchDir();
  const etcdUrl = `http://127.0.0.1:${await freePort()}`;
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const token = randomUUID();
  const caFile = path.join(dir, 'certs', 'apiserver.crt');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(path.join(dir, 'signing.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(path.join(dir, 'tokens.csv'), `${token},test-admin,test-admin,system:masters\n`);

  const asFlags = (flags: object) => Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const etcdFlags = asFlags({
    'listen-client-urls': etcdUrl,
    'advertise-client-urls': etcdUrl,
    'listen-peer-urls': `http://127.0.0.1:${await freePort()}`,
    'unsafe-no-fsync': true,
    'log-level': 'error',
  });
  const etcd = startProcess(tool('etcd'), etcdFlags, { cwd: dir });
  const serverFlags = asFlags({
    'etcd-servers': etcdUrl,
    'secure-port': port,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': '10.0.0.0/24',
    'cert-dir': 'certs',
    'authorization-mode': 'RBAC',
    'token-auth-file': 'tokens.csv',
    'service-account-issuer': url,
    'service-account-key-file': 'signing.key',
    'service-account-signing-key-file': 'signing.key',
    // Nothing creates each namespace's default ServiceAccount here.
    'disable-admission-plugins': 'ServiceAccount',
  });
  const apiServer = startProcess(tool('kube-apiserver'), [...serverFlags, ...apiServerFlags], { cwd: dir });

  let dispatcher: Agent | undefined;
  /** Calls the API as an administrator, and rejects on an error status. PATCH is a merge patch. */
  async function api(method: string, route: string, body?: unknown) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': type };
    const reply = await request(url + route, { method, headers, dispatcher, body: JSON.stringify(body) });
    const text = await reply.body.text();
    if (reply.statusCode >= 300) throw new Error(`${method} ${route} gave ${reply.statusCode}: ${text}`);
    return String(reply.headers['content-type']).includes('json') ? JSON.parse(text) : text;
  }

  function kubeconfigFor({ userToken = token as string, namespace = 'default', server = url } = {}): string {
    const file = path.join(dir, `kubeconfig-${randomUUID()}`);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server, 'certificate-authority': caFile } }],
      users: [{ name: 'test', user: { token: userToken } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
      'current-context': 'test',
    };
    writeFileSync(file, JSON.stringify(config));
    return file;
  }

  const kubeconfig = kubeconfigFor();
  const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: path.join(dir, 'kubectl-cache') };
  const kubectl = (args: string[], input?: string) => runOk(tool('kubectl'), args, { env, input });

  await waitFor(
    'kube-apiserver to be ready',
    async () => {
      dispatcher = new Agent({ connect: { ca: readFileSync(caFile) }, connections: 16 });
      await api('GET', '/readyz');
      return api('GET', '/api/v1/namespaces/default');
    },
    150,
  );

  const crdServed = () =>
    waitFor('the CRD to be served', () => api('GET', '/apis/kube-headroom.io/v1alpha1/recommendations'));

  return {
    url,
    dir,
    caFile,
    token,
    kubeconfig,
    /** For any child process that should talk to this cluster as an administrator. */
    env,
    apiServer,
    api,
    kubectl,
    kubeconfigFor,
    crdServed,
    async installCrd() {
      await kubectl(['apply', '--server-side', '-f', CRD_FILE]);
      await crdServed();
    },
    async ensureNamespace(name: string, metadata: object = {}) {
      await api('POST', '/api/v1/namespaces', { metadata: { name, ...metadata } }).catch((error) => {
        if (!String(error).includes('AlreadyExists')) throw error;
      });
    },
    async stop() {
      await Promise.all([apiServer.stop(), etcd.stop(), dispatcher?.destroy()]);
    },
  };
}
