// Who reads each file of a repository, and so whom an edit of it reaches.
import { groupBy } from '../../model/group-by.js';
import { lowestBy } from '../../recommend/statistics.js';
import { homesOf, lineageOf, type Placed, type Source } from './forms/source.js';
import type { Survey } from './survey.js';

/** The sources, with those that define them or hold their values. */
function withDefiners(sources: Source[]): Set<string> {
  const all = sources.flatMap((source) => [source, ...source.definers.map((each) => each.source)]).flatMap(lineageOf);
  return new Set(all.map(({ id }) => id));
}

export class Readers {
  /** A source is there once for each time that it reads the file. */
  readonly #byHome: Map<string, { source: Source }[]>;

  constructor({ sources }: Survey) {
    const uses = sources.flatMap((source) =>
      [...source.inputs, ...new Set(source.homes.filter((home) => !source.inputs.includes(home)))].map((home) => ({
        home,
        source,
      })),
    );
    this.#byHome = groupBy(uses, ({ home }) => home);
  }

  #of(home: string): Source[] {
    return this.#byHome.get(home)?.map(({ source }) => source) ?? [];
  }

  /** For an edit of these sources together: whether a file, or another home, reaches them and nothing else. */
  ownTest(edited: Source[]): (home: string) => boolean {
    const inside = withDefiners(edited);
    const pinned = new Set(edited.flatMap(lineageOf).flatMap((source) => source.pinned?.paths ?? []));
    return (home) => {
      const readers = this.#of(home);
      return !pinned.has(home) && readers.every(({ id }) => inside.has(id)) && new Set(readers).size === readers.length;
    };
  }

  /**
   * Of the homes of an object that only its namesakes read, the one that the fewest of them do, with those sources. Undefined
   * where each of its homes reaches some other workload's source too.
   */
  narrowestHome(placed: Placed, namesakes: Placed[]): { home: string; sources: Source[] } | undefined {
    const sources = namesakes.map(({ source }) => source);
    const inside = withDefiners(sources);
    const homes = homesOf(placed)
      .toReversed()
      .flatMap((home) => {
        const readers = this.#of(home);
        return readers.every(({ id }) => inside.has(id))
          ? { home, sources: sources.filter((each) => readers.includes(each)) }
          : [];
      });
    return homes.length > 0 ? lowestBy(homes, (each) => each.sources.length) : undefined;
  }
}
