// Compares the repository as it renders before and after an edit. Only what was intended may differ.
import { groupBy } from '../../model/group-by.js';
import { listed, truncate } from '../../model/text.js';
import { REPOSITORY_CONFIG_FILE } from '../../schema/repository-config.js';
import { mapsIn, valueAt, type JsonMap } from '../patch/edits.js';
import { templatePathOf } from '../patch/pod-edits.js';
import { lineageOf, type Placed, type Source } from './forms/source.js';
import { containersOf } from './live-match.js';
import { changedFields, idOf, mapAt, titleOf, type FieldChange, type KubeObject } from './objects.js';
import type { Survey, Surveyor } from './survey.js';

/** Charts restart pods on new values through a hash in an annotation. */
const CHECKSUM = /^[\da-f]{32,}$/;

export interface Intent extends Placed {
  desired: KubeObject;
}

export interface Proven {
  /** All that differs in the object. */
  fields: FieldChange[];
  /** The init containers that take the value of a container that changes. */
  followers: string[];
}

export interface Fault {
  message: string;
  /** Where it is the object of an intent that is not as intended. */
  intent?: Intent;
}

export interface Verdict {
  faults: Fault[];
  proven: Map<Intent, Proven>;
}

function followersOf(before: KubeObject, after: KubeObject): string[] {
  const initsOf = (object: KubeObject): JsonMap[] =>
    mapsIn(valueAt(object, [...templatePathOf(object), 'spec', 'initContainers'])).filter(
      ({ restartPolicy }) => restartPolicy !== 'Always',
    );
  const isSame = (a: unknown, b: unknown): boolean =>
    changedFields(mapAt(a, 'resources'), mapAt(b, 'resources')).length === 0;
  return initsOf(before).flatMap((was) => {
    const is = initsOf(after).find(({ name }) => name === was.name);
    const follows = containersOf(before).some(
      (leader) =>
        isSame(was, leader) &&
        isSame(
          is,
          containersOf(after).find(({ name }) => name === leader.name),
        ),
    );
    return follows && !isSame(was, is) ? String(was.name) : [];
  });
}

/** An id can repeat, in a chart that writes one object twice. */
function byId(objects: KubeObject[]): Map<string, KubeObject> {
  return new Map(
    [...groupBy(objects, idOf)].flatMap(([id, all]) => all.map((object, index) => [`${id}#${index}`, object] as const)),
  );
}

/** A chart may make up a password, a certificate or a name each time. A second render of the same values shows where. */
function noiseBetween(first: KubeObject[], second: KubeObject[]): (id: string, kind: string, field: string) => boolean {
  const [a, b] = [byId(first), byId(second)];
  const renamedKinds = [...a].flatMap(([id, { kind }]) => (b.has(id) ? [] : kind));
  return (id, kind, field) =>
    a.size === b.size &&
    (b.has(id) ? changedFields(a.get(id), b.get(id)).some(({ name }) => name === field) : renamedKinds.includes(kind));
}

/** Only a value that advice sets is shown: any other may be a secret. */
function wordsFor({ name, from, to }: FieldChange, isIntended: boolean, object: KubeObject, source: Source): string {
  const isGuess = source.unnamedChart !== undefined;
  const where = isGuess
    ? source.title
    : `${titleOf(object)} in ${source.title}${source.clusters ? `, which deploys to ${listed(source.clusters)}` : ''}`;
  const fix = isGuess ? ` If that is never deployed, list it under ignore in ${REPOSITORY_CONFIG_FILE}.` : '';
  if (name === 'apiVersion' || name === 'kind') return `The edit would add or remove ${where}.${fix}`;
  if (!isIntended) return `The edit would also change ${name} of ${where}.${fix}`;
  const [wanted, got] = [from, to].map((value) => truncate(JSON.stringify(value ?? null), 40));
  return `With the edit, ${where} has ${got} for ${name}, and not ${wanted}. Something overrides it.`;
}

