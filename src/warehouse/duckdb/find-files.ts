import { stat } from 'node:fs/promises';
import path from 'node:path';
import { UserError } from '../../config/errors.js';
import { standardQuote } from '../sql-text.js';
import type { Run } from './cells.js';

export interface LogFile {
  /** As the user knows it. `path` differs for a copy. */
  name: string;
  path: string;
  size: number;
  changedMs: number;
  /** The columns that its folders give, as in date=2026-03-31. */
  partitions: [column: string, value: string][];
}

const stepsOf = (file: string): string[] => file.split(/[/\\]/);
const isPattern = (step: string): boolean => /[*?[]/.test(step);

/** Hadoop's rule, by which Spark and Hive hide _temporary, _SUCCESS and checksums. */
const isHidden = (step: string): boolean => step.startsWith('.') || (step.startsWith('_') && !step.includes('='));

/** The files that a path, a glob or a folder names, without those that are hidden or have no bytes yet. */
export async function findFiles(run: Run, given: string): Promise<LogFile[]> {
  const isFolder = (await stat(given).catch(() => undefined))?.isDirectory();
  const pattern = isFolder ? path.join(given, '**') : given;
  const steps = stepsOf(pattern);
  const fixed = steps.some(isPattern) ? steps.findIndex(isPattern) : steps.length;
  const matched = (name: string): string[] => stepsOf(name).slice(fixed);
  const found = (await run(`select file from glob(${standardQuote(pattern)}) order by 1`)).map(String);
  if (isFolder && found.some((name) => matched(name).some((step) => ['_delta_log', '.hoodie'].includes(step)))) {
    throw new UserError(
      `${given} is a Delta or Hudi table, whose folder also holds replaced rows. Read it through Trino, or export it.`,
    );
  }
  const isAskedFor = (step: string): boolean =>
    steps.slice(fixed).some((own) => isHidden(own) && step.startsWith(own.split(/[*?[]/)[0] as string));
  const names = found.filter((name) => matched(name).every((step) => !isHidden(step) || isAskedFor(step)));
  if (names.length === 0) throw new UserError(`No file matches ${given}. Check the path.`);
  const files = await Promise.all(
    names.map(async (name): Promise<LogFile> => {
      const { size, mtimeMs } = await stat(name);
      const partitions = matched(name)
        .slice(0, -1)
        .flatMap((step) => [...new URLSearchParams(step.includes('=') ? step.replaceAll('+', '%2B') : '')]);
      return { name, path: name, size, changedMs: mtimeMs, partitions };
    }),
  );
  if (files.every(({ size }) => size === 0)) throw new UserError(`${names[0]} is empty. It needs a header and rows.`);
  return files.filter(({ size }) => size > 0);
}
