import { LIMITS } from './limits.js';
import type { Path, Report } from './problems.js';

export type Settings = Record<string, unknown>;

export const isSettings = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const SOURCES = ['table', 'sql', 'file'];
/** By section, keys of which only one may be given. */
const ALTERNATIVES = new Map([
  ['predictions', [SOURCES]],
  ['reference', [SOURCES]],
  ['labels', [SOURCES, ['label', 'event_time']]],
]);

function merged(defaults: unknown, own: unknown, path: string[] = []): unknown {
  if (!isSettings(defaults) || !isSettings(own)) return own;
  const replaced = (ALTERNATIVES.get(path.join('.')) ?? []).filter((keys) => keys.some((key) => own[key])).flat();
  const given = Object.entries(own).flatMap(([key, value]) => {
    if (!Object.hasOwn(defaults, key)) return [[key, value]];
    return value === null ? [] : [[key, merged(defaults[key], value, [...path, key])]];
  });
  const taken = Object.entries(defaults).filter(([key]) => !Object.hasOwn(own, key) && !replaced.includes(key));
  return Object.fromEntries([...given, ...taken]);
}

const valuesIn = (value: unknown): number =>
  typeof value === 'object' && value ? Object.values(value).reduce((sum: number, one) => sum + valuesIn(one), 1) : 1;

/** The configuration as it would be with its defaults written into each model. What is malformed is left to the schema. */
export function withDefaults(config: unknown, report: Report): unknown {
  if (!isSettings(config) || !isSettings(config.defaults) || !isSettings(config.models)) return config;
  const { defaults, ...rest } = config;
  const models = Object.entries(config.models);
  if (valuesIn(defaults) * models.length > LIMITS.configValues) {
    report(['defaults'], 'is too large when written into every model', 'Split the models over two bots.');
    return config;
  }
  return { ...rest, models: Object.fromEntries(models.map(([name, own]) => [name, merged(defaults, own ?? {})])) };
}

const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((value, step) => (value as Record<PropertyKey, unknown> | undefined)?.[step], root);

/** The path under `defaults` of a model's value that came from there. Any other path stays as it is. */
export function whereWritten(config: unknown, path: Path): Path {
  const shared = ['defaults', ...path.slice(2)];
  const isTaken = path[0] === 'models' && valueAt(config, path) === undefined && valueAt(config, shared) !== undefined;
  return isTaken ? shared : path;
}
