// Renders sources, and then those that their objects define, down to the workloads.
import { isDeepStrictEqual } from 'node:util';
import { HeadroomError } from '../../model/errors.js';
import { groupBy } from '../../model/group-by.js';
import { Refusal } from '../patch/edits.js';
import { formOf } from './forms/index.js';
import { lineageOf, namespaceOf, nearness, type Context, type Placed, type Root, type Source } from './forms/source.js';
import type { KubeObject } from './objects.js';
import type { Tree } from './tree.js';

const MAX_DEPTH = 12;
const MAX_SOURCES = 20_000;

export interface Rendering {
  objects: KubeObject[];
  /** Why there are none. */
  problem?: string;
}

export interface Survey {
  sources: Source[];
  /** Of those that were rendered. */
  renderings: Map<Source, Rendering>;
}

export function placedIn({ sources, renderings }: Survey): Placed[] {
  return sources.flatMap((source) => renderings.get(source)?.objects.map((object) => ({ source, object })) ?? []);
}

export class Surveyor {
  readonly #shared: Omit<Context, 'tree' | 'lookUp' | 'allOf'>;
  readonly #namespaces: Set<string>;
  readonly #renderings = new Map<string, Promise<Rendering>>();

  /** `namespaces` are those of the workloads that are sought. */
  constructor(shared: Omit<Context, 'tree' | 'lookUp' | 'allOf'>, namespaces: Set<string>) {
    this.#shared = shared;
    this.#namespaces = namespaces;
  }

  /** A source whose digest is the same is not rendered again. */
  render(source: Source, afresh = false): Promise<Rendering> {
    const key = `${afresh} ${source.digest}`;
    const rendering =
      this.#renderings.get(key) ??
      source.render(afresh).then(
        (objects) => ({ objects }),
        (error: unknown) => {
          if (!(error instanceof Refusal)) throw error;
          return { objects: [], problem: error.message };
        },
      );
    this.#renderings.set(key, rendering);
    return rendering;
  }

  /** `known` has the objects that sources may refer to, such as a HelmRepository. */
  contextFor(tree: Tree, known?: Survey): Context {
    const placed = known ? placedIn(known) : [];
    const [byKind, byName] = [
      groupBy(placed, ({ object }) => object.kind),
      groupBy(placed, ({ object }) => `${object.kind}/${object.metadata.name}`),
    ];
    const nearestFirst = (near: Placed, all: Placed[] = []): Placed[] =>
      all.toSorted((a, b) => nearness(near.source, b.source) - nearness(near.source, a.source));
    return {
      ...this.#shared,
      tree,
      allOf: (near, kind) => nearestFirst(near, byKind.get(kind)),
      lookUp: (near, kind, name, namespace) =>
        nearestFirst(near, byName.get(`${kind}/${name}`)).find(
          (each) => !namespace || (namespaceOf(each) ?? namespace) === namespace,
        ),
    };
  }

  /** Without Helm, since the values of a release may come from any other source. */
  outline(tree: Tree, roots: Root[]): Promise<Survey> {
    return this.#expand(roots, this.contextFor(tree), (source) => source.form !== 'release');
  }

  /** A root that starts a controller which then deploys that same root, as in Flux's bootstrap, is no source of its own. */
  async survey(tree: Tree, roots: Root[]): Promise<Survey> {
    const context = this.contextFor(tree, await this.outline(tree, roots));
    const { sources, renderings } = await this.#expand(
      roots,
      context,
      (source) => source.matters?.(this.#namespaces) ?? true,
    );
    const tops = sources.flatMap((source) => {
      const top = lineageOf(source).at(-1);
      return top !== source && source.inputs.includes(top?.entry ?? '') ? top : [];
    });
    return { sources: sources.filter((source) => !tops.includes(source)), renderings };
  }

  async #expand(roots: Root[], context: Context, isWanted: (source: Source) => boolean): Promise<Survey> {
    const [sources, renderings, ids] = [[] as Source[], new Map<Source, Rendering>(), new Set<string>()];
    let level = roots.map((root): Source => Object.assign(root.open(context), { entry: root.entry }));
    for (let depth = 0; level.length > 0 && depth < MAX_DEPTH; depth++) {
      for (const source of level) {
        // One thing may be defined twice.
        while (ids.has(source.id)) source.id += '+';
        ids.add(source.id);
        sources.push(source);
      }
      if (sources.length > MAX_SOURCES)
        throw new HeadroomError(
          'usage',
          `The repository deploys more than ${MAX_SOURCES} things.`,
          'List what is not deployed under ignore in .headroom.yaml.',
        );
      const wanted = level.filter(isWanted);
      const results = await Promise.all(wanted.map((source) => this.render(source)));
      level = wanted.flatMap((source, index) => {
        const rendering = results[index] ?? { objects: [] };
        renderings.set(source, rendering);
        return rendering.objects.flatMap((object) => definedSources({ source, object }, context, renderings));
      });
    }
    return { sources, renderings };
  }
}

/** Flux and Argo CD often deploy their own definitions, which then define nothing new. */
function definedSources(definition: Placed, context: Context, renderings: Survey['renderings']): Source[] {
  const form = formOf(definition.object);
  if (!form) return [];
  const { kind, metadata } = definition.object;
  const isItself = (each: Placed | undefined): boolean =>
    each?.object.kind === kind &&
    each.object.metadata.name === metadata.name &&
    (namespaceOf(each) ?? namespaceOf(definition)) === namespaceOf(definition);
  // An Application that manages Argo CD itself also deploys, once more, all that was installed beside it.
  const isInstalledBy = (above: Source): boolean =>
    form.group === 'argoproj.io' &&
    above !== definition.source &&
    isDeepStrictEqual(above.clusters, definition.source.clusters) &&
    !!renderings.get(above)?.objects.some((object) => isDeepStrictEqual(object, definition.object));
  return lineageOf(definition.source).some((above) => isItself(above.definers[0]) || isInstalledBy(above))
    ? []
    : form.sourcesOf(definition, context);
}
