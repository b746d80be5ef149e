// Which cluster each source deploys to, by the names that the advice has.
import type { RepositoryConfig } from '../../schema/repository-config.js';
import { valueAt } from '../patch/edits.js';
import {
  lineageOf,
  type ArgoCluster,
  type ClusterNames,
  type Context,
  type Placed,
  type Source,
} from './forms/source.js';
import { dataOf, mapAt, textAt } from './objects.js';
import { wordsOf } from './path-words.js';
import { isWithin, resolvePath } from './tree.js';

const SECRET_TYPE = 'argocd.argoproj.io/secret-type';
export const LOCAL_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };

function clusterOfSecret(secret: Placed): ArgoCluster[] {
  const [name, server = '', project] = ['name', 'server', 'project'].map((key) => dataOf(secret.object, key));
  const [labels, annotations] = ['labels', 'annotations'].map(
    (key) => mapAt(secret.object, 'metadata', key) as Record<string, string>,
  );
  return labels?.[SECRET_TYPE] === 'cluster'
    ? [{ name: name ?? secret.object.metadata.name, server, project, labels, annotations }]
    : [];
}

/** The address of an Application's cluster. Undefined for the cluster that Argo CD itself runs in. */
function remoteServerOf(application: Placed | undefined): string | undefined {
  const server = textAt(application?.object, 'spec', 'destination', 'server');
  return server === LOCAL_CLUSTER.server ? undefined : server;
}

/** Whether Argo CD deploys a source to another cluster than its own, which it names only by an address. */
export function hasUnnamedServer({ clusters, definers }: Source): boolean {
  return !clusters && remoteServerOf(definers[0]) !== undefined;
}

export class Clusters implements ClusterNames {
  /** Those that the advice is of. */
  readonly advised: string[];
  readonly #config: RepositoryConfig;

  constructor(config: RepositoryConfig, advised: string[]) {
    this.#config = config;
    this.advised = advised;
  }

  /** The advice's name for what the repository calls this. */
  named(written: string): string {
    return this.#config.clusters.find(({ aliases }) => aliases.includes(written))?.name ?? written;
  }

  /** Those of the settings, and those whose Secrets the repository holds. */
  ofArgo(near: Placed, context: Context): ArgoCluster[] {
    const listed = this.#config.clusters.map(({ name, aliases, server = '', labels, annotations }) => ({
      name: aliases[0] ?? name,
      server,
      labels: { ...labels, [SECRET_TYPE]: 'cluster' },
      annotations,
    }));
    const all: ArgoCluster[] = [...context.allOf(near, 'Secret').flatMap(clusterOfSecret), ...listed];
    return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
  }

  /** An address is named by a Secret, by the settings, or by the first label of its host, as in `https://prod-eu.example`. */
  ofDestination(application: Placed, context: Context): string[] | undefined {
    const [written, server] = ['name', 'server'].map((key) => textAt(application.object, 'spec', 'destination', key));
    const host = URL.parse(remoteServerOf(application) ?? '')?.hostname.split('.')[0];
    const name =
      written ??
      this.ofArgo(application, context).find((each) => server && each.server === server)?.name ??
      (host && this.advised.includes(this.named(host)) ? host : undefined);
    const named = name && this.named(name);
    return named && named !== LOCAL_CLUSTER.name ? [named] : undefined;
  }

  /** The folder under `clusters/` that holds a Flux object. The outermost source decides, since clusters may share a base there. */
  ofFlux({ source, object }: Placed): string[] | undefined {
    // With a kubeconfig of its own, it deploys to some other cluster.
    if (valueAt(object, ['spec', 'kubeConfig'])) return undefined;
    if (source.clusters) return source.clusters;
    const paths = [
      ...lineageOf(source)
        .toReversed()
        .map(({ entry }) => entry),
      source.fileOf?.(object),
    ];
    const folders = paths.flatMap((path = '') => /(?:^|\/)clusters\/(.+)\//.exec(path)?.[1] ?? [])[0]?.split('/');
    if (!folders) return undefined;
    // `clusters/prod/eu` may be called prod, eu or prod-eu.
    const names = folders
      .flatMap((folder, depth) => [folders.slice(0, depth + 1).join('-'), folder])
      .map((name) => this.named(name));
    return [names.findLast((name) => this.advised.includes(name)) ?? names[0]!];
  }

  /** What the repository says, or else the advice's clusters that the source's paths are named for. Empty where nothing tells. */
  of(source: Source): string[] {
    if (source.clusters) return source.clusters;
    const paths = lineageOf(source).flatMap((each) =>
      [...each.paths, each.entry ?? [], each.definers.flatMap((one) => one.source.fileOf?.(one.object) ?? [])].flat(),
    );
    const listed = this.#config.sources.flatMap(({ cluster, path }) =>
      cluster && paths.some((each) => isWithin(each, resolvePath('', path) ?? path)) ? cluster : [],
    );
    const words = paths.flatMap(wordsOf).map((word) => this.named(word));
    return listed.length > 0 ? [...new Set(listed)] : this.advised.filter((name) => words.includes(name));
  }
}
