import { signalKey } from '../alerts/result.js';
import type { Model } from '../config/model.js';
import { DAY_MS } from '../days/days.js';
import { asBreached, byImportance, distinct, type Finding, hasKey, isBlocking, isOnData } from './findings.js';
import { awaitsAcknowledgement, type Incident, needsAttention, type Topic, type Trouble } from './incident.js';

/** What there is besides a model's present trouble. */
export interface Surroundings {
  /** The open incidents, of this model and any others. */
  open: Incident[];
  /** The number of the model's last incident. */
  lastNumber: number;
  /** Findings that came and went since the last look. */
  passed?: Finding[];
}

/** One incident, before and after a look. */
export interface Step {
  before: Incident;
  after: Incident;
  opened: boolean;
  passed: Finding[];
}

/** An open incident, or the topic of one that has yet to be opened. */
type Place = Incident | Topic;

const REMIND_AFTER_MS = DAY_MS;
const OPENING_KEPT = 3;

const lastKnown = (own: Incident[], { key }: Finding): Finding | undefined =>
  own.flatMap(({ findings }) => findings).find((one) => one.key === key);

/** It has blocked a batch since people last heard, and was not blocking then. */
function hasJustBroken(finding: Finding, own: Incident[]): boolean {
  const known = lastKnown(own, finding);
  if (!finding.breach.blocks || finding.mute) return false;
  return !known || (!isBlocking(known) && (isBlocking(finding) || finding.breach.to > known.breach.to));
}

/** A finding stays where it was told, unless it breaks. Lesser faults of the batch that broke go with the break. */
function placeOf(finding: Finding, all: Finding[], own: Incident[]): Place {
  if (hasJustBroken(finding, own)) return 'broken';
  const holder = own.find(({ findings }) => hasKey(findings, finding.key));
  if (holder) return holder;
  const broke = all.find(({ since, breach, mute }) => breach.blocks && !mute && since === finding.since);
  if (broke && isOnData(finding)) return placeOf(broke, all, own);
  return own.find(({ topic }) => topic === 'change') ?? 'change';
}

/** Names that two models share when one fault upstream hits both: a feature, or else a check of a table, on a day. */
function causesOf({ predictions: { source }, features }: Model, findings: Finding[], own: Incident[]): string[] {
  const table =
    source.kind === 'file' ? source.file : [source.warehouse.name, source.kind === 'sql' ? source.sql : source.table];
  return findings.filter(isOnData).flatMap((finding) => {
    const { check, subject, to, blocks } = finding.breach;
    const what = features.some(({ name }) => name === subject) ? subject : [check, subject, table];
    // A signal that was open before it broke is older than the break.
    const days = [...(lastKnown(own, finding) ? [] : [finding.since]), ...(blocks ? [to] : [])];
    return days.map((day) => JSON.stringify([day, what]));
  });
}

const threadKey = ({ name, channel }: Model, number: number): string => `incident/${channel}/${name}/${number}`;

const hasSameCause = (one: Incident, other: Incident): boolean =>
  one.channel === other.channel &&
  one.topic === other.topic &&
  (one.opening.failure
    ? one.opening.failure.message === other.failure?.message
    : one.causes.some((cause) => other.causes.includes(cause)));

/** Joins the thread of another model's open incident with the same cause, if the channel has one. */
function openIncident(
  model: Model,
  { topic, number }: Pick<Incident, 'topic' | 'number'>,
  { findings, failure }: Trouble,
  open: Incident[],
  now: Date,
): Incident {
  const own = open.filter((one) => one.model === model.name);
  const incident: Incident = {
    model: model.name,
    number,
    topic,
    task: model.task,
    owner: model.owner,
    channel: model.channel,
    thread: threadKey(model, number),
    openedAt: now.toISOString(),
    opening: { findings: byImportance(findings).slice(0, OPENING_KEPT).map(asBreached), failure },
    causes: causesOf(model, findings, own),
    findings: [],
    past: [],
    actions: [],
  };
  const sibling = open.find((other) => !own.includes(other) && hasSameCause(incident, other));
  return { ...incident, thread: sibling?.thread ?? incident.thread };
}

function advanceIncident(before: Incident, model: Model, share: Trouble, passed: Finding[], now: Date): Incident {
  const { findings, failure, diagnosis } = share;
  const ended = [...before.findings, ...passed, ...before.past].filter(({ key }) => !hasKey(findings, key));
  const after: Incident = {
    ...before,
    task: model.task,
    owner: model.owner,
    channel: model.channel,
    thread: before.channel === model.channel ? before.thread : threadKey(model, before.number),
    findings: byImportance(findings),
    // A model has one diagnosis, which may be of another of its incidents.
    diagnosis: diagnosis && hasKey(findings, signalKey(diagnosis.because)) ? diagnosis : before.diagnosis,
    failure,
    past: byImportance(distinct(ended).map(asBreached)),
    closedAt: findings.length === 0 && !failure ? now.toISOString() : undefined,
  };
  const overdue = now.getTime() - Date.parse(before.openedAt) >= REMIND_AFTER_MS;
  return overdue && awaitsAcknowledgement(after) ? { ...after, reminded: true } : after;
}

/** Shares a model's trouble out among its open incidents and any that it needs, and moves each on by one look. */
export function stepIncidents(model: Model, trouble: Trouble, now: Date, around: Surroundings): Step[] {
  const { open, passed: allPassed = [] } = around;
  const own = open.filter((one) => one.model === model.name);
  const all = [...trouble.findings, ...allPassed];
  const places = new Map(all.map((finding) => [finding, placeOf(finding, all, own)]));
  const placeOfFailure: Place = own.find(({ failure }) => failure) ?? 'outage';
  let number = around.lastNumber;
  return [...own, ...(['change', 'broken', 'outage'] as const)].flatMap((place) => {
    const isHere = (finding: Finding): boolean => places.get(finding) === place;
    const [findings, passed] = [trouble.findings.filter(isHere), allPassed.filter(isHere)];
    const share = { ...trouble, findings, failure: place === placeOfFailure ? trouble.failure : undefined };
    const opened = typeof place === 'string';
    if (opened && !needsAttention(share) && passed.length === 0) return [];
    const before = opened
      ? openIncident(
          model,
          { topic: place, number: ++number },
          { ...share, findings: [...findings, ...passed] },
          open,
          now,
        )
      : place;
    return { before, after: advanceIncident(before, model, share, passed, now), opened, passed };
  });
}
