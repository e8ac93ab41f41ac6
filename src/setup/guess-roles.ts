import { SCORE, type TaskName } from '../config/catalog.js';
import { suggest, UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Feature } from '../config/model.js';
import { snake } from '../config/personal.js';
import { identifier } from '../warehouse/sql-text.js';
import type { ColumnFacts } from './column-facts.js';

/** Columns that the user named, in place of a guess. */
export interface Named {
  time?: string;
  score?: string;
  label?: string;
}

export interface Roles {
  task: TaskName;
  time: string;
  id?: string;
  score?: string | Record<string, string>;
  prediction?: string;
  version?: string;
  labels?: { join?: string[]; label?: string; event_time?: string };
  features: Pick<Feature, 'name' | 'type'>[];
  /** `sql` is an example of picking a value out of the column. */
  leftOut: { name: string; why: string; sql?: string }[];
}

const SURE_TIMES = [/scor|predict|infer/, /^(timestamp|ts|time|datetime|date|day)$/];
const OTHER_TIMES = [/creat|event|log/, /./];
const SCORES = [
  /^(y_|model_)?(score|prob|proba|probability)$/,
  /prob/,
  /pred|^p_|y_?hat|^pd$/,
  /score|risk|confidence/,
];
const PREDICTION = /^(y_?)?pred|predict|forecast|estimate|y_?hat|^decision$|^flagged$/;
const OUTPUT = /^(y_?)?pred(icted|iction)?(_(label|class|outcome|target))?$/;
const KIND_OF_EVENT = /reason|type|kind|code|category/;
const LABEL = /^(y|y_true|label|target|actual|outcome|(ground_)?truth)$|^(actual|true)_|_(label|actual)$/;
const ID = /(^|_)(id|uuid|guid|key)$|^identifier$/;
const VERSION = /^(model_)?version$|^model(_id|_name)?$/;
const MOST_FEATURES = 60;

/** The first column whose name fits the earliest pattern. */
function pick(columns: ColumnFacts[], ...patterns: RegExp[]): ColumnFacts | undefined {
  return patterns.flatMap((pattern) => columns.filter(({ name }) => pattern.test(snake(name))))[0];
}

const isOutput = ({ name }: ColumnFacts): boolean => OUTPUT.test(snake(name));

const pickLabel = (columns: ColumnFacts[]): ColumnFacts | undefined =>
  pick(
    columns.filter((column) => !isOutput(column)),
    LABEL,
  );

function named(columns: ColumnFacts[], name: string | undefined): ColumnFacts | undefined {
  const found = columns.find((column) => column.name.toLowerCase() === name?.toLowerCase());
  if (found || name === undefined) return found;
  const names = columns.map((column) => column.name);
  throw new UserError(`There is no column "${name}". ${suggest(name, names)}`);
}

/** A few other values, such as a row of totals or -1 for a failure, do not make it a regression. */
const isProbability = ({ fractions, filled, distinct }: ColumnFacts): boolean =>
  fractions > 0.99 * filled && distinct > 2;

/** Columns that share a prefix and whose means add up to 1, by the rest of their names. */
function classScores(columns: ColumnFacts[]): Record<string, string> | undefined {
  for (const { name } of columns) {
    for (const { index } of [...name.matchAll(/[_. ]/g)].reverse()) {
      const group = columns.filter((column) => column.name.startsWith(name.slice(0, index + 1)));
      if (group.length > 1 && Math.abs(group.reduce((sum, { mean }) => sum + mean, 0) - 1) < 0.005)
        return Object.fromEntries(group.map((column) => [column.name.slice(index + 1), column.name]));
    }
  }
  return undefined;
}

function guessOutputs(
  columns: ColumnFacts[],
  classes: Record<string, string>,
  given?: ColumnFacts,
): Pick<Roles, 'task' | 'score' | 'prediction'> {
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
  const amount = pick(
    columns.filter(({ holds, distinct }) => holds === 'numbers' && distinct > 10),
    PREDICTION,
  );
  const sole = probabilities.length === 1 ? probabilities[0] : undefined;
  const output = given ?? positive ?? score ?? amount ?? sole;
  if (!output) throw new UserError("No column looks like the model's score or prediction. Name it with --score.");
  return isProbability(output)
    ? { task: 'binary', score: output.name, prediction: decision(2) }
    : { task: 'regression', prediction: output.name };
}

