import { scoreSubject } from '../config/catalog.js';
import { UserError } from '../config/errors.js';
import type { Model, Source } from '../config/model.js';
import { labelReading, predictionReading, zonesOf } from './column-uses.js';
import { Described } from './described.js';
import { type Engine, RejectedSql, type Zones } from './engine.js';
import { type Field, isNumeric, isTime, nullField } from './fields.js';
import { decisionByCutoff } from './holdout.js';
import { numbersAsTime } from './number-times.js';
import { enclosed } from './sql-text.js';
import { asTime } from './time.js';
import { refuseUndated } from './undated.js';
import type { Warehouses } from './warehouses.js';

export interface LabelFields {
  /** The labels' own relation, with the alias `l`. Absent when the label is a column of the predictions. */
  relation?: string;
  keys: { prediction: Field; label: Field }[];
  /** The label, or the time of the event in a table of positives. */
  value: Field;
  isEvent: boolean;
}

/** A source's columns, matched to their roles in the configuration. */
export interface Inspected {
  model: Model;
  engine: Engine;
  zones: Zones;
  /** Has the alias `p`. */
  relation: string;
  /** Only a reference of its own may have no time. */
  time?: Field;
  ids: Field[];
  version?: Field;
  decision?: Field;
  /** Outputs and features, by their subject. */
  columns: Map<string, Field>;
  segments: Field[];
  labels?: LabelFields;
  /** What the source lacks, by subject, with the explanation. */
  lost: Map<string, string>;
}

/** One bad expression would fail the shared scan, so the bad ones are found first. A string says what is wrong. */
async function probe(engine: Engine, relation: string, expressions: string[]): Promise<(Field | string)[]> {
  if (expressions.length === 0) return [];
  try {
    const columns = await engine.describe(
      `select ${expressions.map((sql, at) => `${sql} as e${at}`)} from ${relation}`,
    );
    return columns.map(({ kind }, at) => ({ sql: expressions[at] as string, kind }));
  } catch (error) {
    if (!(error instanceof RejectedSql)) throw error;
    if (expressions.length === 1) return [error.message];
    return (await Promise.all(expressions.map((sql) => probe(engine, relation, [sql])))).flat();
  }
}

async function timeField(engine: Engine, described: Described, name: string, zones: Zones): Promise<Field> {
  const field = asTime(engine.dialect, described.require(name), zones);
  if (isTime(field)) return field;
  const time = isNumeric(field) && (await numbersAsTime(engine, described.relation, field.sql, zones));
  if (time) return time;
  throw new UserError(
    `Column "${name}" in ${described.name} holds neither dates nor times. Store it as a date or timestamp, or convert it under "columns".`,
  );
}

async function labelFields(
  warehouses: Warehouses,
  engine: Engine,
  model: Model,
  predictions: Described,
  zones: Zones,
  own: boolean,
): Promise<LabelFields | undefined> {
  const { labels } = model;
  if (!labels) return undefined;
  const name = labels.label ?? (labels.eventTime as string);
  const outcome = own && labels.eventTime && !predictions.find(name) ? predictions.find('label') : undefined;
  const canJoin = labels.source && labels.join.every((key) => predictions.find(key.prediction));
  if (outcome && !(canJoin && (await warehouses.engineFor(labels.source as Source)) === engine))
    return { keys: [], value: outcome, isEvent: false };
  const source = own && predictions.find(name) ? undefined : labels.source;
  if (source && (await warehouses.engineFor(source)) !== engine) {
    throw new UserError(
      `The labels cannot be joined to ${predictions.name}. Give it a column "${labels.label ?? 'label'}" of its own, under "columns" if it has another name.`,
    );
  }
  const holder = source ? await Described.of(engine, source, 'l', labelReading(model)) : predictions;
  return {
    relation: source && holder.relation,
    isEvent: !labels.label,
    keys: source
      ? labels.join.map((key) => ({
          prediction: predictions.require(key.prediction),
          label: holder.require(key.label),
        }))
      : [],
    value: labels.label ? holder.require(name) : await timeField(engine, holder, name, zones),
  };
}

export interface InspectOptions {
  /** A reference's own source, in place of the predictions. */
  source?: Source;
  labels: boolean;
}

export async function inspect(warehouses: Warehouses, model: Model, options: InspectOptions): Promise<Inspected> {
  const { predictions, features } = model;
  const own = options.source !== undefined;
  const engine = await warehouses.engineFor(options.source ?? predictions.source);
  const described = await Described.of(engine, options.source ?? predictions.source, 'p', predictionReading(model));
  const zones = zonesOf(model);
  const lost = new Map<string, string>();
  const orLost = (subject: string, found: Field | string): Field => {
    if (typeof found === 'string') lost.set(subject, found);
    return typeof found === 'string' ? nullField(engine.dialect) : found;
  };
  const column = (subject: string, name: string): Field =>
    orLost(subject, described.find(name) ?? described.absence(name));
  const present = (name: string): boolean => !own || described.find(name) !== undefined;

  const columns = new Map<string, Field>();
  for (const output of predictions.outputs)
    columns.set(scoreSubject(output.class), column(scoreSubject(output.class), output.column));
  const computed = features.filter(({ sql }) => sql !== undefined);
  const probed = await probe(
    engine,
    described.relation,
    computed.map(({ sql }) => enclosed(sql as string)),
  );
  for (const feature of features) {
    const tried = probed[computed.indexOf(feature)];
    // A holdout has as a plain column what the log keeps inside JSON.
    const found = (own && typeof tried === 'string' && described.find(feature.name)) || tried;
    const explained = typeof found === 'string' ? `The SQL of feature "${feature.name}" fails: ${found}` : found;
    columns.set(feature.name, explained ? orLost(feature.name, explained) : column(feature.name, feature.name));
  }
  const time = present(predictions.time) ? await timeField(engine, described, predictions.time, zones) : undefined;
  await refuseUndated(
    { engine, relation: described.relation, time, zones },
    `"${predictions.time}" of ${described.name}`,
  );
  const inspected: Inspected = {
    model,
    engine,
    zones,
    relation: described.relation,
    time,
    ids: predictions.id.every(present) ? predictions.id.map((name) => described.require(name)) : [],
    version: predictions.version && present(predictions.version) ? described.require(predictions.version) : undefined,
    decision:
      predictions.decision && present(predictions.decision)
        ? column(predictions.decision, predictions.decision)
        : undefined,
    columns,
    segments: model.segments.map((name) => columns.get(name) ?? column(name, name)),
    labels: options.labels ? await labelFields(warehouses, engine, model, described, zones, own) : undefined,
    lost,
  };
  const { decision } = predictions;
  if (!decision || inspected.decision || model.task !== 'binary') return inspected;
  const implied = await decisionByCutoff(await inspect(warehouses, model, { labels: false }), inspected);
  const problem = `There is no column "${decision}" in ${described.name}, and the log's decisions follow no one cutoff. Compute it under "columns".`;
  return { ...inspected, decision: orLost(decision, implied ?? problem) };
}
