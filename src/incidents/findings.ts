import type { Result } from '../alerts/result.js';
import type { Signal } from '../alerts/signals.js';
import { CHECKS } from '../config/catalog.js';
import type { Threshold } from '../config/model.js';
import { needsMatureLabels } from '../measures/registry.js';
import type { Mute } from './mutes.js';

export type VersionedThreshold = Threshold & { version: number };

/** An open signal, with the version of the threshold that judged it. */
export interface Finding extends Signal {
  threshold?: VersionedThreshold;
  mute?: Mute;
}

export const withThresholds = (signals: Signal[], inForce: VersionedThreshold[]): Finding[] =>
  signals.map((signal) => ({ ...signal, threshold: inForce.find(({ id }) => id === signal.breach.threshold) }));

const MUCH_WORSE = 2;

/** At least 1, since a breach is at or past its limit. */
export const severityOf = ({ severity }: Result): number => Math.max(1, severity ?? 1);

/** Twice as far from the reference as it was. */
export const isMuchWorse = (severity: number, before: number): boolean => severity >= MUCH_WORSE * before;

/** An open signal that is not breaching is easing: it stays open until it has been calm for some days. */
export const isBreaching = ({ latest }: Signal): boolean => latest.status === 'breach';

/** The latest batch is broken by this finding. An earlier broken batch blocks nothing once a sound one has followed. */
export const isBlocking = (signal: Signal): boolean => isBreaching(signal) && signal.latest.blocks === true;

/** Broken data that no approver has marked as expected. */
export const isBlocked = (findings: Finding[]): boolean =>
  findings.some((finding) => isBlocking(finding) && finding.mute?.kind !== 'expected');

export const isOnLabels = ({ breach }: Signal): boolean => needsMatureLabels(breach.check);

export const isOnData = ({ breach }: Signal): boolean => CHECKS[breach.check].layer === 1;

/** For telling what happened, whatever has happened since. */
export const asBreached = (finding: Finding): Finding => ({ ...finding, latest: finding.breach, mute: undefined });

export const isUsersOwn = ({ threshold }: Finding): boolean => threshold !== undefined && !threshold.builtIn;

export const hasKey = (findings: Signal[], key: string): boolean => findings.some((finding) => finding.key === key);

/** The first finding of each signal. */
export const distinct = (findings: Finding[]): Finding[] =>
  findings.filter((finding, index) => findings.findIndex(({ key }) => key === finding.key) === index);

/** The order of reading: not muted, broken data, breaching, the user's own thresholds, the deepest layer, the worst. */
export function byImportance(findings: Finding[]): Finding[] {
  const rank = (finding: Finding): number[] => [
    Number(!finding.mute),
    Number(isBlocking(finding)),
    Number(isBreaching(finding)),
    Number(isUsersOwn(finding)),
    CHECKS[finding.breach.check].layer,
    severityOf(finding.breach),
  ];
  return findings.toSorted((a, b) => {
    const other = rank(a);
    return rank(b).reduce((order, value, index) => order || value - (other[index] as number), 0);
  });
}