function guessLabels(
  columns: ColumnFacts[],
  table: ColumnFacts[],
  task: TaskName,
  given: Named,
  id?: string,
): Roles['labels'] {
  const shared = table.filter(({ name }) => columns.some((column) => column.name.toLowerCase() === name.toLowerCase()));
  const own = shared.filter(({ name }) => name.toLowerCase() === id?.toLowerCase());
  const keys = own.length > 0 ? own : shared.filter(({ name, holds }) => ID.test(snake(name)) || holds === 'times');
  if (keys.length === 0) {
    throw new UserError(
      'The labels share no id column with the predictions. Leave out --labels, and add them with "join".',
    );
  }
  const join = keys.map(({ name }) => name);
  const rest = table.filter((column) => !keys.includes(column));
  const fitting = rest.filter(({ name, holds, distinct }) => {
    if (task === 'regression') return holds === 'numbers' && !ID.test(snake(name));
    return holds !== 'times' && distinct > 1 && distinct <= (task === 'binary' ? 2 : LIMITS.classes);
  });
  const event = task === 'binary' ? rest.find(({ holds }) => holds === 'times') : undefined;
  const likely = fitting.find(({ name }) => !(event && KIND_OF_EVENT.test(snake(name))));
  const label = named(table, given.label) ?? pickLabel(rest) ?? likely;
  if (label) return { join, label: label.name };
  if (event) return { join, event_time: event.name };
  throw new UserError('No column of the labels looks like an outcome. Name it with --label.');
}

function whyNotFeature(column: ColumnFacts, otherScores: string[]): string | undefined {
  const { name, holds, distinct } = column;
  if (name === SCORE) return "its name is kept for the model's own score";
  if (isOutput(column) || otherScores.includes(name)) return 'it looks like an output of the model';
  if (holds === 'times') return 'it holds times';
  if (holds === 'other') return 'it needs "sql" to pick a value out of it';
  if (ID.test(snake(name))) return 'it looks like an id';
  if (column.personal) return 'it looks personal or identifying';
  if (distinct < 2) return 'it never varies';
  return holds === 'words' && distinct > 10 * LIMITS.categoryLevels ? 'it has too many different values' : undefined;
}

export function guessRoles(columns: ColumnFacts[], labelColumns: ColumnFacts[] | undefined, given: Named): Roles {
  const times = columns.filter(({ holds }) => holds === 'times');
  const typed = times.filter(({ numeric }) => !numeric);
  const time =
    named(columns, given.time) ?? pick(times, ...SURE_TIMES) ?? pick(typed.length > 0 ? typed : times, ...OTHER_TIMES);
  if (!time) throw new UserError('No column looks like the time of a prediction. Name it with --time.');
  const classes = classScores(columns.filter(isProbability)) ?? {};
  const outputs = guessOutputs(columns, classes, named(columns, given.score));
  // An id that repeats would have its rows taken for retries.
  const id = pick(
    columns.filter(({ distinct, filled }) => distinct > 0.95 * filled),
    /^(prediction_|request_)?id$/,
    ID,
  )?.name;
  const version = pick(
    columns.filter(({ distinct }) => distinct <= LIMITS.versions),
    VERSION,
  )?.name;
  const outcomes = columns.filter(({ name }) => name !== outputs.prediction);
  const ownLabel = labelColumns ? undefined : (named(columns, given.label) ?? pickLabel(outcomes));
  const labels = labelColumns
    ? guessLabels(columns, labelColumns, outputs.task, given, id)
    : ownLabel && { label: ownLabel.name };
  const label = named(labelColumns ?? columns, labels?.label);
  if (outputs.task === 'regression' && label?.distinct === 2) {
    throw new UserError(
      `"${label.name}" has two values, but "${outputs.prediction}" is not a probability between 0 and 1. Name that with --score, or convert it first, in a view or in the file.`,
    );
  }

  const scores = typeof outputs.score === 'object' ? Object.values(outputs.score) : [outputs.score];
  const taken = [time.name, id, version, outputs.prediction, labels?.label, ...scores];
  const group = Object.values(classes);
  const roles: Roles = { ...outputs, time: time.name, id, version, labels, features: [], leftOut: [] };
  for (const column of columns.filter(({ name }) => !taken.includes(name))) {
    const full = roles.features.length >= MOST_FEATURES ? `a draft stops at ${MOST_FEATURES} features` : undefined;
    const why = whyNotFeature(column, group.some((name) => scores.includes(name)) ? group : []) ?? full;
    const plain = /^[a-z_]+$/.test(column.name);
    const sql = column.holds === 'other' ? `${plain ? column.name : identifier(column.name)}->>'KEY'` : undefined;
    if (why) roles.leftOut.push({ name: column.name, why, sql });
    else roles.features.push({ name: column.name, type: column.holds === 'numbers' ? 'numeric' : 'categorical' });
  }
  return roles;
}
