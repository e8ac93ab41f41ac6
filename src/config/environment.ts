import type { Path, Report } from './problems.js';

export type Environment = Record<string, string | undefined>;

/** A value of the configuration that takes something from the environment, which no error may quote. */
export interface Substitution {
  path: Path;
  /** As the file has it. */
  written: string;
  variables: string[];
}

const VARIABLE = /\$\{(\w+)\}/g;
// By path, something of the right form for what only a connection could check.
const STAND_INS: [RegExp, string][] = [
  [/^warehouses\/[^/]+(\/url)?$/, 'postgres://unset'],
  [/\/review\/webhook(\/url)?$/, 'https://unset.invalid'],
  [/^routes\/[^/]+\/(url|webhook|webhook\/url)$/, 'https://unset.invalid'],
  [/^routes\/[^/]+\/(pagerduty|secret)$/, '0'.repeat(32)],
  [/(^|\/)channel$/, 'C0'],
  [/\/owner$|\/approvers\/\d+$/, 'S0'],
  [/\/(table|sql|file|where|columns\/[^/]+)$|\/webhook\/(headers|body)/, 'unset'],
];

/** Replaces each `${NAME}` in the parsed values, so that a variable's text is never read as YAML. */
export function substitute(
  root: unknown,
  env: Environment,
  report: Report,
  offline = false,
): { values: unknown; made: Substitution[] } {
  const made: Substitution[] = [];
  function inText(written: string, path: Path): string {
    const isUnset = [...written.matchAll(VARIABLE)].some(([, name = '']) => !env[name]);
    const standIn = offline && isUnset && STAND_INS.find(([where]) => where.test(path.join('/')));
    if (standIn) return standIn[1];
    const variables: string[] = [];
    const text = written.replace(VARIABLE, (placeholder, name: string) => {
      variables.push(name);
      if (!env[name]) report(path, `needs ${name}, which is not set`, `Set ${name} in the environment or in .env.`);
      return env[name] || placeholder;
    });
    if (variables.length > 0) made.push({ path, written, variables });
    return text;
  }
  function within(value: unknown, path: Path): unknown {
    if (typeof value === 'string') return inText(value, path);
    if (Array.isArray(value)) return value.map((item, index) => within(item, [...path, index]));
    if (value === null || typeof value !== 'object') return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, within(item, [...path, key])]));
  }
  return { values: within(root, []), made };
}
