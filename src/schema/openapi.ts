import * as z from 'zod';
import { OPERATION_ENTRIES, type Operation } from './api-operations.js';
import { briefSchema, problemSchema, replayedPlanSchema } from './api.js';
import { recommendationSchema } from './recommendation.js';

type JsonSchema = z.core.JSONSchema.BaseSchema;
type JsonContent = { 'application/json': { schema: JsonSchema } };

interface DescribedOperation extends Record<string, unknown> {
  summary: string;
  parameters: { name?: string; in: string }[];
  requestBody?: { required: true; content: JsonContent };
}

interface OpenApiDocument extends Record<string, unknown> {
  paths: Record<string, Record<string, DescribedOperation>>;
}

/** Shapes that several routes share, so that generated clients get one type for each. */
const SHARED = new Map<unknown, string>([
  [recommendationSchema, 'Recommendation'],
  [briefSchema, 'Brief'],
  [replayedPlanSchema, 'ReplayedPlan'],
  [problemSchema, 'Problem'],
]);

// The input side leaves objects open to new fields and makes defaults optional, which suits answers as well.
function toJsonSchema(root: z.ZodType, { defining = false } = {}): JsonSchema {
  const { $schema, ...schema } = z.toJSONSchema(root, {
    io: 'input',
    override: ({ zodSchema, jsonSchema }) => {
      const name = SHARED.get(zodSchema);
      if (!name || (defining && zodSchema === (root as unknown))) return;
      for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
      jsonSchema.$ref = `#/components/schemas/${name}`;
    },
  });
  return schema;
}

function parametersOf({ path, query }: Operation): DescribedOperation['parameters'] {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    description: `The Recommendation's ${name}.`,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries<z.ZodType>(query?.shape ?? {}).map(([name, field]) => {
    const { description, ...schema } = toJsonSchema(field);
    return { name, in: 'query', description, schema };
  });
  return [...inPath, ...inQuery];
}

function describeOperation(operationId: string, operation: Operation): DescribedOperation {
  const { summary, body, response, status = 200, access } = operation;
  const json = (schema: z.ZodType): JsonContent => ({ 'application/json': { schema: toJsonSchema(schema) } });
  return {
    operationId,
    summary,
    ...(access === 'probe' && { security: [] }),
    parameters: parametersOf(operation),
    ...(body && { requestBody: { required: true, content: json(body) } }),
    responses: {
      [status]: { description: summary, content: typeof response === 'string' ? { [response]: {} } : json(response) },
      default: {
        description: 'A problem, as in RFC 9457. 429 and most 503 answers carry Retry-After.',
        content: { 'application/problem+json': { schema: toJsonSchema(problemSchema) } },
      },
    },
  };
}

export function openApiDocument(version: string): OpenApiDocument {
  const paths: OpenApiDocument['paths'] = {};
  for (const [id, operation] of OPERATION_ENTRIES) {
    (paths[operation.path] ??= {})[operation.method] = describeOperation(id, operation);
  }
  const schemas = [...SHARED].map(([schema, name]) => [name, toJsonSchema(schema as z.ZodType, { defining: true })]);
  return {
    openapi: '3.1.0',
    info: { title: 'Headroom', version, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    // Relative to this document, so that it holds under a path prefix.
    servers: [{ url: '.' }],
    // The empty requirement is for installs without a token.
    security: [{ bearer: [] }, { basic: [] }, {}],
    paths,
    components: {
      schemas: Object.fromEntries(schemas) as object,
      securitySchemes: {
        bearer: { type: 'http', scheme: 'bearer' },
        basic: { type: 'http', scheme: 'basic', description: 'Any user name, and the token as the password.' },
      },
    },
  };
}
