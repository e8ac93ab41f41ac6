import type { SignalName } from '../alerts/result.js';
import { asBreached, type Finding, isBreaching } from '../incidents/findings.js';
import type { Mute } from '../incidents/mutes.js';
import { type Blocks, context, section } from './blocks.js';
import { type Group, groupBy } from './group-by.js';
import type { Say } from './wording.js';

/** Findings under one threshold share its reason and action, which are said once. */
export const byThreshold = (findings: Finding[]): Group<Finding>[] =>
  groupBy(findings, ({ threshold, key }) => threshold?.id ?? key);

/** Signals that were muted in one go, as one entry. */
export function byAct(mutes: Mute[]): (Mute & { signals: SignalName[] })[] {
  const acts = groupBy(mutes, ({ at, by, until }) => `${at} ${by} ${until}`);
  return acts.map((alike) => ({ ...alike[0], signals: alike.map(({ signal }) => signal) }));
}

/** The values, the limit, why that limit, and what to do. A finding that is easing is told as it last breached. */
export function explained(say: Say, findings: Group<Finding>): Blocks {
  const [{ threshold }] = findings;
  return [
    ...section(say('signal.values', { findings: findings.map(asBreached) })),
    ...section(findings.some(isBreaching) ? '' : say('incident.since', findings[0])),
    ...(threshold
      ? [...section(say('threshold.reasons', threshold)), ...context(say('threshold.origin', threshold))]
      : []),
  ];
}

export const ownersOf = (items: { owner: string }[]): string[] => [...new Set(items.map(({ owner }) => owner))];
