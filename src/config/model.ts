import type { DatedOccasion } from '../days/calendar.js';
import type { Day, Span, WindowUnit } from '../days/days.js';
import { type CheckId, classMetric, METRICS, type TaskName } from './catalog.js';
import { suggest, UserError } from './errors.js';
import type { Route, Routing } from './routes.js';

export interface Config {
  timezone: string;
  /** Cron expressions. */
  digest: string;
  schedule: string;
  models: Model[];
  routes: Route[];
  /** The change to the file that the deployment says it came from. */
  origin?: { commit?: string; author?: string };
  /** Values that must never reach a log, a message or the store. */
  secrets: string[];
}

export interface WarehouseSettings {
  name: string;
  url: string;
  connections: number;
  timeoutMs: number;
}

export type DateOrder = 'dmy' | 'mdy' | 'ymd';

/** What is made of a source's rows, as SQL in its engine's dialect. */
export interface Shaping {
  /** Computed columns by name. One replaces the source's own column of that name. */
  columns?: Record<string, string>;
  /** Which rows count. It sees the computed columns. */
  where?: string;
}

export interface FileSource extends Shaping {
  kind: 'file';
  file: string;
  /** These two settle values that a text file leaves in doubt, such as 1.234 and 01/02/2026. */
  decimal?: '.' | ',';
  dateOrder?: DateOrder;
  /** Of text files that have no byte-order mark. UTF-8 if absent. */
  encoding?: string;
}

export type Source =
  | ({ kind: 'table'; table: string; warehouse: WarehouseSettings } & Shaping)
  | ({ kind: 'sql'; sql: string; warehouse: WarehouseSettings } & Shaping)
  | FileSource;

export interface Feature {
  name: string;
  type: 'numeric' | 'categorical';
  importance?: number;
  range?: [number, number];
  sql?: string;
  /** As `marked`, or else because its name looks personal. */
  sensitive: boolean;
  /** What the configuration gives as `sensitive`. Only false shows values that look personal. */
  marked?: boolean;
}

/** One numeric output of the model: the score, one class's score, or a regression's prediction. */
export interface Output {
  class: string | null;
  column: string;
}

export interface Predictions {
  source: Source;
  id: string[];
  time: string;
  /** The zone of a time column that has none. */
  timeZone: string;
  outputs: Output[];
  cutoff: number;
  /** The column that holds the model's decision, where the cutoff does not give it. */
  decision?: string;
  version?: string;
}

export interface Labels {
  /** Absent when the label is a column of the predictions. */
  source?: Source;
  join: { prediction: string; label: string }[];
  label?: string;
  eventTime?: string;
  /** The value that means positive, where it is not one of 1, true and yes. */
  positive?: string;
  delayDays: number;
}

/** A period of the predictions, a source of its own, or a period of that source. */
export interface ReferenceSpec {
  span?: Span;
  source?: Source;
}

export interface Threshold {
  /** Stays the same while the limit and the wording change: see `thresholdId`. */
  id: string;
  check: CheckId;
  /** Null covers every subject that alerts. */
  subject: string | null;
  /** A segment column: the limit then applies to each of its values. */
  segment?: string;
  above?: number;
  below?: number;
  /** Distance under the reference value, in the measure's own unit. */
  drop?: number;
  watch?: number;
  /** A built-in threshold's limit, in words. Users' thresholds have none. */
  builtIn?: string;
  why: string;
  action: string;
  opensReview: boolean;
  owner?: string;
  reviewBy?: Day;
}

export interface Webhook {
  url: string;
  headers: Record<string, string>;
  body?: unknown;
}

export interface ReviewSettings {
  /** Slack user ids (U…, W…) and user group ids (S…). */
  approvers: string[];
  approvals: 1 | 2;
  expiresAfterMs: number;
  webhook?: Webhook;
}

export type Cadence = 'daily' | 'weekdays' | 'weekly' | 'monthly';

export interface Model {
  name: string;
  task: TaskName;
  owner: string;
  channel: string;
  timezone: string;
  window: WindowUnit;
  cadence: Cadence;
  readyAfterMs: number;
  /** The regions whose public holidays it keeps, and its other holidays and events. */
  calendar: { regions: string[]; occasions: DatedOccasion[] };
  predictions: Predictions;
  labels?: Labels;
  reference: ReferenceSpec;
  /** References of particular model versions, where `reference` does not cover them. */
  versionReferences: Record<string, ReferenceSpec>;
  features: Feature[];
  /** A secret that the hashes of its categories depend on, and that is never stored. */
  hashKey?: string;
  topFeatures: number;
  segments: string[];
  costPerFlagged?: { amount: number; currency: string };
  /** The worth of one row, by its actual class and then its predicted class. Binary classes are 0 and 1. */
  businessValue?: number[][];
  thresholds: Threshold[];
  routing: Routing;
  review: ReviewSettings;
}

export function thresholdId(check: CheckId, subject: string | null, segment?: string): string {
  return `${check}${subject === null ? '' : ` ${subject}`}${segment === undefined ? '' : ` by ${segment}`}`;
}

export function classesOf(model: Model): string[] {
  return model.predictions.outputs.flatMap((output) => output.class ?? []);
}

/** Its batches are a week or a month apart. */
export const isPeriodic = (cadence: Cadence): boolean => cadence === 'weekly' || cadence === 'monthly';

export const headlineMetric = (model: Model): string => METRICS[model.task][0];

export function metricsOf(model: Model): string[] {
  const overall: readonly string[] = METRICS[model.task];
  const perClass = classesOf(model).flatMap((name) =>
    ['roc_auc', 'precision', 'recall', 'f1'].map((metric) => classMetric(metric, name)),
  );
  return [...overall, ...(model.businessValue ? ['business_value'] : []), ...perClass];
}

export const channelsOf = ({ models }: Config): string[] => [...new Set(models.map(({ channel }) => channel))];

export function modelNamed(config: Config, name: string): Model {
  const model = config.models.find((candidate) => candidate.name === name);
  if (model) return model;
  const names = config.models.map((candidate) => candidate.name);
  throw new UserError(`There is no model "${name}". ${suggest(name, names)}`);
}
