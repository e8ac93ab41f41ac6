import type { Path, Report } from './problems.js';

export type Environment = Record<string, string | undefined>;

/** Replaces each `${NAME}` in the parsed values, so that a variable's text is never read as YAML. */
export function substitute(value: unknown, env: Environment, report: Report, path: Path = []): unknown {
  if (typeof value === 'string') {
    return value.replace(/\$\{(\w+)\}/g, (placeholder, name: string) => {
      if (!env[name]) report(path, `needs ${name}, which is not set`, `Set ${name} in the environment or in .env.`);
      return env[name] || placeholder;
    });
  }
  if (Array.isArray(value)) return value.map((item, index) => substitute(item, env, report, [...path, index]));
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, substitute(item, env, report, [...path, key])]),
  );
}
