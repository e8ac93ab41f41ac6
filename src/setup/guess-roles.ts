import { SCORE, type TaskName } from '../config/catalog.js';
import { UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Feature } from '../config/model.js';
import { snake } from '../config/personal.js';
import { type ColumnFacts, writtenName } from './column-facts.js';
import { classScores, guessOutputs, isProbability, LOGIT, type Outputs, PERCENTAGE } from './guess-outputs.js';
import { isAmongFeatures } from './json-keys.js';
import { named, pick } from './pick-column.js';

/** Columns that the user named, in place of a guess. */
export interface Named {
  time?: string;
  score?: string;
  label?: string;
}

export interface Roles extends Outputs {
  time: string;
  id?: string;
  version?: string;
  labels?: { join?: string[]; label?: string; event_time?: string; positive?: string };
  features: Pick<Feature, 'name' | 'type' | 'sql' | 'importance'>[];
  /** `sql` is an example of picking a value out of the column. */
  leftOut: { name: string; why: string; sql?: string }[];
}

const SURE_TIMES = [/scor|predict|infer/, /^(timestamp|ts|time|datetime|date|day)$/];
const OTHER_TIMES = [/creat|event|log/, /./];
const OUTPUT = /^(y_?)?pred(icted|iction)?(_(label|class|outcome|target))?$/;
const KIND_OF_EVENT = /reason|type|kind|code|category/;
const LABEL = /^(y|y_true|label|target|actual|outcome|(ground_)?truth)$|^(actual|true)_|_(label|actual)$/;
const ID = /(^|_)(id|uuid|guid|key)$|^identifier$/;
const VERSIONS = [/^(model_)?version$/, /^model(_id|_name)?$/];
const OUTCOME = /^(y|y_true|label|target|actual|outcome|(ground_)?truth)$/;
const MOST_FEATURES = 60;

const isOutput = ({ name }: ColumnFacts): boolean => OUTPUT.test(snake(name));

const pickLabel = (columns: ColumnFacts[]): ColumnFacts | undefined =>
  pick(
    columns.filter((column) => !isOutput(column)),
    LABEL,
  );

export const hasOwnLabel = (columns: ColumnFacts[], given: Named): boolean =>
  (given.label === undefined ? pickLabel(columns) : columns.find(({ name }) => name === given.label)) !== undefined;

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
  // A label that is the same in every row says only that the table lists positives.
  const telling = rest.filter(({ distinct }) => !event || distinct > 1);
  const label = named(table, given.label) ?? pickLabel(telling) ?? likely;
  if (label) return { join, label: label.name };
  if (event) return { join, event_time: event.name };
  if (task !== 'binary' && rest.some(({ holds }) => holds === 'times'))
    throw new UserError('The labels list events and no outcome, which suits only a binary model.');
  throw new UserError('No column of the labels looks like an outcome. Name it with --label.');
}

function whyNotFeature(column: ColumnFacts, otherScores: string[]): string | undefined {
  const { name, holds, distinct } = column;
  if (name === SCORE) return "its name is kept for the model's own score";
  if (OUTCOME.test(snake(name))) return 'it looks like an outcome';
  if (isOutput(column) || pick([column], LOGIT, PERCENTAGE) || otherScores.includes(name))
    return 'it looks like an output of the model';
  if (holds === 'times') return 'it holds times';
  if (holds === 'other') return 'it needs "sql" to pick a value out of it';
  if (ID.test(snake(name))) return 'it looks like an id';
  if (column.personal) return 'it looks personal or identifying';
  if (distinct < 2) return 'it never varies';
  return holds === 'words' && distinct > 10 * LIMITS.categoryLevels ? 'it has too many different values' : undefined;
}

export function guessRoles(all: ColumnFacts[], labelColumns: ColumnFacts[] | undefined, given: Named): Roles {
  const asked = [given.time, given.score, given.label];
  const columns = all.filter(({ name, inJson }) => !isAmongFeatures(inJson?.path[0]) || asked.includes(name));
  const times = columns.filter(({ holds }) => holds === 'times');
  const typed = times.filter(({ numeric }) => !numeric);
  const time =
    named(columns, given.time) ?? pick(times, ...SURE_TIMES) ?? pick(typed.length > 0 ? typed : times, ...OTHER_TIMES);
  if (!time) throw new UserError('No column looks like the time of a prediction. Name it with --time.');
  const classes = classScores(columns.filter(isProbability)) ?? {};
  const outputs = guessOutputs(columns, classes, named(columns, given.score));
  // An id that repeats would have its rows taken for retries, so the less its name says, the fewer may.
  const unique = (share: number): ColumnFacts[] => columns.filter(({ distinct, filled }) => distinct > share * filled);
  const id = (
    pick(unique(0.5), /^(prediction|inference)_id$/) ??
    pick(unique(0.8), /^(request_)?id$/) ??
    pick(unique(0.95), ID)
  )?.name;
  const version = pick(
    columns.filter(({ distinct }) => distinct <= LIMITS.versions),
    ...VERSIONS,
  )?.name;
  const outcomes = columns.filter(({ name }) => name !== outputs.prediction);
  const ownLabel = labelColumns ? undefined : (named(columns, given.label) ?? pickLabel(outcomes));
  const labels = labelColumns
    ? guessLabels(columns, labelColumns, outputs.task, given, id)
    : ownLabel && { label: ownLabel.name };
  const label = named(labelColumns ?? columns, labels?.label);
  if (outputs.task === 'regression' && label?.distinct === 2) {
    throw new UserError(
      `"${label.name}" has two values, but "${outputs.prediction}" is not a probability between 0 and 1. Name that with --score, or compute one under "columns" in the configuration.`,
    );
  }

  const scores = typeof outputs.score === 'object' ? Object.values(outputs.score) : [outputs.score];
  const taken = [time.name, id, version, outputs.prediction, labels?.label, ...scores];
  const group = Object.values(classes);
  const used = [...taken, ...(labels?.join ?? [])];
  const picked = columns.flatMap(({ name, inJson }) => (inJson && used.includes(name) ? [[name, inJson.sql]] : []));
  const computed = picked.length > 0 ? { ...Object.fromEntries(picked), ...outputs.columns } : outputs.columns;
  const roles: Roles = {
    ...outputs,
    columns: computed,
    time: time.name,
    id,
    version,
    labels,
    features: [],
    leftOut: [],
  };
  const byImportance = all.toSorted((a, b) => (b.importance ?? 0) - (a.importance ?? 0));
  for (const column of byImportance.filter(({ name }) => !taken.includes(name))) {
    const full = roles.features.length >= MOST_FEATURES ? `a draft stops at ${MOST_FEATURES} features` : undefined;
    const why = whyNotFeature(column, group.some((name) => scores.includes(name)) ? group : []) ?? full;
    const sql = column.holds === 'other' ? `${writtenName(column.name)}->>'KEY'` : undefined;
    if (why) roles.leftOut.push({ name: column.name, why, sql });
    else
      roles.features.push({
        name: column.name,
        type: column.holds === 'numbers' ? 'numeric' : 'categorical',
        sql: column.inJson?.sql,
        importance: column.importance,
      });
  }
  return roles;
}
