// The tables of routes and limits in docs/api.md.
import { counted } from '../../src/model/text.js';
import { OPERATIONS } from '../../src/schema/api-operations.js';
import { API_LIMITS as LIMITS } from '../../src/schema/api.js';
import { openApiDocument } from '../../src/schema/openapi.js';
import { fillPage, table } from '../markdown.js';

function routes(): string[] {
  return Object.entries(openApiDocument('').paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { summary, parameters, requestBody }]) => {
      const inQuery = parameters.filter((parameter) => parameter.in === 'query').map(({ name }) => name);
      const inBody = Object.keys(requestBody?.content['application/json'].schema.properties ?? {});
      const route = `${method.toUpperCase()} ${path.replace(`${OPERATIONS.getRecommendation.path}/`, '…/')}`;
      return `\`${route}\` | ${summary} | ${[...inQuery, ...inBody].map((name) => `\`${name}\``).join(', ')}`;
    }),
  );
}

const limits = [
  `A body may have ${LIMITS.bodyBytes / 1024} KiB. | 413`,
  `A body may be nested ${LIMITS.bodyDepth} levels deep. | 400`,
  `A page of a list may have ${LIMITS.pageItems} items. | 400`,
  `A series may have ${LIMITS.seriesPoints} points. | 400`,
  `A snooze may last ${LIMITS.snoozeDays} days. | 400`,
  `Callers may request ${counted(LIMITS.runsPerMinute, 'run')} a minute. | 429`,
  `Callers may change ${LIMITS.snoozesPerMinute} snoozes a minute. | 429`,
  `Callers may ask for ${LIMITS.replaysPerMinute} series and what-ifs a minute. | 429`,
  `Headroom works on ${LIMITS.replaysAtOnce} series and what-ifs at once, and lets ${LIMITS.replaysWaiting} more wait. | 503`,
  `Series and what-ifs may read ${LIMITS.historyReadsPerMinute} histories a minute. The last ${LIMITS.historiesKept} are kept for ${LIMITS.historyKeptSeconds} s, and are not read again. | 429`,
];

export default function generateApiReference(): Record<string, string> {
  const cells = (row: string): string[] => row.split(' | ');
  return fillPage('docs/api.md', {
    routes: table(['Route', 'Purpose', 'Parameters'], routes().map(cells)),
    limits: table(['Limit', 'Status past the limit'], limits.map(cells)),
  });
}
