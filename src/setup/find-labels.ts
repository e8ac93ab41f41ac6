import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { SCORE } from '../config/catalog.js';
import { LIMITS } from '../config/limits.js';
import type { Model } from '../config/model.js';
import { snake } from '../config/personal.js';
import { total } from '../stats/arrays.js';
import { asNumber, asText, type Field } from '../warehouse/fields.js';
import { type Inspected, inspect, type LabelFields } from '../warehouse/inspect.js';
import { taskSql } from '../warehouse/task-sql.js';
import { asInstant } from '../warehouse/time.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { isWritable } from './column-facts.js';

const DATA_FILE = /\.(csv|tsv|txt|parquet|jsonl?|ndjson)(\.(gz|zst))?$/i;
const OUTCOMES = /^(labels?|outcomes?|actuals?|(ground)?truth|ground|targets?|positives|chargebacks|conversions)$/;
// Events later than nearly all others are stragglers, unless they come soon after.
const [NEARLY_ALL, SOON_AFTER] = [0.99, 1.5];

const wordsOf = (file: string): string[] => snake(path.basename(file).replace(DATA_FILE, '')).split(/[^\p{L}\p{N}]+/u);

/** The one file beside `file` that is named as outcomes are, and not for some other model. */
export function labelsBeside(file: string): string | undefined {
  const folder = path.dirname(file);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory() || /[*?]/.test(path.basename(file))) return undefined;
  const own = wordsOf(file);
  const fitting = readdirSync(folder).filter((name) => {
    const words = wordsOf(name);
    const fits =
      words.some((word) => OUTCOMES.test(word)) && words.every((word) => OUTCOMES.test(word) || own.includes(word));
    return fits && DATA_FILE.test(name) && name !== path.basename(file);
  });
  const specific = fitting.filter((name) => wordsOf(name).some((word) => own.includes(word)));
  const [found, another] = specific.length > 0 ? specific : fitting;
  return found && !another ? path.join(folder, found) : undefined;
}

/** The predictions, each with its labels if they are elsewhere. */
function joinedSql({ engine: { dialect }, relation, labels }: Inspected): string {
  const { keys, relation: outcomes } = labels as LabelFields;
  const on = keys.map(({ prediction, label }) => `${asText(dialect, prediction)} = ${asText(dialect, label)}`);
  return outcomes ? `${relation} join ${outcomes} on ${on.join(' and ')}` : relation;
}

/** Of two labels that do not read as yes and no, the one whose rows score higher. */
export async function guessPositive(warehouses: Warehouses, model: Model): Promise<string | undefined> {
  if (model.task !== 'binary' || !model.labels?.label) return undefined;
  const source = await inspect(warehouses, model, { labels: true });
  const { dialect } = source.engine;
  const { value } = source.labels as LabelFields;
  const [label, score] = [asText(dialect, value), asNumber(dialect, source.columns.get(SCORE) as Field)];
  const found = await source.engine.query(`select ${label}, max(${taskSql(model, dialect).read(value)})
    from ${joinedSql(source)} where trim(${label}) <> '' and ${score} between 0 and 1
    group by 1 having count(*) >= ${LIMITS.rowsToShowValue} order by avg(${score}) desc limit 3`);
  const positive = String(found[0]?.[0]);
  return found.length === 2 && found.some(([, read]) => Number(read) > 1) && isWritable(positive)
    ? positive
    : undefined;
}

/** Whether any label has a prediction, and for a table of positives, the days within which its events come. */
export async function tryJoin(warehouses: Warehouses, model: Model): Promise<{ matches: boolean; delayDays?: number }> {
  const source = await inspect(warehouses, model, { labels: true });
  const { engine, time, zones, labels, ids } = source;
  const { dialect } = engine;
  const { keys, value, isEvent } = labels as LabelFields;
  const joined = joinedSql(source);
  // By any key but the prediction's own, an event also meets predictions that have nothing to do with it.
  if (!isEvent || !keys.some(({ prediction }) => prediction.sql === ids[0]?.sql))
    return { matches: (await engine.query(`select 1 from ${joined} limit 1`)).length > 0 };
  const seconds = (field: Field): string => dialect.epochSeconds(asInstant(dialect, field, zones));
  const lags = `select ceil(min(${seconds(value)} - ${seconds(time as Field)}) / 86400.0) as days from ${joined} group by ${ids[0]?.sql}`;
  const counts = (
    await engine.query(
      `select days, count(*) from (${lags}) lags where days between 0 and ${LIMITS.spanDays} group by 1 order by 1`,
    )
  ).map(([days, events]) => ({ days: Number(days), events: Number(events) }));
  let awaited = NEARLY_ALL * total(counts.map(({ events }) => events));
  const usual = counts.find(({ events }) => {
    awaited -= events;
    return awaited <= 0;
  });
  const last = usual && counts.findLast(({ days }) => days <= SOON_AFTER * usual.days);
  return last ? { matches: true, delayDays: Math.max(1, last.days) } : { matches: false };
}
