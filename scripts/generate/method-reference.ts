// The tables of rules and findings in docs/method.md.
import { FINDINGS, WORSE } from '../../src/recommend/findings/index.js';
import type { FindingKind } from '../../src/recommend/findings/kind.js';
import { RULES } from '../../src/recommend/rules.js';
import { code, fillPage, table } from '../markdown.js';

export default function generateMethodReference(): Record<string, string> {
  const rules = Object.entries(RULES).map(([group, meanings]) => [
    group,
    table(
      ['Rule', 'Meaning'],
      Object.entries(meanings).map(([rule, meaning]) => [code(rule), meaning]),
    ),
  ]);
  const findings = Object.entries<FindingKind>(FINDINGS).map(([type, { severity, worseWhen, meaning }]) => [
    code(type),
    severity,
    worseWhen ? `${meaning} The severity is ${WORSE[severity]} ${worseWhen}.` : meaning,
  ]);
  return fillPage('docs/method.md', {
    ...Object.fromEntries(rules),
    findings: table(['Finding', 'Severity', 'Meaning'], findings),
  });
}