async function compare(
  old: Source,
  edited: Source,
  intents: Intent[],
  definerIds: Set<string>,
  surveyor: Surveyor,
): Promise<Verdict> {
  const verdict: Verdict = { faults: [], proven: new Map() };
  const [was, is] = await Promise.all([surveyor.render(old), surveyor.render(edited)]);
  if (was.problem)
    verdict.faults.push({ message: `The edit reaches ${old.title}, which does not render: ${was.problem}` });
  else if (is.problem) verdict.faults.push({ message: `With the edit, ${old.title} does not render: ${is.problem}` });
  if (verdict.faults.length > 0) return verdict;

  const expected = byId(was.objects.map((object) => intents.find((each) => each.object === object)?.desired ?? object));
  const actual = byId(is.objects);
  for (const [id, object] of new Map([...actual, ...expected])) {
    if (definerIds.has(`${old.id} ${idOf(object)}`)) continue;
    const intent = intents.find(({ desired }) => desired === object);
    const followers = intent ? followersOf(intent.object, actual.get(id) ?? intent.object) : [];
    const intended = intent ? changedFields(intent.object, intent.desired).map(({ name }) => name) : [];
    const isAllowed = ({ name, segments, from, to }: FieldChange): boolean =>
      followers.some((each) => name.includes(`.initContainers[${each}].resources.`)) ||
      (!!intent && segments.includes('annotations') && [from, to].every((value) => CHECKSUM.test(String(value))));
    const differing = changedFields(expected.get(id), actual.get(id)).filter((change) => !isAllowed(change));

    const mayBeNoise = differing.length > 0 && !differing.some(({ name }) => intended.includes(name));
    const isNoise = mayBeNoise ? noiseBetween(was.objects, (await surveyor.render(old, true)).objects) : () => false;
    const fault = differing.find(({ name }) => !isNoise(id, object.kind, name));
    if (fault) verdict.faults.push({ intent, message: wordsFor(fault, intended.includes(fault.name), object, old) });
    else if (intent) {
      const fields = changedFields(intent.object, actual.get(id)).filter(
        ({ name }) => !differing.some((each) => each.name === name),
      );
      verdict.proven.set(intent, { followers, fields });
    }
  }
  return verdict;
}

/** An edit of a file that its source reads at another revision renders well here, and would never be deployed. */
export function pinnedFaults(intents: Intent[], editedPaths: string[]): Fault[] {
  return intents.flatMap((intent) =>
    lineageOf(intent.source).flatMap(({ pinned, title }) => {
      const path = pinned?.paths.find((each) => editedPaths.includes(each));
      const fix = `If this branch is promoted to it, list it under revisions in ${REPOSITORY_CONFIG_FILE}.`;
      return path
        ? {
            intent,
            message: `${title} reads ${path} at the revision ${pinned!.revision}, so an edit here would not be deployed. ${fix}`,
          }
        : [];
    }),
  );
}

export async function prove(before: Survey, after: Survey, intents: Intent[], surveyor: Surveyor): Promise<Verdict> {
  const [earlier, later] = [
    new Map(before.sources.map((each) => [each.id, each])),
    new Map(after.sources.map((each) => [each.id, each])),
  ];
  const bySource = groupBy(intents, ({ source }) => source.id);
  // What says how an edited source is rendered may change, since what it renders is compared.
  const definerIds = new Set(
    [...bySource.keys()]
      .flatMap((id) => [earlier.get(id), later.get(id)].flatMap((source) => (source ? lineageOf(source) : [])))
      .flatMap((source) => source.definers.map((each) => `${each.source.id} ${idOf(each.object)}`)),
  );
  const verdicts = await Promise.all(
    before.sources.flatMap((old) => {
      const [edited, own] = [later.get(old.id), bySource.get(old.id)];
      return edited && (own ?? edited.digest !== old.digest)
        ? compare(old, edited, own ?? [], definerIds, surveyor)
        : [];
    }),
  );
  const strangers = [...before.sources, ...after.sources].filter(({ id }) => !earlier.has(id) || !later.has(id));
  return {
    faults: [
      ...verdicts.flatMap(({ faults }) => faults),
      ...strangers.map(({ title }) => ({ message: `The edit would add or remove ${title}.` })),
    ],
    proven: new Map(verdicts.flatMap(({ proven }) => [...proven])),
  };
}
