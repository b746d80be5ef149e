// Brings advice into a repository: finds each workload's source, edits the narrowest place, and proves it by rendering.
import { groupBy } from '../../model/group-by.js';
import { listed } from '../../model/text.js';
import type { TargetRef } from '../../model/workload.js';
import { chartPathsOf, type HelmPaths } from '../../schema/helm-paths.js';
import { REPOSITORY_CONFIG_FILE } from '../../schema/repository-config.js';
import { checkIsEditable, clustersOf, skipping, type WorkloadChange } from '../patch/change.js';
import { Refusal, valueAt, type Edit } from '../patch/edits.js';
import type { ProvenChange } from '../patch/proven.js';
import { SCALED_OBJECT } from '../patch/scaler.js';
import type { Edits } from '../pull-requests/ports.js';
import { settle } from './attempts.js';
import { inTurn, together, type Editing, type Placed, type Revision, type Source } from './forms/source.js';
import { ChartLacks } from './helm/release.js';
import { autoscalerEditsFor } from './hpa-manifest.js';
import type { Inventory } from './inventory.js';
import type { Live } from './live-workloads.js';
import { changedFields, titleOf, type KubeObject } from './objects.js';
import { pinnedFaults, prove, type Intent, type Proven } from './proof.js';
import type { Draft } from './tree.js';
import { applyEdits } from './yaml/edit-value.js';

type Wish = Intent & Revision;

/** The same object in each other source that is to get the change. */
function twinsOf(placed: Placed, live: Live, change: WorkloadChange, { locator, clusters }: Inventory): Placed[] {
  const { alsoEdits } = change;
  const { apiVersion, kind, metadata } = placed.object;
  if (!alsoEdits) return [];
  const isShared = ({ source }: Placed): boolean =>
    alsoEdits.includes(source.id) ||
    (placed.source !== locator.templateOf(live).source &&
      clusters.of(source).some((name) => name !== live.cluster && clustersOf(change).includes(name)));
  return locator
    .namesakesOf(live, { apiVersion, kind, name: metadata.name })
    .filter((each) => each.source !== placed.source && isShared(each));
}

/** What each object of a workload is to become, with its twins. One that says so already is left out. */
function wishesFor(change: WorkloadChange, inventory: Inventory, helmPaths?: HelmPaths): Wish[][] {
  checkIsEditable(change);
  const { fleet, locator } = inventory;
  const { key, namespace, workload, pods, scaling, advised } = change;
  const live = fleet.get(key)?.find(({ cluster }) => cluster === advised[0].item.status?.cluster);
  if (!live) throw new Refusal('The advice names no containers.');
  const wish = ({ source, object }: Placed, editsFor: (object: KubeObject) => Edit[]): Wish[] => {
    try {
      if (source.unnamedChart !== undefined)
        throw new Refusal(`has no known release. List it under releases in ${REPOSITORY_CONFIG_FILE}.`);
      const all = editsFor(object);
      const desired = applyEdits(object, all);
      // From here on a file may say otherwise than the cluster: it is the render that has to agree.
      const edits = all
        .filter((edit) => changedFields(object, applyEdits(object, [edit])).length > 0)
        .map((edit) => ({ ...edit, live: undefined }));
      return edits.length > 0
        ? [{ source, object, desired, edits, chartPaths: chartPathsOf({ namespace, ...workload }, helmPaths) }]
        : [];
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(`${titleOf(object)} in ${source.title} ${error.message}`) : error;
    }
  };
  const wishes = (placed: Placed, editsFor: (object: KubeObject) => Edit[]): Wish[][] => {
    const all = [placed, ...twinsOf(placed, live, change, inventory)].flatMap((each) => wish(each, editsFor));
    return all.length > 0 ? [all] : [];
  };
  const ofPods = pods ? wishes(locator.templateOf(live), () => pods.edits) : [];
  if (!scaling) return ofPods;
  const { object, successor } = scaling.whole;
  const converted = { ...SCALED_OBJECT, name: object.name };
  const has = (wanted: TargetRef): boolean => locator.namesakesOf(live, wanted).length > 0;
  const scaler = locator.scalerOf(live, successor && !has(object) && has(converted) ? converted : object);
  return [...ofPods, ...wishes(scaler, (manifest) => autoscalerEditsFor(manifest, scaling))];
}

/** Twins mostly come to the same edit of the same file, which is then made once. */
function onceEach(drafts: Draft[]): Draft {
  return (tree) => {
    const distinct =
      drafts.length > 1
        ? new Map(drafts.map((draft) => [JSON.stringify(draft(tree).editedFiles(tree)), draft])).values()
        : drafts;
    return inTurn([...distinct])(tree);
  };
}

