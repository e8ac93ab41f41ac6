import { CHECKS, type TaskName } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import { DAY_MS } from '../days/days.js';
import type { Diagnosis } from '../explain/findings.js';
import { byImportance, distinct, type Finding, hasKey, isBlocking, isBreaching } from './findings.js';

/** Why no check can run, or why the labels cannot be read while the other checks go on. */
export interface Failure {
  of: 'checks' | 'labels';
  message: string;
}

/** What is wrong with a model at one moment. */
export interface Trouble {
  findings: Finding[];
  diagnosis?: Diagnosis;
  failure?: Failure;
}

export interface Incident extends Trouble {
  model: string;
  number: number;
  task: TaskName;
  owner: string;
  channel: string;
  /** The key of the thread's first message. Incidents with one cause share it. */
  thread: string;
  openedAt: string;
  closedAt?: string;
  /** The findings that have ended, as they last breached. */
  past: Finding[];
  /** What opened it and still holds: see `causesOf`. */
  causes: string[];
  acknowledgedBy?: string;
  reminded?: true;
  /** It ended because its model left the configuration. */
  retired?: true;
}

const REMIND_AFTER_MS = DAY_MS;

export const needsAttention = (trouble: Trouble): boolean =>
  trouble.failure !== undefined || trouble.findings.some(({ mute }) => !mute);

/**
 * Names that two models share when one fault upstream hits both: the same error, the same feature broken in the same
 * way on the same day, or the same table without its batch.
 */
function causesOf(model: Model, trouble: Trouble): string[] {
  const { source } = model.predictions;
  const table =
    source.kind === 'file' ? source.file : [source.warehouse.name, source.kind === 'sql' ? source.sql : source.table];
  const broken = trouble.findings.filter(({ breach }) => CHECKS[breach.check].layer === 1);
  const causes = broken.map(({ since, breach: { check, subject } }) => {
    const isFeature = model.features.some(({ name }) => name === subject);
    return JSON.stringify([since, check, subject, isFeature ? null : table]);
  });
  return trouble.failure ? [...causes, trouble.failure.message] : causes;
}

/** Joins the thread of an open incident with the same cause, if the channel has one. */
export function openIncident(model: Model, number: number, trouble: Trouble, others: Incident[], now: Date): Incident {
  const causes = causesOf(model, trouble);
  const sibling = others.find(
    (other) => other.channel === model.channel && other.causes.some((cause) => causes.includes(cause)),
  );
  return {
    model: model.name,
    number,
    task: model.task,
    owner: model.owner,
    channel: model.channel,
    thread: sibling?.thread ?? threadKey(model, number),
    openedAt: now.toISOString(),
    findings: [],
    past: [],
    causes,
  };
}

const threadKey = ({ name, channel }: Model, number: number): string => `incident/${channel}/${name}/${number}`;

/** `passed` are findings that came and went since the last look. */
function advanceIncident(before: Incident, model: Model, trouble: Trouble, passed: Finding[], now: Date): Incident {
  const ended = [...before.findings, ...passed, ...before.past].filter(({ key }) => !hasKey(trouble.findings, key));
  const over = trouble.findings.length === 0 && !trouble.failure;
  const causes = causesOf(model, trouble);
  const overdue = now.getTime() - Date.parse(before.openedAt) >= REMIND_AFTER_MS;
  return {
    ...before,
    task: model.task,
    owner: model.owner,
    channel: model.channel,
    thread: before.channel === model.channel ? before.thread : threadKey(model, before.number),
    findings: byImportance(trouble.findings),
    diagnosis: trouble.diagnosis ?? before.diagnosis,
    failure: trouble.failure,
    causes: before.causes.filter((cause) => causes.includes(cause)),
    past: byImportance(distinct(ended).map((finding) => ({ ...finding, latest: finding.breach, mute: undefined }))),
    closedAt: over ? now.toISOString() : undefined,
    reminded: before.reminded ?? ((overdue && !before.acknowledgedBy && needsAttention(trouble)) || undefined),
  };
}

/** One step of a model's incident, or nothing if it has none and needs none. `others` are those of other models. */
export function stepIncident(
  latest: Incident | undefined,
  model: Model,
  trouble: Trouble,
  now: Date,
  { passed = [], others = [] }: { passed?: Finding[]; others?: Incident[] } = {},
): { before: Incident; after: Incident; opened: boolean } | undefined {
  const ongoing = latest?.closedAt ? undefined : latest;
  if (!ongoing && !needsAttention(trouble) && passed.length === 0) return undefined;
  const before = ongoing ?? openIncident(model, (latest?.number ?? 0) + 1, trouble, others, now);
  return { before, after: advanceIncident(before, model, trouble, passed, now), opened: !ongoing };
}

export const hasBrokenData = ({ findings }: Trouble): boolean => findings.some(isBlocking);

/** The incident that speaks for a shared thread: the worst of those that are open. */
export function leadOf(incidents: Incident[]): Incident | undefined {
  const open = incidents.filter(({ closedAt }) => !closedAt);
  return (
    open.find(hasBrokenData) ??
    open.find(({ failure }) => failure?.of === 'checks') ??
    open.find(({ findings }) => findings.some(isBreaching)) ??
    open[0]
  );
}
