import type { Timeline } from '../measures/timeline.js';
import type { Result } from './result.js';

/** An approver has marked this break as expected, on an earlier batch. */
const isExpectedBreak = ({ accepted }: Timeline, { check, subject, to: day }: Result): boolean =>
  accepted.some(
    ({ unblockedAfter = day, to = day, ...period }) =>
      period.check === check && period.subject === subject && unblockedAfter < day && day <= to,
  );

/** Whether a batch's results keep all else from being judged on it. A break that is expected would do so for ever. */
export const holdsBack = (timeline: Timeline, results: Result[]): boolean =>
  results.some((result) => result.blocks && !isExpectedBreak(timeline, result));

/** A break outranks every other breach as an explanation, unless it is expected. */
export function toExplain(timeline: Timeline, breaches: Result[]): Result[] {
  const unexpected = breaches.filter((breach) => !isExpectedBreak(timeline, breach));
  return unexpected.length > 0 ? unexpected : breaches;
}
