import { type Document, isMap, isNode, isScalar, isSeq, type LineCounter } from 'yaml';
import type * as z from 'zod';
import { suggest } from './errors.js';

export type Path = readonly PropertyKey[];

export interface Problem {
  path: Path;
  problem: string;
  fix: string;
}

/** Records a problem at a path under some part of the configuration. */
export type Report = (path: Path, problem: string, fix: string) => void;

export function within(report: Report, ...prefix: Path): Report {
  return (path, problem, fix) => report([...prefix, ...path], problem, fix);
}

const KINDS: Record<string, string> = {
  object: 'a set of keys and values',
  record: 'a set of keys and values',
  array: 'a list, such as [a, b]',
  tuple: 'a list of two, such as [0, 120]',
  string: 'text, in quotes if it looks like a number',
  number: 'a number, with a point for decimals',
  int: 'a whole number',
  boolean: 'true or false',
};

/** Wording for the issues whose schema gives none of its own. */
export function defaultFix(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value')
    return suggest(typeof issue.input === 'string' ? issue.input : '', issue.values.map(String));
  if (issue.code !== 'invalid_type') return undefined;
  return `${issue.input === undefined ? 'Add it, as' : 'Write'} ${KINDS[issue.expected] ?? issue.expected}.`;
}

function shown(value: unknown, path: Path): string {
  if (value === null) return 'is empty';
  const mayHoldSecret =
    path[0] === 'routes' || (typeof value === 'string' && (value.includes('://') || path.includes('webhook')));
  return typeof value === 'object' || mayHoldSecret
    ? 'is not valid'
    : `cannot be ${JSON.stringify(value).slice(0, 60)}`;
}

export function problemsOf(issues: readonly z.core.$ZodIssue[], prefix: Path = []): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const path = [...prefix, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      const fix = (index: number): string => (index === 0 ? issue.message : 'Remove it or correct its name.');
      return issue.keys.map((key, index) => ({ path: [...path, key], problem: 'is not a known key', fix: fix(index) }));
    }
    if (issue.code === 'invalid_union' && issue.errors.length > 0) {
      // The form that the user meant is the one that failed inside the value, not on its kind.
      const inside = (branch: z.core.$ZodIssue[]): boolean =>
        branch.some((inner) => inner.path.length > 0 || !['invalid_type', 'invalid_value'].includes(inner.code));
      return problemsOf(issue.errors.find(inside) ?? issue.errors[0] ?? [], path);
    }
    return [{ path, problem: issue.input === undefined ? 'is missing' : shown(issue.input, path), fix: issue.message }];
  });
}

/** The line of the deepest part of `path` that the file has. */
export function lineOf(document: Document, lines: LineCounter, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    const marker = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return lines.linePos(offset).line;
}
