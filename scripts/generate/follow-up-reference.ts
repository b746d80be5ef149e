// The table of follow-up's states in docs/steps.md.
import { FOLLOW_UP_STATES } from '../../src/schema/rollout.js';
import { code, fillPage, table } from '../markdown.js';

export default function generateFollowUpReference(): Record<string, string> {
  const rows = Object.entries(FOLLOW_UP_STATES).map(([state, { when, offers }]) => [code(state), when, offers]);
  return fillPage('docs/steps.md', { states: table(['State', 'Meaning', 'What is offered'], rows) });
}
