// All that a workload's page shows follows from this one state, so no two cards can disagree.
import { canonicalJson } from '../../model/canonical-json.js';
import { messageOf } from '../../model/errors.js';
import { runsToCompletion } from '../../model/workload.js';
import { adviceOffer, eventOffer, nextOffer, type Offer } from '../../recommend/offer.js';
import { leadOffer } from '../../report/offer-view.js';
import { stepTitle } from '../../report/step-sentence.js';
import type { Advice } from '../../schema/advice.js';
import type { Brief, Series } from '../../schema/api.js';
import { advisedPlanName, type ReplayedName } from '../../schema/plans.js';
import type { Recommendation, RecommendationStatus } from '../../schema/recommendation.js';
import type { EventAdvice } from '../../schema/rollout.js';
import { call, type Address, type Body } from '../api.js';
import { fill, h, type Child } from '../dom.js';
import { keepingPlace } from '../place.js';

/** Five-minute steps over two weeks: fine enough for a day's view. */
export const CHART_POINTS = 4100;
/** About one for each hour, so that short runs make a line and not specks. */
const JOB_CHART_POINTS = 340;

export interface Choice {
  plan: 'recommended' | 'scheduled';
  /** All the way, and not only the next step. */
  isWhole: boolean;
  /** An event's patch or undo, in place of the advice. */
  event?: { name: string; kind: (typeof EVENT_KINDS)[number] };
}

export const EVENT_KINDS = ['event', 'event-undo'] as const;

export function hasEventPatch({ hpa }: Advice, { withheld }: EventAdvice): boolean {
  return !!hpa && !hpa.floorDelivery && !withheld;
}

/** The status, with the offer that the reader has chosen to see. */
export interface Shown extends Choice {
  status: RecommendationStatus;
  name: ReplayedName;
  /** Absent where there is no advice. */
  offer?: Offer;
}

export interface State {
  item: Recommendation;
  brief: Brief;
  /** The same object for as long as the advice and the choice are the same. */
  shown?: Shown;
  /** A text where the history could not be read. */
  series?: Series | string;
  /** What the reader has changed in what-if. A text where a box holds nothing usable. */
  trial?: Body<'replayWhatIf'> | string;
}

function shownOf(status: RecommendationStatus, choice: Choice): Shown {
  const advisedName = advisedPlanName(status.hpa);
  const plan = status.hpa?.[choice.plan] ? choice.plan : advisedName;
  const { isWhole } = choice;
  const event = status.events?.find(({ name }) => name === choice.event?.name);
  if (choice.event && event && hasEventPatch(status, event))
    return {
      status,
      plan: advisedName,
      isWhole,
      event: choice.event,
      name: 'current',
      offer: eventOffer(status, event, choice.event.kind),
    };
  const next = nextOffer(status, plan);
  // Taking the floor on is a step of its own, also where the plan without one is reached.
  const isStep = !isWhole && (stepTitle(next) !== undefined || (plan === 'scheduled' && plan !== advisedName));
  const name = !isStep ? plan : stepTitle(next) ? 'step' : advisedName;
  return { status, plan, isWhole, name, offer: isStep ? next : adviceOffer(status, plan) };
}

/** Slack's records and a snooze change a status, and none of its numbers. */
function adviceIn({ status }: Recommendation): string {
  return canonicalJson({ ...status, notices: undefined, snooze: undefined });
}

export class WorkloadState {
  readonly at: Address;
  /** What the reader has typed in what-if, by each box's label. It outlasts new advice and another choice of plan. */
  readonly typed = new Map<string, string>();
  #state!: State;
  #asked: Partial<Choice>;
  #latest?: AbortController;
  readonly #watchers = new Set<(before: State) => void>();

  constructor(at: Address, asked: Partial<Choice>) {
    this.at = at;
    this.#asked = asked;
  }

  get now(): State {
    return this.#state;
  }

  /** Calls `react` now, and whenever one of these parts is another. */
  watch(parts: (keyof State)[], react: (state: State) => void): void {
    react(this.#state);
    this.#watchers.add((before) => parts.some((part) => before[part] !== this.#state[part]) && react(this.#state));
  }

  /** A piece of the page that is drawn anew whenever one of these parts is another. */
  slot(parts: (keyof State)[], draw: (state: State) => Child): HTMLElement {
    const element = h('div', { class: 'slot' });
    this.watch(parts, (state) => fill(element, draw(state)));
    return element;
  }

  set(change: Partial<State>): void {
    const before = this.#state;
    this.#state = { ...before, ...change };
    keepingPlace(() => this.#watchers.forEach((watcher) => watcher(before)));
  }

  choose(change: Partial<Choice>): void {
    this.#asked = { ...this.#asked, ...change };
    this.set({ shown: this.#shownOf(this.#state.item), trial: undefined });
  }

  #shownOf({ status }: Recommendation): Shown | undefined {
    if (!status) return undefined;
    const { kind, event } = leadOffer(status) ?? {};
    const isUnasked = !this.#asked.plan && !this.#asked.isWhole;
    const lead =
      event && isUnasked ? { name: event.name, kind: kind === 'event' ? kind : ('event-undo' as const) } : undefined;
    return shownOf(status, { plan: advisedPlanName(status.hpa), isWhole: false, event: lead, ...this.#asked });
  }

  /** Whether the server's advice is still the one that is shown. If not, the page follows it. */
  async isCurrent(signal: AbortSignal): Promise<boolean> {
    const isSame = adviceIn(await call('getRecommendation', { at: this.at, signal })) === adviceIn(this.#state.item);
    if (!isSame) await this.load();
    return isSame;
  }

  /** The first time, the charts follow when their history is read. Later, new advice waits for its own. */
  async load(): Promise<void> {
    this.#latest?.abort();
    const [{ signal }, { at }] = [(this.#latest = new AbortController()), this];
    const [item, { items }] = await Promise.all([
      call('getRecommendation', { at, signal }),
      call('listBriefs', { query: at, signal }),
    ]);
    const [brief] = items;
    if (!brief) throw new Error('It was deleted just now.');
    const before = this.#state as State | undefined;
    const isNew = !before || adviceIn(before.item) !== adviceIn(item);
    const points = runsToCompletion(brief.targetRef) ? JOB_CHART_POINTS : CHART_POINTS;
    const readSeries = (): Promise<State['series']> =>
      brief.ready ? call('getSeries', { at, query: { points }, signal }).catch(messageOf) : Promise.resolve(undefined);
    if (!before) {
      this.#state = { item, brief, shown: this.#shownOf(item) };
      return void readSeries().then((series) => signal.aborted || this.set({ series }));
    }
    const needsSeries = isNew || typeof before.series !== 'object';
    const renewed = needsSeries && { series: await readSeries(), shown: this.#shownOf(item), trial: undefined };
    if (!signal.aborted) this.set({ item, brief, ...renewed });
  }
}
