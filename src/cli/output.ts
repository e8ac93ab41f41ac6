import type { Result, SignalName } from '../alerts/result.js';
import type { Span } from '../days/days.js';
import type { Backtest } from '../explain/findings.js';
import { short } from '../measures/numbers.js';

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export function printSql(sql: string): void {
  process.stderr.write(`${sql};\n\n`);
}

const RESULTS_PER_WRITE = 500;

/** Like `printJson`. A year's results are 20 MB of text, which is written piece by piece and never held whole. */
export async function printResultsJson({ results, ...rest }: Backtest): Promise<void> {
  const write = (text: string): Promise<unknown> => new Promise((written) => process.stdout.write(text, written));
  await write(`${JSON.stringify(rest).slice(0, -1)},"results":[`);
  for (let first = 0; first < results.length; first += RESULTS_PER_WRITE)
    await write(
      `${first > 0 ? ',' : ''}${JSON.stringify(results.slice(first, first + RESULTS_PER_WRITE)).slice(1, -1)}`,
    );
  await write(']}\n');
}

// Warehouse values could otherwise move the cursor or forge a line.
const printable = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

export function print(...lines: string[]): void {
  process.stdout.write(`${lines.map(printable).join('\n')}\n`);
}

const BORDERS = [
  'top',
  'top-mid',
  'top-left',
  'top-right',
  'bottom',
  'bottom-mid',
  'bottom-left',
  'bottom-right',
  'left',
  'left-mid',
  'mid',
  'mid-mid',
  'right',
  'right-mid',
];

export async function printTable(head: string[], rows: string[][]): Promise<void> {
  const { default: Table } = await import('cli-table3');
  const chars = { ...Object.fromEntries(BORDERS.map((border) => [border, ''])), middle: '  ' };
  const table = new Table({ head, chars, style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 } });
  for (const row of rows) table.push(row.map(printable));
  print(
    ...table
      .toString()
      .split('\n')
      .map((line) => line.trimEnd()),
  );
}

export const valueText = (result: Pick<Result, 'value'> | undefined): string =>
  result?.value == null ? '-' : short(result.value);

export const decimals = (result: Pick<Result, 'value'> | undefined): string => result?.value?.toFixed(3) ?? '-';

export const spanText = ({ from, to }: Span): string => (from === to ? from : `${from} to ${to}`);

export function whereText({ version, segment }: Pick<SignalName, 'version' | 'segment'>): string {
  return `${version ? ` (version ${version})` : ''}${segment ? ` (${segment.column} ${segment.value})` : ''}`;
}

export const signalText = (signal: SignalName): string =>
  `${signal.check}${signal.subject === null ? '' : ` ${signal.subject}`}${whereText(signal)}`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
