// The rendered objects that a live workload could have come from, and how well each fits.
import { posix } from 'node:path';
import { groupBy } from '../../model/group-by.js';
import { apiGroupOf, type TargetRef } from '../../model/workload.js';
import { REPOSITORY_CONFIG_FILE } from '../../schema/repository-config.js';
import { HPA_KIND, SCALED_OBJECT } from '../patch/scaler.js';
import { namespaceOf, type Placed } from './forms/source.js';
import { UNKNOWN_RELEASE } from './helm/release.js';
import { agreementOf, containersOf, type Agreement } from './live-match.js';
import type { Live } from './live-workloads.js';
import { textAt, type KubeObject } from './objects.js';
import { serviceWordsOf, wordsOf } from './path-words.js';
import { placedIn, type Survey } from './survey.js';
import { isWithin } from './tree.js';

const UNEXPLAINED = `lacks settings that the cluster has. List its release under releases in ${REPOSITORY_CONFIG_FILE}.`;

export interface Candidate extends Placed, Agreement {
  /** For a chart whose release has no name: the names that would give the live one. None where any would. */
  releases: string[];
}

/** `helm create` leaves these out of a name where the release's holds them. The label has the chart's short name, if any. */
function omissibleNames({ source, object }: Placed): string[] {
  return [source.unnamedChart, textAt(object, 'metadata', 'labels', 'app.kubernetes.io/name')].flatMap(
    (name) => name ?? [],
  );
}

/** What a text that was rendered for an unknown release would be for this one. */
function forRelease(text: string, release: string, placed: Placed): string {
  return omissibleNames(placed)
    .filter((name) => release.includes(name))
    .reduce((shortened, name) => shortened.replaceAll(`${UNKNOWN_RELEASE}-${name}`, UNKNOWN_RELEASE), text)
    .replaceAll(UNKNOWN_RELEASE, release);
}

function releasesFor(placed: Placed, live: string): string[] {
  const rendered = placed.object.metadata.name;
  const releases = ['', ...omissibleNames(placed)].flatMap((omitted) => {
    const pattern = omitted ? rendered.replace(`${UNKNOWN_RELEASE}-${omitted}`, UNKNOWN_RELEASE) : rendered;
    const [prefix = '', suffix = ''] = pattern.split(UNKNOWN_RELEASE);
    const name = live.slice(prefix.length, live.length - suffix.length);
    return name && prefix + name + suffix === live && name.includes(omitted) ? name : [];
  });
  return [...new Set(releases)];
}

/** Where nothing else says which namespace or release it is for, `envs/prod` or `values-prod.yaml` does. */
export function namedFor(candidate: Candidate, { namespace }: Live): number {
  const { source, releases } = candidate;
  if (namespaceOf(candidate)) return 0;
  const words = wordsOf(source.paths.at(-1) ?? '');
  const isMentioned = (name: string): boolean => name !== source.unnamedChart && words.includes(name);
  return Number(isMentioned(namespace)) + Number(releases.some(isMentioned));
}

/**
 * Equal sizes pick among a chart's own files of values. They never identify a file outside the chart whose path may name
 * a service and does not name this one, nor any file that is named for another of the live workloads.
 */
function isForAnotherService({ source, releases }: Candidate, live: Live, fleetNames: Set<string>): boolean {
  const [chart = '', file] = [source.paths[0], source.paths.at(-1)];
  if (source.unnamedChart === undefined || file === undefined || source.homes.at(-1) !== file) return false;
  const { namespace, template, cluster = '' } = live;
  const isInChart = file !== chart && isWithin(file, chart);
  const words = serviceWordsOf(isInChart ? posix.relative(chart, file) : file, [
    source.unnamedChart,
    namespace,
    cluster,
    ...releases,
  ]);
  const isItsOwn = (word: string): boolean => `-${template.name}-`.includes(`-${word}-`) || releases.includes(word);
  const isNamed = wordsOf(file).some(
    (word) => word !== source.unnamedChart && (word === template.name || releases.includes(word)),
  );
  return !isNamed && !words.some(isItsOwn) && words.some((word) => !isInChart || fleetNames.has(word));
}

