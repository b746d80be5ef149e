// The table of risks in docs/check.md.
import { RISK_MEANINGS } from '../../src/model/risk.js';
import { code, fillPage, table } from '../markdown.js';

export default function generateRiskReference(): Record<string, string> {
  const rows = Object.entries(RISK_MEANINGS).map(([type, meaning]) => [code(type), meaning]);
  return fillPage('docs/check.md', { risks: table(['Risk', 'Meaning'], rows) });
}
