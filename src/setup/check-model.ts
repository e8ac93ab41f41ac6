import type { Cadence, Model } from '../config/model.js';
import { type Day, daysBetween, earlier, lastCompleteDay, type Span, trailing } from '../days/days.js';
import { matureThrough } from '../history/shape.js';
import { takeCensus } from '../warehouse/census.js';
import { type Inspected, inspect } from '../warehouse/inspect.js';
import { daysCovered, hasFutureRows, lastEventDay } from '../warehouse/probes.js';
import { rowsSql } from '../warehouse/rows.js';
import { taskSql } from '../warehouse/task-sql.js';
import { duringSql, storedTime } from '../warehouse/time.js';
import { undatedRows } from '../warehouse/undated.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { checkReferences } from './check-references.js';
import { count, examine, type Finding, fail, ok, percent, warn } from './finding.js';

const LONGEST_GAP: Record<Cadence, number> = { daily: 0, weekdays: 2, weekly: 6, monthly: 30 };
const RECENT_DAYS = 31;
const LEAST_MATCH = 0.9;

async function recentVersions(source: Inspected, to: Day): Promise<string[]> {
  return [...new Set((await takeCensus(source, trailing(to, RECENT_DAYS))).map(({ version }) => version))];
}

async function recentLabels(source: Inspected, to: Day): Promise<number[]> {
  const { usable } = taskSql(source.model, source.engine.dialect);
  const counts = ['true', usable, `not (${usable})`, 'y = 1'].map((rows) => `count(*) filter (where ${rows})`);
  const rows = rowsSql(source, { span: trailing(to, RECENT_DAYS), columns: [], labels: true });
  return (await source.engine.query(`${rows} select ${counts} from r`)).flat().map(Number);
}

function checkRows(model: Model, covered: Span, now: Date): Finding {
  const text = `Rows run from ${covered.from} to ${covered.to}.`;
  if (daysBetween(covered.to, lastCompleteDay(now, model)) <= LONGEST_GAP[model.cadence]) return ok('rows', text);
  return warn(
    'rows',
    `${text} The bot will report a missing batch. Check the scoring job, "cadence" and "ready_after".`,
  );
}

async function checkIndex({ engine, relation, time, zones, model }: Inspected, covered: Span): Promise<Finding[]> {
  if (!engine.narrows || !time) return [];
  const column = `"${model.predictions.time}"`;
  if (await engine.narrows(relation, duringSql(time, trailing(covered.to, 1), zones)))
    return [ok('index', `A day is found by ${column} without reading the rest.`)];
  const fix = storedTime(time).startsWith('case')
    ? 'Store it as a timestamp, and index it.'
    : 'Index it, or partition by it.';
  return [warn('index', `${column} has no usable index, so each check reads every row. ${fix}`)];
}

async function checkLabels(source: Inspected, covered: Span, now: Date): Promise<Finding> {
  const { model } = source;
  const mature = matureThrough(model, { now });
  if (!mature)
    return warn(
      'labels',
      'There are none, so performance is not watched. Add "labels", and list no outcome as a feature.',
    );
  if (model.labels?.eventTime) {
    const last = await lastEventDay(source, now);
    if (!last)
      return fail('labels', 'There are no events, so every row would count as negative. Check the label feed.');
  }
  const to = earlier(mature, covered.to);
  const [rows = 0, usable = 0, invalid = 0, events = 0] = await recentLabels(source, to);
  if (rows === 0)
    return warn('labels', `No rows are mature in the ${RECENT_DAYS} days to ${to}. Check labels.delay, or wait.`);
  const of = `of the ${count(rows)} rows in the ${RECENT_DAYS} days to ${to}`;
  if (model.labels?.eventTime) {
    if (events > 0) return ok('labels', `${percent(events / rows)} ${of} have an event.`);
    return fail('labels', `None ${of} has an event. Check labels.join, labels.delay and the label feed.`);
  }
  const text = `${percent(usable / rows)} ${of} have a usable label.`;
  if (usable / rows >= LEAST_MATCH) return ok('labels', text);
  const fix =
    invalid > (rows - usable) / 2
      ? `Others are not classes, or contradict each other. Check labels.label${model.task === 'binary' ? ', or set labels.positive' : ''}.`
      : `Check labels.join, or lengthen labels.delay.${model.task === 'binary' ? ' For a table of positives only, give event_time in place of label.' : ''}`;
  return fail('labels', `${text} Performance needs ${percent(LEAST_MATCH)}. ${fix}`);
}

/** Reads the model's sources as the bot would, and stores nothing. */
export async function checkModel(warehouses: Warehouses, model: Model, now: Date): Promise<Finding[]> {
  const findings = await examine('source', async () => {
    const source = await inspect(warehouses, model, { labels: true });
    if (source.lost.size > 0) return [...new Set(source.lost.values())].map((text) => fail('columns', text));
    const covered = await daysCovered(source, now);
    if (!covered) return fail('rows', 'There are none with a time up to now. Check the source and predictions.time.');
    const versions = await recentVersions(source, covered.to);
    return [
      model.features.length > 0
        ? ok('columns', 'The source can be read, and has every column.')
        : warn('columns', 'The model lists no features, so only its output is watched. Add "features".'),
      checkRows(model, covered, now),
      ...((await hasFutureRows(source, now))
        ? [warn('rows', 'Some are dated in the future, and are left out until then. Check predictions.time.')]
        : []),
      ...((await undatedRows(source)) > 0
        ? [warn('rows', 'Some have no time, and are left out. Check predictions.time.')]
        : []),
      ...(await examine('index', () => checkIndex(source, covered))),
      ...(await examine('labels', () => checkLabels(source, covered, now))),
      ...(await checkReferences(warehouses, model, versions, now)),
    ];
  });
  return findings.map((finding) => ({ ...finding, topic: `${model.name} ${finding.topic}` }));
}
