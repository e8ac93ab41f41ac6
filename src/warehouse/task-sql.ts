import type { TaskName } from '../config/catalog.js';
import { classesOf, type Model } from '../config/model.js';
import { lowestForm } from '../profile/edges.js';
import type { Dialect } from './engine.js';
import { asNumber, type Field, isFiniteSql, isNumeric, literal, sumWhere } from './fields.js';
import { positionCase } from './sql-text.js';
import { isAmong, matchSql, NO, spellsNumber, YES } from './words.js';

/**
 * What a task changes in a scan. Expressions read the relation `r`, whose outputs are `c0`, `c1` and so on, whose
 * label is `y`, and whose predicted class is `h`. A class is its position; one past the last means not a class.
 */
export interface TaskSql {
  /** A regression has none. */
  classes: number;
  /** The class that an output scores. */
  classOf(output: number): number;
  /** Each reads a column: the label, or the model's decision. Null stays null. */
  read(field: Field): string;
  readDecision(field: Field): string;
  /** What a label becomes when it cannot be used, or when its repeats disagree. */
  invalid: string;
  /** The predicted class where no column gives it, from the outputs' expressions. */
  decide(outputs: string[]): string;
  /** Whether `y` is a usable label. */
  usable: string;
  /** The row's outcome as the sample holds it. */
  outcome: string;
  /** Further columns for `sums` to read, each with its alias. */
  derived: string[];
  /** Aggregates of the labels, by name. Class counts come with the scores. */
  sums: Record<string, string>;
}

// PostgreSQL raises an error when a product underflows, and scores of 1e-200 do occur.
const size = (dialect: Dialect, error: string): string => `(abs(${error}) + ${literal(dialect, 1e-30)})`;
// A `case` here would be a branch that the processor guesses wrong on half the rows.
const oneIf = (condition: string): string => `cast(${condition} as integer)`;

function classification(
  dialect: Dialect,
  classes: number,
  scored: number[],
): Omit<TaskSql, 'read' | 'readDecision' | 'decide'> {
  const errors = scored.map((actual, output) => [
    `brier${output}`,
    sumWhere(
      `power(${size(dialect, `c${output} - ${scored.length > 1 ? oneIf(`y = ${actual}`) : 'y'}`)}, 2)`,
      `y < ${classes} and ${isFiniteSql(dialect, `c${output}`)}`,
    ),
  ]);
  return {
    classes,
    classOf: (output) => scored[output] as number,
    invalid: String(classes),
    usable: `y < ${classes}`,
    outcome: 'y',
    derived: [],
    // The first two only show when labels change.
    sums: { given: 'count(y)', digest: 'sum(y)', ...Object.fromEntries(errors) },
  };
}

function binary(model: Model, dialect: Dialect): TaskSql {
  const positive = model.labels?.positive;
  function read(field: Field, alsoYes: string[] = []): string {
    if (positive !== undefined && (!isNumeric(field) || spellsNumber(positive)))
      return matchSql(dialect, field, [[], [positive, ...alsoYes]], 0);
    if (field.kind === 'boolean') return oneIf(field.sql);
    const matched = matchSql(dialect, field, [NO, YES], 2);
    return field.kind === 'integer'
      ? `case when ${field.sql} between 0 and 1 then ${field.sql} else ${matched} end`
      : matched;
  }
  const isInverted = positive !== undefined && isAmong(NO, positive);
  // A decision may be a plain flag beside labels in words, unless the labels use that flag for the other class.
  const flags = isInverted ? [] : ['true', 'yes', ...(spellsNumber(positive ?? '') ? [] : ['1'])];
  return {
    ...classification(dialect, 2, [1]),
    read: (field) =>
      isNumeric(field) && isAmong(['false', 'no'], positive ?? '')
        ? matchSql(dialect, field, [YES, NO], 2)
        : read(field),
    readDecision: (field) => read(field, flags),
    decide: ([score]) =>
      `coalesce(${oneIf(`${score} >= ${literal(dialect, lowestForm(model.predictions.cutoff))}`)}, 0)`,
  };
}

function multiclass(model: Model, dialect: Dialect): TaskSql {
  const names = classesOf(model).map((name) => [name]);
  const read = (field: Field): string => matchSql(dialect, field, names, names.length);
  return {
    ...classification(dialect, names.length, [...names.keys()]),
    read,
    readDecision: read,
    decide: (outputs) => positionCase(`greatest(${outputs.map((output) => `coalesce(${output}, -1)`)})`, outputs),
  };
}

function regression(_model: Model, dialect: Dialect): TaskSql {
  const absolute = size(dialect, 'c0 - y');
  const usable = isFiniteSql(dialect, 'y');
  const labelled = `${usable} and ${isFiniteSql(dialect, 'c0')}`;
  const nonZero = `${labelled} and abs(y) > ${literal(dialect, 1e-30)}`;
  return {
    classes: 0,
    classOf: () => -1,
    read: (field) => asNumber(dialect, field),
    readDecision: (field) => asNumber(dialect, field),
    invalid: literal(dialect, 1e300),
    decide: () => '0',
    usable,
    outcome: 'c0 - y',
    derived: [
      `case when ${labelled} then ${absolute} end as miss`,
      `case when ${nonZero} then ${absolute} / abs(y) end as ratio`,
    ],
    sums: {
      labelled: 'count(miss)',
      invalid: sumWhere('1', `not (${usable})`),
      label: sumWhere('y', 'miss is not null'),
      error: sumWhere('c0 - y', 'miss is not null'),
      absolute: 'sum(miss)',
      squared: 'sum(miss * miss)',
      fourth: 'sum(miss * miss * miss * miss)',
      nonZero: 'count(ratio)',
      relative: 'sum(ratio)',
      relativeSquared: 'sum(ratio * ratio)',
    },
  };
}

const TASKS: Record<TaskName, (model: Model, dialect: Dialect) => TaskSql> = { binary, multiclass, regression };

export const taskSql = (model: Model, dialect: Dialect): TaskSql => TASKS[model.task](model, dialect);
