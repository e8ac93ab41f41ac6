import * as z from 'zod';
import { DAY_MS } from '../days/days.js';
import { CHECK_IDS, TASKS } from './catalog.js';
import { suggest } from './errors.js';
import { LIMITS } from './limits.js';
import { INCIDENT_KINDS, SEVERITIES } from './routes.js';
import { channelId, cron, day, duration, money, name, personId, prose, timeZone, word } from './values.js';

/** An object whose unknown keys are errors that name the nearest known key. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? suggest(issue.keys[0] ?? '', Object.keys(shape)) : undefined,
  });
}

function mapOf<Value extends z.ZodType>(value: Value, least: number, most: number): z.ZodRecord<z.ZodString, Value> {
  return z
    .record(name, value)
    .refine((map) => Object.keys(map).length >= least, `List at least ${least}.`)
    .refine((map) => Object.keys(map).length <= most, `List at most ${most}: that is the limit.`);
}

const expression = z.string().trim().min(1, 'Write an SQL expression, or remove it.');

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

const source = {
  table: name.optional(),
  sql: z.string().min(1).optional(),
  file: z.string().min(1).optional(),
  where: expression.optional(),
  columns: mapOf(expression, 0, LIMITS.features).optional(),
  decimal: z.enum(['.', ',']).optional(),
  date_order: word(['dmy', 'mdy', 'ymd']).optional(),
  encoding: z.string().refine(isEncoding, 'Name an encoding, such as utf-8, windows-1252 or shift_jis.').optional(),
};

const warehouse = section({
  url: z.string(),
  connections: z.int().min(1).max(32).default(2),
  timeout: duration
    .refine((ms) => ms > 0 && ms <= DAY_MS, 'Give a timeout above zero and of up to 24h.')
    .prefault('10m'),
});

const predictions = section({
  ...source,
  id: z.union([name, z.array(name).min(1)]).optional(),
  time: name,
  time_zone: timeZone.default('UTC'),
  score: z.union([name, mapOf(name, 2, LIMITS.classes)]).optional(),
  cutoff: z.number().min(0).max(1).optional(),
  prediction: name.optional(),
  version: name.optional(),
});

const labels = section({
  ...source,
  join: z.union([name, z.array(name).min(1), mapOf(name, 1, 10)]).optional(),
  label: name.optional(),
  event_time: name.optional(),
  positive: z.union([name, z.number(), z.boolean()]).transform(String).optional(),
  delay: duration,
});

const reference = section({ ...source, from: day.optional(), to: day.optional() });

const featureType = word(['numeric', 'categorical']);
const feature = section({
  type: featureType,
  importance: z.number().min(0).optional(),
  range: z.tuple([z.number().nullable(), z.number().nullable()]).optional(),
  sql: z.string().min(1).optional(),
  sensitive: z.boolean().optional(),
});

const routingRule = { severity: word(SEVERITIES).optional(), route: z.union([name, z.array(name)]).optional() };
const incidents = section(
  Object.fromEntries(INCIDENT_KINDS.map((kind) => [kind, section(routingRule).optional()])),
).default({});

export const thresholdSchema = section({
  check: word(CHECK_IDS),
  subject: name.optional(),
  segment: name.optional(),
  above: z.number().optional(),
  below: z.number().optional(),
  drop: z.number().positive().optional(),
  watch: z.number().optional(),
  why: prose('Say why the limit is where it is: every breach shows this reason.'),
  action: prose('Say what someone should do when the limit is crossed.'),
  opens_review: z.boolean().default(false),
  owner: personId.optional(),
  review_by: day.optional(),
  ...routingRule,
});

const webhook = section({
  url: z.string(),
  headers: z.record(z.string(), z.string()).default({}),
  body: z.json().optional(),
});

const route = section({
  channel: channelId.optional(),
  pagerduty: z.string().optional(),
  url: z.string().optional(),
  webhook: z.union([z.string(), webhook]).optional(),
  secret: z.string().min(1).optional(),
});

const review = section({
  approvers: z.array(personId).min(1).optional(),
  approvals: z.literal([1, 2]).default(1),
  expires_after: duration.prefault('14d'),
  webhook: z.union([z.string(), webhook]).optional(),
});

const holidays = z.array(name).max(LIMITS.calendarEntries);
const events = z.array(section({ name, from: day, to: day.optional() })).max(LIMITS.calendarEntries);

const model = section({
  task: word(TASKS).default('binary'),
  owner: personId,
  channel: channelId.optional(),
  warehouse: name.optional(),
  window: word(['day', 'week', 'month']).optional(),
  cadence: word(['daily', 'weekdays', 'weekly', 'monthly']).default('daily'),
  ready_after: duration.prefault('6h'),
  holidays: holidays.optional(),
  events: events.default([]),
  predictions,
  labels: labels.optional(),
  reference,
  references: mapOf(reference, 0, LIMITS.versions).default({}),
  features: mapOf(z.union([featureType, feature]), 0, LIMITS.features).default({}),
  top_features: z.int().min(1).max(LIMITS.topFeatures).default(8),
  segments: z.array(name).max(LIMITS.segments).default([]),
  cost_per_flagged: money.optional(),
  business_value: z.record(name, z.union([z.number(), z.record(name, z.number())])).optional(),
  thresholds: z.array(thresholdSchema).default([]),
  incidents,
  review: review.prefault({}),
});

export const configSchema = section({
  timezone: timeZone.default('UTC'),
  channel: channelId.optional(),
  digest: cron.default('0 9 * * MON'),
  schedule: cron.default('0 * * * *'),
  holidays: holidays.default([]),
  events: events.default([]),
  warehouses: z.record(name, z.union([z.string(), warehouse])).default({}),
  routes: mapOf(route, 0, LIMITS.routes).default({}),
  incidents,
  // Its keys are checked in each model that takes them.
  defaults: z.record(z.string(), z.unknown()).optional(),
  models: mapOf(model, 1, LIMITS.models),
});

export type RawConfig = z.output<typeof configSchema>;
export type RawModel = z.output<typeof model>;
export type RawThreshold = z.output<typeof thresholdSchema>;
export type RawSource = Pick<RawModel['predictions'], keyof typeof source>;
export const defaultWarehouse = (url: string): z.output<typeof warehouse> => warehouse.parse({ url });