/** Of the sources of one Application that render the same object, the last wins. */
function withoutOverridden(all: Placed[]): Placed[] {
  const isOverriddenBy = (one: Placed, later: Placed): boolean =>
    !!one.source.definers[0] &&
    one.source !== later.source &&
    one.source.definers[0] === later.source.definers[0] &&
    namespaceOf(one) === namespaceOf(later);
  return all.filter((one, index) => !all.slice(index + 1).some((later) => isOverriddenBy(one, later)));
}

export class Candidates {
  readonly #survey: Survey;
  /** What has a name that depends on an unknown release is under the empty name. */
  readonly #byName: Map<string, Placed[]>;

  readonly #fleetNames: Set<string>;

  constructor(survey: Survey, fleet: Live[]) {
    this.#fleetNames = new Set(fleet.flatMap(({ namespace, template }) => [namespace, template.name]));
    this.#survey = survey;
    this.#byName = groupBy(placedIn(survey), ({ object }) => {
      const { name } = object.metadata;
      return `${apiGroupOf(object)}/${object.kind}/${name.includes(UNKNOWN_RELEASE) ? '' : name}`;
    });
  }

  /** Those that have this kind and name, in the namespace or in none. */
  named(wanted: TargetRef, namespace: string): Candidate[] {
    const [exact = [], unnamed = []] = [wanted.name, ''].map((name) =>
      this.#byName.get(`${apiGroupOf(wanted)}/${wanted.kind}/${name}`),
    );
    const guessed = unnamed.flatMap((each) => {
      const releases = releasesFor(each, wanted.name);
      return releases.length > 0 ? { ...each, releases, gaps: 0 } : [];
    });
    return [...withoutOverridden(exact).map((each) => ({ ...each, releases: [], gaps: 0 })), ...guessed].filter(
      (each) => (namespaceOf(each) ?? namespace) === namespace,
    );
  }

  templatesOf(live: Live): Candidate[] {
    return this.named(live.template, live.namespace).flatMap((candidate) => {
      const {
        source,
        releases: [release],
      } = candidate;
      const isGuess = source.unnamedChart !== undefined;
      if (isForAnotherService(candidate, live, this.#fleetNames)) return [];
      // A container may be named for its release too.
      const object = release
        ? (JSON.parse(forRelease(JSON.stringify(candidate.object), release, candidate)) as KubeObject)
        : candidate.object;
      const lacking = live.containers.find((name) => !containersOf(object).some((each) => each.name === name));
      if (lacking) return isGuess ? [] : { ...candidate, conflict: `has no container ${lacking}.` };

      const pods = agreementOf(object, live.plans);
      const scaler = this.#scalerBeside(candidate);
      const scaling =
        scaler?.kind === HPA_KIND && live.scaler?.kind === HPA_KIND ? agreementOf(scaler, live.plans) : undefined;
      // A guessed release may be installed with values from anywhere, which would override an edit.
      const unexplained = isGuess && pods.gaps > 0 ? UNEXPLAINED : undefined;
      const conflict = pods.conflict ?? (scaling?.conflict && `has an HPA that ${scaling.conflict}`) ?? unexplained;
      // A plain file is one of several that are applied together.
      const isScalerAmiss = source.form !== 'file' && !scaler !== !live.scaler;
      return { ...candidate, conflict, gaps: pods.gaps + Number(isScalerAmiss) };
    });
  }

  #scalerBeside({ source, object }: Placed): KubeObject | undefined {
    return this.#survey.renderings
      .get(source)
      ?.objects.find(
        (each) =>
          [HPA_KIND, SCALED_OBJECT.kind].includes(each.kind) &&
          (each.metadata.namespace ?? source.namespace) === (object.metadata.namespace ?? source.namespace) &&
          (textAt(each, 'spec', 'scaleTargetRef', 'kind') ?? 'Deployment') === object.kind &&
          textAt(each, 'spec', 'scaleTargetRef', 'name') === object.metadata.name,
      );
  }
}
