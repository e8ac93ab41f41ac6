import type { SignalName } from '../alerts/result.js';
import type { Signal } from '../alerts/signals.js';
import { addDays, type Day, later, type Span } from '../days/days.js';
import type { AcceptedPeriod } from '../measures/timeline.js';
import { type Finding, isBlocking, isMuchWorse, severityOf } from './findings.js';

/** What a person did, when and why. */
export interface Act {
  by: string;
  name: string;
  at: string;
  reason: string;
}

/** Quietens one signal until it recovers, or a snooze until a set time. */
export interface Mute extends Act {
  kind: 'snooze' | 'expected';
  key: string;
  signal: SignalName;
  severity: number;
  /** The version of the threshold that gave that severity. */
  thresholdVersion?: number;
  /** The breach that was muted had blocked its batch. */
  blocks?: true;
  /** The last day that had been judged when it was muted. */
  seenThrough?: Day;
  until?: string;
  /** The days of the rows that it has covered so far. */
  covers: Span;
}

type EndedPeriod = AcceptedPeriod & Span;

/** What people have said of a model's signals. */
export interface Responses {
  mutes: Mute[];
  /** The periods of `expected` mutes that have ended. */
  accepted?: EndedPeriod[];
}

export interface MuteChanges extends Required<Responses> {
  /** Still open when their snooze ran out. */
  woken: Finding[];
  /** Much worse than when they were muted, or blocking only since. */
  worsened: Finding[];
}

// Long enough to know the same season a year later.
const ACCEPTED_KEPT_DAYS = 420;

export const daysOf = ({ rowsFrom, latest }: Signal): Span => ({ from: rowsFrom, to: later(rowsFrom, latest.to) });

export function muteOf(finding: Finding, act: Act, until: Date | undefined): Mute {
  const { key, breach, threshold } = finding;
  const { check, subject, segment, blocks } = breach;
  return {
    ...act,
    kind: until ? 'snooze' : 'expected',
    key,
    signal: { check, subject, segment },
    severity: severityOf(breach),
    thresholdVersion: threshold?.version,
    blocks,
    seenThrough: finding.latest.to,
    until: until?.toISOString(),
    covers: daysOf(finding),
  };
}

/** An upgrade may measure a built-in threshold's severity another way, which is not the signal getting worse. */
function onPresentScale(mute: Mute, { threshold, breach }: Finding): Mute {
  if (!threshold?.builtIn || threshold.version === mute.thresholdVersion) return mute;
  return { ...mute, severity: severityOf(breach), thresholdVersion: threshold.version };
}

const hasOutgrown = (finding: Finding, mute: Mute): boolean =>
  isMuchWorse(severityOf(finding.breach), mute.severity) || (isBlocking(finding) && !mute.blocks);

/** Drift that comes back is the same story. Data that breaks again is news. */
const outlastsRecovery = ({ kind, blocks }: Mute): boolean => kind === 'snooze' && !blocks;

/** What is expected of one segment says nothing of the whole model. */
const accepts = ({ kind, signal }: Mute): boolean => kind === 'expected' && !signal.segment;

const periodOf = ({ signal: { check, subject }, covers, blocks, seenThrough, at }: Mute): EndedPeriod => ({
  check,
  subject,
  ...covers,
  // The batches that were blocked already stay left out, or they would come back as drift.
  unblockedAfter: blocks && (seenThrough ?? at.slice(0, 10)),
});

export const acceptedPeriods = ({ mutes, accepted = [] }: Responses): AcceptedPeriod[] => [
  ...accepted,
  ...mutes.filter(accepts).map((mute) => ({ ...periodOf(mute), to: undefined })),
];

/** A mute that a worse value ends accepts only the days before that value. */
export function advanceMutes(before: Responses, findings: Finding[], ended: Signal[], now: Date): MuteChanges {
  const oldest: Day = addDays(now.toISOString().slice(0, 10), -ACCEPTED_KEPT_DAYS);
  const accepted = before.accepted?.filter(({ to }) => to >= oldest) ?? [];
  const changes: MuteChanges = { mutes: [], accepted, woken: [], worsened: [] };
  for (const given of before.mutes) {
    const finding = findings.find(({ key }) => key === given.key);
    const mute = finding ? onPresentScale(given, finding) : given;
    const signal = finding ?? ended.find(({ key }) => key === mute.key);
    const extended = { ...mute, covers: { ...mute.covers, to: later(mute.covers.to, signal?.latest.to ?? '') } };
    const expired = mute.until !== undefined && new Date(mute.until) <= now;
    if (finding && hasOutgrown(finding, mute)) {
      changes.worsened.push(finding);
      if (accepts(mute)) accepted.push(periodOf(mute));
    } else if (finding && expired) changes.woken.push(finding);
    else if (!expired && (finding || outlastsRecovery(mute))) changes.mutes.push(extended);
    else if (accepts(mute)) accepted.push(periodOf(extended));
  }
  return changes;
}

export function withMutes(findings: Finding[], mutes: Mute[]): Finding[] {
  return findings.map((finding) => ({ ...finding, mute: mutes.find(({ key }) => key === finding.key) }));
}

const isPeriodOf = ({ breach, rowsFrom }: Finding, { check, subject, from }: AcceptedPeriod): boolean =>
  check === breach.check && subject === breach.subject && from === rowsFrom && !breach.segment;

/** A mute of the same signal in another incident is not this finding's. */
const isMuteOf = (finding: Finding, { key, covers }: Mute): boolean =>
  key === finding.key && (finding.mute !== undefined || covers.from === finding.rowsFrom);

/** Whether what someone said of a finding still has an effect, even if the finding has ended. */
export const isQuietened = (finding: Finding, { mutes, accepted = [] }: Responses): boolean =>
  mutes.some((mute) => isMuteOf(finding, mute)) || accepted.some((period) => isPeriodOf(finding, period));

/** As if nobody had said anything of these findings. */
export const withoutMutes = ({ mutes, accepted = [] }: Responses, findings: Finding[]): Responses => ({
  mutes: mutes.filter((mute) => !findings.some((finding) => isMuteOf(finding, mute))),
  accepted: accepted.filter((period) => !findings.some((finding) => isPeriodOf(finding, period))),
});
