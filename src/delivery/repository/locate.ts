// Decides which source each live workload comes from.
import { groupBy } from '../../model/group-by.js';
import { listed } from '../../model/text.js';
import type { TargetRef } from '../../model/workload.js';
import { REPOSITORY_CONFIG_FILE } from '../../schema/repository-config.js';
import { Refusal } from '../patch/edits.js';
import { HPA_KIND } from '../patch/scaler.js';
import { Candidates, namedFor, type Candidate } from './candidates.js';
import { hasUnnamedServer, type Clusters } from './clusters.js';
import { STANDING, lineageOf, namespaceOf, nearness, type Placed, type Source } from './forms/source.js';
import { agreementOf } from './live-match.js';
import type { Live } from './live-workloads.js';
import type { Survey } from './survey.js';
import { folderOf, isWithin } from './tree.js';

const MAX_NAMED = 4;
const MAX_SUSPECTS = 2;

/** Those with the highest first score, of them those with the highest second, and so on. */
function best<T>(all: T[], ...scores: ((item: T) => number | boolean)[]): T[] {
  return scores.reduce((left, score) => {
    const highest = left.reduce((most, item) => Math.max(most, Number(score(item))), -Infinity);
    return left.filter((item) => Number(score(item)) === highest);
  }, all);
}

/** The files that declare an object and each object that leads to it. */
function declaringFiles(placed: Placed): string[] {
  const chain = [placed, ...lineageOf(placed.source).flatMap(({ definers }) => definers.slice(0, 1))];
  return chain.flatMap(({ source, object }) => source.fileOf?.(object) ?? []);
}

function isDeployedFrom({ within }: Live, source: Source, files: string[] = []): boolean {
  const paths = [...files, ...lineageOf(source).flatMap((each) => [...each.paths, each.entry ?? []].flat())];
  return within.every((folder) => folder === '' || paths.some((path) => isWithin(path, folder)));
}

/** The folder that the repository names for the workload, or the one that the user named. Not one below it. */
function isNamedFolder({ parent, form, paths: [path] }: Source, { within }: Live): boolean {
  return !parent && path !== undefined && within.includes(form === 'file' ? folderOf(path) : path);
}

/** What the repository says comes before what agrees: a source that is ahead of the cluster is still the source. */
function likeliest(all: Candidate[], live: Live, clusters: Clusters): Candidate[] {
  const isFor = ({ source }: Candidate): boolean => !!live.cluster && clusters.of(source).includes(live.cluster);
  const mayBeFor = (each: Candidate): boolean => !live.cluster || clusters.of(each.source).length === 0 || isFor(each);
  return best(
    all.filter((each) => mayBeFor(each) && isDeployedFrom(live, each.source, declaringFiles(each))),
    ({ source }) => source.standing === STANDING.pointedAt,
    isFor,
    (each) => namespaceOf(each) !== undefined,
    (each) => namedFor(each, live),
    ({ conflict }) => !conflict,
  );
}

/** What would tell these sources apart, as the start of a sentence that ends in the repository's settings. */
function howToChoose(sources: Source[], live: Live): string {
  if (!live.cluster && sources.every(({ clusters }) => clusters))
    return 'Give the advice its --cluster-name, or name its source under sources';
  if (live.cluster && sources.every(hasUnnamedServer)) return "Give each cluster's name and server under clusters";
  // No path under sources tells a chart's defaults from the files of values in its folder.
  return sources.flatMap(lineageOf).some(({ unnamedChart }) => unnamedChart !== undefined)
    ? 'List its release under releases, or the files that are never deployed under ignore,'
    : 'Name the folder or file that deploys it under sources';
}

export class Locator {
  readonly #survey: Survey;
  readonly #clusters: Clusters;
  readonly #candidates: Candidates;
  readonly #namesakes: Map<Live, Candidate[]>;
  readonly #chosen: Map<Live, Candidate[]>;
  readonly #claims: Map<Source, { live: Live; claim: Candidate }[]>;