/** `all` holds every wish of the run, so that one render can find the keys for all workloads of a release. */
async function draftsFor(wishes: Wish[][], all: Map<Source, Wish[]>, { readers }: Inventory): Promise<Draft[]> {
  const editing: Editing = {
    isOwn: readers.ownTest(wishes.flat().map(({ source }) => source)),
    revisionsOf: (source) => all.get(source) ?? [],
  };
  const byObject = wishes.map(async (twins) =>
    together(await Promise.all(twins.map((wish) => wish.source.ways(wish, editing))), onceEach),
  );
  return together(await Promise.all(byObject));
}

/** A Refusal says why no edit can be drafted. Nothing is proven. */
export async function checkIsWritable(
  inventory: Inventory,
  change: WorkloadChange,
  helmPaths?: HelmPaths,
): Promise<void> {
  const wishes = wishesFor(change, inventory, helmPaths);
  const drafts = await draftsFor(
    wishes,
    groupBy(wishes.flat(), ({ source }) => source),
    inventory,
  );
  // A chart that renders the release's own definition, as in an app of apps, refuses only when a draft is tried.
  let lack: ChartLacks | undefined;
  for (const draft of drafts) {
    try {
      draft(inventory.tree);
      return;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error instanceof ChartLacks) lack ??= error;
    }
  }
  if (lack) throw lack;
}

function asProven(
  change: WorkloadChange,
  intents: Intent[],
  files: string[],
  proven: Map<Intent, Proven>,
): ProvenChange {
  const followers = intents.flatMap((intent) => proven.get(intent)?.followers ?? []);
  const setsCount = intents.some(
    ({ object }) => object.kind === change.workload.kind && valueAt(object, ['spec', 'replicas']) !== undefined,
  );
  const notes = [
    ...(followers.length > 0
      ? [`The chart gives the same resources to the init container ${listed(followers)}, which follows.`]
      : []),
    ...(setsCount && change.endState.scaling
      ? ["Its manifest sets spec.replicas, which resets the HPA's count when it is applied."]
      : []),
  ];
  const objects = intents.map((intent) => ({
    object: titleOf(intent.object),
    fields: (proven.get(intent)?.fields ?? []).map(({ name, from, to }) => ({ name, from, to })),
  }));
  return {
    change: { ...change, notes: [...change.notes, ...notes] },
    source: intents[0]?.source.title ?? '',
    files,
    objects,
  };
}

/** The edits for these changes, proven together. Nothing is written. */
export async function editRepository(
  inventory: Inventory,
  changes: WorkloadChange[],
  helmPaths?: HelmPaths,
): Promise<Edits> {
  const { roots, surveyor, survey } = inventory;
  const reasons = new Map<WorkloadChange, string>();
  async function unlessRefused<T>(change: WorkloadChange, work: () => T | Promise<T>): Promise<T[]> {
    try {
      return [await work()];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      reasons.set(change, error.message);
      return [];
    }
  }

  const wished = (
    await Promise.all(
      changes.map((change) =>
        unlessRefused(change, () => ({ change, wishes: wishesFor(change, inventory, helmPaths) })),
      ),
    )
  ).flat();
  const bySource = groupBy(
    wished.flatMap(({ wishes }) => wishes.flat()),
    ({ source }) => source,
  );
  const planned = wished
    .filter(({ wishes }) => wishes.length > 0)
    .map(({ change, wishes }) =>
      unlessRefused(change, async () => ({
        change,
        wishes,
        intents: wishes.flat(),
        ways: await draftsFor(wishes, bySource, inventory),
      })),
    );
  const attempts = (await Promise.all(planned)).flat();

  const { tree, proven, accepted, refused } = await settle(attempts, inventory.tree, async (edited, intents) => {
    const faults = pinnedFaults(
      intents,
      edited.editedFiles().map(({ path }) => path),
    );
    return faults.length > 0
      ? { faults, proven: new Map() }
      : prove(survey, await surveyor.survey(edited, roots), intents, surveyor);
  });
  for (const [{ change }, reason] of refused) reasons.set(change, reason);
  return {
    files: tree.editedFiles(),
    changed: attempts.flatMap((attempt) => {
      const files = accepted.get(attempt);
      return files
        ? asProven(
            attempt.change,
            attempt.wishes.map(([own]) => own!),
            files,
            proven,
          )
        : [];
    }),
    alreadyMade: wished.filter(({ wishes }) => wishes.length === 0).map(({ change }) => change.key),
    skipped: changes
      .filter((change) => reasons.has(change))
      .map((change) => skipping(change.advised[0].item, reasons.get(change) ?? '')),
  };
}
