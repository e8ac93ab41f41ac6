import type { SignalName } from '../alerts/result.js';
import { type Finding, isBlocking, isMuchWorse, severityOf } from './findings.js';

/** What a person did, when and why. */
export interface Act {
  by: string;
  name: string;
  at: string;
  reason: string;
}

/** Quietens one signal. A snooze lasts until a set time, even through a recovery; `expected` lasts until recovery. */
export interface Mute extends Act {
  kind: 'snooze' | 'expected';
  key: string;
  signal: SignalName;
  severity: number;
  /** The breach that was muted had blocked its batch. */
  blocks?: true;
  until?: string;
}

export interface MuteChanges {
  kept: Mute[];
  /** Still open when their snooze ran out. */
  woken: Finding[];
  /** Much worse than when they were muted, or blocking only since. */
  worsened: Finding[];
}

export function muteOf({ key, breach }: Finding, act: Act, until: Date | undefined): Mute {
  const { check, subject, version, segment, blocks } = breach;
  const kind = until ? 'snooze' : 'expected';
  const signal = { check, subject, version, segment };
  return { ...act, kind, key, signal, severity: severityOf(breach), blocks, until: until?.toISOString() };
}

function hasOutgrown(finding: Finding, mute: Mute): boolean {
  return isMuchWorse(severityOf(finding.breach), mute.severity) || (isBlocking(finding) && !mute.blocks);
}

export function advanceMutes(mutes: Mute[], findings: Finding[], now: Date): MuteChanges {
  const changes: MuteChanges = { kept: [], woken: [], worsened: [] };
  for (const mute of mutes) {
    const finding = findings.find(({ key }) => key === mute.key);
    const expired = mute.until !== undefined && new Date(mute.until) <= now;
    if (finding && hasOutgrown(finding, mute)) changes.worsened.push(finding);
    else if (finding && expired) changes.woken.push(finding);
    else if (!expired && (finding || mute.kind === 'snooze')) changes.kept.push(mute);
  }
  return changes;
}

export function withMutes(findings: Finding[], mutes: Mute[]): Finding[] {
  return findings.map((finding) => ({ ...finding, mute: mutes.find(({ key }) => key === finding.key) }));
}
