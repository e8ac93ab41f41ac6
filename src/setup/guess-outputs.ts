import { SCORE, type TaskName } from '../config/catalog.js';
import { UserError } from '../config/errors.js';
import { type ColumnFacts, writtenName } from './column-facts.js';
import { named, pick } from './pick-column.js';

export interface Outputs {
  task: TaskName;
  /** The SQL of those roles that are not plain columns. */
  columns?: Record<string, string>;
  score?: string | Record<string, string>;
  prediction?: string;
}

const SCORES = [
  /^(y_|model_)?(score|prob|proba|probability)$/,
  /prob/,
  /pred|^p_|y_?hat|^pd$/,
  /score|risk|confidence/,
];
const PREDICTION = /^(y_?)?pred|predict|forecast|estimate|y_?hat|^decision$|^flagged$/;
export const LOGIT = /(^|_)(logit|log_odds)$/;
export const PERCENTAGE = /(^|_)(score|prob|proba|probability)_(pct|percent|percentage)$/;
const ANY_OUTPUT = /^(model_)?(score|output)$/;

/** A few other values, such as a row of totals or -1 for a failure, do not make it a regression. */
export const isProbability = ({ fractions, filled, distinct }: ColumnFacts): boolean =>
  fractions > 0.99 * filled && distinct > 2;

const addUpToOne = (group: ColumnFacts[]): boolean =>
  group.length > 1 && Math.abs(group.reduce((sum, { mean }) => sum + mean, 0) - 1) < 0.005;

/** Columns that share a prefix or a JSON object and whose means add up to 1, by the rest of their names. */
export function classScores(columns: ColumnFacts[]): Record<string, string> | undefined {
  const objectOf = ({ inJson }: ColumnFacts): string | undefined => inJson?.path.slice(0, -1).join();
  for (const member of columns) {
    const { name } = member;
    const keys = columns.filter((column) => column.inJson && objectOf(column) === objectOf(member));
    const isPrefixed = keys.every(({ inJson }) => /^(p|prob|proba|score)_/.test(inJson?.path.at(-1) ?? ''));
    if (!isPrefixed && addUpToOne(keys))
      return Object.fromEntries(keys.map((column) => [column.inJson?.path.at(-1), column.name]));
    for (const { index } of [...name.matchAll(/[_. ]/g)].reverse()) {
      const group = columns.filter((column) => column.name.startsWith(name.slice(0, index + 1)));
      if (addUpToOne(group))
        return Object.fromEntries(group.map((column) => [column.name.slice(index + 1), column.name]));
    }
  }
  return undefined;
}

export function guessOutputs(columns: ColumnFacts[], classes: Record<string, string>, given?: ColumnFacts): Outputs {
  const probabilities = columns.filter(isProbability);
  const decision = (count: number): string | undefined =>
    pick(
      columns.filter((column) => column.distinct <= count && column !== given),
      PREDICTION,
    )?.name;
  const byClass = Object.entries(given ? {} : classes);
  if (byClass.length > 2)
    return { task: 'multiclass', score: Object.fromEntries(byClass), prediction: decision(byClass.length) };
  const likeliest = pick(probabilities, ...SCORES);
  // Of two classes, the one that a model looks for is usually the rarer.
  const pair = byClass.map(([, name]) => named(columns, name) as ColumnFacts).sort((a, b) => a.mean - b.mean);
  const score = likeliest && pair.includes(likeliest) ? pair[0] : likeliest;
  const positive = named(columns, byClass.find(([name]) => /^(1|yes|true|pos)/i.test(name))?.[1]);
  const sole = probabilities.length === 1 ? probabilities[0] : undefined;
  const numbers = columns.filter(({ holds, distinct }) => holds === 'numbers' && distinct > 10);
  const amount = pick(
    numbers.filter((column) => !pick([column], LOGIT, PERCENTAGE)),
    PREDICTION,
  );
  const scaled = pick(given ? [given] : (positive ?? score ?? amount) ? [] : numbers, LOGIT, PERCENTAGE);
  if (scaled && (pick([scaled], LOGIT) || !isProbability(scaled))) {
    const value = scaled.inJson ? `cast(${scaled.inJson.sql} as double precision)` : writtenName(scaled.name);
    const probability = pick([scaled], LOGIT) ? `1 / (1 + exp(-${value}))` : `${value} / 100.0`;
    return { task: 'binary', score: SCORE, prediction: decision(2), columns: { [SCORE]: probability } };
  }
  const output = given ?? positive ?? score ?? amount ?? pick(numbers, ANY_OUTPUT) ?? sole;
  if (!output) throw new UserError("No column looks like the model's score or prediction. Name it with --score.");
  return isProbability(output)
    ? { task: 'binary', score: output.name, prediction: decision(2) }
    : { task: 'regression', prediction: output.name };
}