  /** `fleet` has every live workload that is known, since one source may deploy several. */
  constructor(survey: Survey, fleet: Live[], clusters: Clusters) {
    this.#clusters = clusters;
    this.#survey = survey;
    this.#candidates = new Candidates(survey, fleet);
    this.#namesakes = new Map(fleet.map((live) => [live, this.#candidates.templatesOf(live)]));
    const claimsOf = (found: Map<Live, Candidate[]>): Map<Source, { live: Live; claim: Candidate }[]> =>
      groupBy(
        [...found].flatMap(([live, all]) => all.map((claim) => ({ live, claim }))),
        ({ claim }) => claim.source,
      );

    const possible = claimsOf(this.#namesakes);
    this.#chosen = new Map(
      [...this.#namesakes].map(([live, all]) => {
        const likely = best(
          likeliest(all, live, clusters),
          ({ gaps }) => -gaps,
          ({ source }) => source.standing,
        );
        // Of one chart's files of values, the real one explains all of the release's workloads.
        const explained = ({ source }: Candidate): number =>
          source.unnamedChart === undefined
            ? 0
            : (possible.get(source) ?? []).filter(
                (each) => each.live.namespace === live.namespace && !each.claim.conflict,
              ).length;
        const supported = [...groupBy(likely, ({ source }) => source.unnamedChart).values()].flatMap((each) =>
          best(each, explained),
        );
        const isItself = ({ source }: Candidate): boolean => isNamedFolder(source, live);
        return [live, best(supported, isItself, (each) => isItself(each) && each.source.paths.length === 1)];
      }),
    );
    this.#claims = claimsOf(this.#chosen);
  }

  /** Each object of this kind and name in the workload's namespace, whatever cluster it is for. */
  namesakesOf(live: Live, wanted: TargetRef): Placed[] {
    return this.#candidates.named(wanted, live.namespace);
  }

  /** A Refusal says why there is not exactly one, or which other workload it may deploy too. */
  templateOf(live: Live): Candidate {
    const chosen = this.#only(this.#chosen.get(live) ?? [], live.template, live);
    const rival = this.#claims.get(chosen.source)?.find(({ live: other, claim }) => {
      const isCertain = this.#chosen.get(other)?.length === 1;
      if (other.key === live.key || (claim.conflict && other.template.name !== live.template.name)) return false;
      if (claim.object === chosen.object) return isCertain || namedFor(chosen, live) === 0;
      const mayShareName =
        chosen.releases.length * claim.releases.length === 0 ||
        claim.releases.some((name) => chosen.releases.includes(name));
      return (
        chosen.source.unnamedChart !== undefined && isCertain && !(other.namespace === live.namespace && mayShareName)
      );
    });
    if (!rival) return chosen;
    throw new Refusal(
      `${chosen.source.title} names no namespace or release, and may deploy ${rival.live.key} too. Give each its own file or overlay, or list them in ${REPOSITORY_CONFIG_FILE}.`,
    );
  }

  /** The name that explains the most of the workloads which an unnamed chart is chosen for. */
  releaseOf(live: Live): string {
    const { source, releases } = this.templateOf(live);
    const votes = (this.#claims.get(source) ?? []).flatMap((each) =>
      each.live.namespace === live.namespace && !each.claim.conflict ? each.claim.releases : [],
    );
    const [name] = best(releases.length > 0 ? releases : votes, (each) => votes.filter((vote) => vote === each).length);
    return name ?? source.unnamedChart ?? '';
  }

  /** An HPA that is nearer to another copy of the workload belongs to that one. */
  scalerOf(live: Live, wanted: TargetRef): Placed {
    const copies = this.#namesakes.get(live) ?? [];
    const own = copies.length > 0 ? this.templateOf(live).source : undefined;
    const all = this.#candidates
      .named(wanted, live.namespace)
      .filter(({ source }) => !own || copies.every((copy) => nearness(source, copy.source) <= nearness(source, own)))
      .map((each) => (each.object.kind === HPA_KIND ? { ...each, ...agreementOf(each.object, live.plans) } : each));
    const beside = all.filter(({ source }) => source === own && source.form !== 'file');
    return this.#only(beside.length > 0 ? beside : likeliest(all, live, this.#clusters), wanted, live);
  }

  #only(candidates: Candidate[], wanted: TargetRef, live: Live): Candidate {
    const [first] = candidates;
    const what = `${wanted.kind} ${wanted.name}`;
    if (!first) {
      const elsewhere = [...new Set(this.namesakesOf(live, wanted).flatMap(({ source }) => this.#clusters.of(source)))];
      if (
        live.cluster &&
        elsewhere.length > 0 &&
        !elsewhere.includes(live.cluster) &&
        this.#suspects(wanted, live).length === 0
      )
        throw new Refusal(
          `The repository deploys ${what} to ${listed(elsewhere)}, and the advice is of ${live.cluster}. If that is one of them, give its alias under clusters in ${REPOSITORY_CONFIG_FILE}.`,
        );
      const folder = live.within.findLast(Boolean);
      const where = folder ? `that is deployed from ${folder}` : 'in the repository';
      throw new Refusal(
        [`Nothing ${where} renders ${what} in ${live.namespace}.`, ...this.#suspects(wanted, live)].join(' '),
      );
    }
    if (first.conflict) throw new Refusal(`${what} in ${first.source.title} ${first.conflict}`);
    const titles = [
      ...candidates.map(({ source }) => source.title),
      ...this.#brokenTwins(first, live).map(({ title }) => `${title} (which does not render)`),
    ];
    if (titles.length === 1) return first;
    const shown = [
      ...titles.slice(0, MAX_NAMED),
      ...(titles.length > MAX_NAMED ? [`${titles.length - MAX_NAMED} more`] : []),
    ];
    const fix = howToChoose(
      candidates.map(({ source }) => source),
      live,
    );
    throw new Refusal(`${what} could come from ${listed(shown)}. ${fix} in ${REPOSITORY_CONFIG_FILE}.`);
  }

  /** Environments for the same namespace and on the same files, any of which could be the real one. */
  #brokenTwins(chosen: Candidate, live: Live): Source[] {
    if (isNamedFolder(chosen.source, live) || namedFor(chosen, live) > 0) return [];
    const [file] = declaringFiles(chosen);
    const holder = lineageOf(chosen.source).find(({ inputs }) => inputs.includes(file ?? ''));
    return this.#survey.sources.filter(
      (source) =>
        holder &&
        this.#survey.renderings.get(source)?.problem &&
        source.standing >= holder.standing &&
        (!live.cluster || (source.clusters?.includes(live.cluster) ?? true)) &&
        source.namespace === holder.namespace &&
        source.inputs.includes(file ?? '') &&
        isDeployedFrom(live, source, [file ?? '']),
    );
  }

  /** What might have held it, had it rendered. */
  #suspects({ name }: TargetRef, { namespace, cluster }: Live): string[] {
    const problemOf = (source: Source): string | undefined =>
      this.#survey.renderings.get(source)?.problem ?? source.problemWith?.(name);
    const suspects = best(
      this.#survey.sources.filter(
        (source) =>
          (source.namespace ?? namespace) === namespace &&
          (!cluster || (source.clusters?.includes(cluster) ?? true)) &&
          problemOf(source),
      ),
      ({ title }) => title.split(/[^\w-]+/).some((word) => word.length > 2 && name.includes(word)),
      (source) => source.namespace === namespace,
    );
    return suspects.slice(0, MAX_SUSPECTS).map((source) => `Rendering ${source.title} failed: ${problemOf(source)}`);
  }
}
