import type { Result } from '../alerts/result.js';
import type { Day } from '../days/days.js';
import type { Diagnosis } from '../explain/findings.js';
import { type Finding, hasKey, isMuchWorse, isUsersOwn, severityOf } from '../incidents/findings.js';

/** What the approver is shown. It is frozen: it is replaced whole, and only when it has materially changed. */
export interface Evidence {
  day: Day;
  findings: Finding[];
  /** The headline measures, with their intervals, and label coverage. */
  measures: Result[];
  diagnosis?: Diagnosis;
  referenceChoice: number;
}

/** The findings whose threshold asks for a review. */
export const triggersOf = ({ findings }: Evidence): Finding[] =>
  findings.filter(({ threshold }) => threshold?.opensReview);

/** An upgrade may measure a built-in threshold's severity another way. Across one, the values themselves are compared. */
function isFarWorse(finding: Finding, known: Finding): boolean {
  if (isUsersOwn(finding) || finding.threshold?.version === known.threshold?.version)
    return isMuchWorse(severityOf(finding.breach), severityOf(known.breach));
  const distance = ({ value }: Result): number => Math.abs((value ?? 0) - (known.breach.baseline ?? 0));
  return isMuchWorse(distance(finding.breach), distance(known.breach));
}

/** Whether a finding says more than `evidence` did: it is a new breach, or much worse. */
function addsTo(evidence: Evidence, finding: Finding): boolean {
  const known = triggersOf(evidence).find(({ key }) => key === finding.key);
  return !known || finding.since > evidence.day || isFarWorse(finding, known);
}

/**
 * The same evidence never reopens a review that was decided or left to expire. Nor does a default threshold that only
 * joins in, as the estimate does once it has learnt of concept drift, while the reviewed failure goes on.
 */
export function warrantsReview(current: Evidence, reviewed: Evidence | undefined): boolean {
  const triggers = triggersOf(current).filter(({ mute, latest }) => !mute && latest.status === 'breach');
  if (!reviewed) return triggers.length > 0;
  const goesOn =
    current.diagnosis?.failure === reviewed.diagnosis?.failure &&
    triggersOf(current).some(({ key, since }) => since <= reviewed.day && hasKey(triggersOf(reviewed), key));
  const onlyJoinsIn = (finding: Finding): boolean =>
    goesOn && !isUsersOwn(finding) && !hasKey(triggersOf(reviewed), finding.key);
  return triggers.some((finding) => addsTo(reviewed, finding) && !onlyJoinsIn(finding));
}

export function hasMateriallyChanged(frozen: Evidence, current: Evidence): boolean {
  const basis = (evidence: Evidence): string => {
    const limits = triggersOf(evidence).map(
      ({ key, threshold }) => `${key} ${threshold?.builtIn ? '' : threshold?.version}`,
    );
    return JSON.stringify([evidence.referenceChoice, limits.sort()]);
  };
  return (
    basis(frozen) !== basis(current) ||
    triggersOf(current).some((finding) => addsTo(frozen, finding)) ||
    triggersOf(frozen).some((finding) => addsTo(current, finding))
  );
}
