// Reads values as people type them, guided by the schema that they must end up fitting.
import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { parseDuration } from '../model/duration.js';
import { HeadroomError } from '../model/errors.js';

type Schema = z.core.$ZodType;
type Path = (string | number)[];

const TRUE_WORDS = ['true', 'yes', 'on', '1'];
const FALSE_WORDS = ['false', 'no', 'off', '0'];
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const MAX_PROBLEMS_SHOWN = 3;

/** `Prometheus-URL`, `prometheus_url` and `prometheusUrl` all give `prometheusurl`. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, '');
}

/** ` Did you mean "x"?`, or nothing when no candidate is near. */
export function suggestNearest(name: string, candidates: string[]): string {
  if (candidates.length === 0 || name.length > 100) return '';
  const folded = candidates.map(foldName);
  const nearest = closest(foldName(name), folded);
  const isNear = distance(foldName(name), nearest) <= Math.max(2, nearest.length / 2);
  return isNear ? ` Did you mean "${candidates[folded.indexOf(nearest)]}"?` : '';
}

/** The schema under any `optional` and `default`. */
export function bareSchema(schema: Schema): Schema {
  return schema instanceof z.ZodOptional || schema instanceof z.ZodDefault ? bareSchema(schema.unwrap()) : schema;
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

class Problem extends Error {
  constructor(path: readonly PropertyKey[], cause: string) {
    super(path.length > 0 ? `${toDotPath(path)}: ${cause}` : cause);
  }
}

function coerceNumber(text: string, path: Path): unknown {
  const field = String(path.at(-1));
  if (/Seconds$/.test(field) && parseDuration(text) !== undefined) return parseDuration(text);
  const digits = text.replace(/\s*%$/, '');
  if (!DECIMAL.test(digits)) return text;
  if (digits === text || /(Percent|Utilization)$/.test(field)) return Number(digits);
  return /Factor$/.test(field) ? Number(digits) / 100 : text;
}

function coerceText(schema: Schema, value: string | number): string {
  const text = String(value).trim();
  const meta = z.globalRegistry.get(schema);
  if (meta?.format === 'url') return text.endsWith('://') ? text : text.replace(/(?<!\/)\/+$/, '');
  // `mi` and `gi` can only mean one thing. A lone `m` or `M` cannot be guessed, and is left as typed.
  if (meta?.['x-kubernetes-int-or-string']) {
    return text
      .replace(/(?<=\d) (?=[a-z])/i, '')
      .replace(/([kmgt])ib?$/i, (_, unit: string) => `${unit.toUpperCase()}i`);
  }
  return text;
}

function coerceMapping(schema: z.ZodObject, value: Record<string, unknown>, path: Path): unknown {
  const shape: Record<string, Schema> = schema.shape;
  const keys = Object.keys(shape);
  const entries = new Map<string, unknown>();
  for (const [typed, child] of Object.entries(value)) {
    const key = keys.find((candidate) => foldName(candidate) === foldName(typed));
    const childSchema = key === undefined ? undefined : shape[key];
    if (key === undefined || !childSchema) {
      // Keys that start with x- only hold YAML anchors.
      if (typed.startsWith('x-')) continue;
      throw new Problem(path, `unknown key "${typed.slice(0, 100)}".${suggestNearest(typed, keys)}`);
    }
    if (entries.has(key)) throw new Problem([...path, key], 'is set twice, in two spellings.');
    if (child === null && key.endsWith('Channel')) {
      throw new Problem([...path, key], 'is empty. In YAML, # starts a comment: put the channel in quotes.');
    }
    if (child !== null && child !== undefined) entries.set(key, coerce(childSchema, child, [...path, key]));
  }
  return Object.fromEntries(entries);
}

function coerceList(schema: z.ZodArray, value: unknown, path: Path): unknown[] {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  const split = (item: unknown): unknown[] =>
    typeof item === 'string' ? item.split(',').filter((part) => part.trim()) : [item];
  const isCommaList = z.globalRegistry.get(schema)?.format === 'comma-list';
  return (isCommaList ? items.flatMap(split) : items).map((item, index) =>
    coerce(schema.element, item, [...path, index]),
  );
}

function coerce(wrapped: Schema, value: unknown, path: Path): unknown {
  const schema = bareSchema(wrapped);
  if (schema instanceof z.ZodArray) return coerceList(schema, value, path);
  if (isMapping(value)) {
    if (schema instanceof z.ZodObject) return coerceMapping(schema, value, path);
    if (!(schema instanceof z.ZodRecord)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [key, coerce(schema.valueType, child, [...path, key])]),
    );
  }
  if (typeof value !== 'string' && typeof value !== 'number') return value;
  if (schema instanceof z.ZodString) return coerceText(schema, value);
  const text = String(value).trim();
  if (schema instanceof z.ZodNumber) return typeof value === 'number' ? value : coerceNumber(text, path);
  if (schema instanceof z.ZodEnum)
    return schema.options.find((option) => foldName(String(option)) === foldName(text)) ?? value;
  if (schema instanceof z.ZodBoolean && [...TRUE_WORDS, ...FALSE_WORDS].includes(text.toLowerCase())) {
    return TRUE_WORDS.includes(text.toLowerCase());
  }
  return value;
}

/** Accepts quoted numbers, `70%`, any letter case and a lone item for a list. Anything else is a usage error. */
export function parseLoosely<S extends z.ZodType>(schema: S, value: unknown, sourceName: string): z.output<S> {
  let problems: Problem[];
  try {
    const result = schema.safeParse(coerce(schema, value, []));
    if (result.success) return result.data;
    problems = result.error.issues.map(({ path, message }) => new Problem(path, `${message.replace(/\.$/, '')}.`));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    problems = [error];
  }
  const shown = problems.slice(0, MAX_PROBLEMS_SHOWN).map((problem) => problem.message);
  throw new HeadroomError('usage', `${sourceName}: ${shown.join(' ')}`);
}
