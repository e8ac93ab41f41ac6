import { bySeverity, type Result, signalKey } from '../alerts/result.js';
import type { DayResults } from '../alerts/signals.js';
import { viewOf } from '../alerts/view.js';
import { CHECKS } from '../config/catalog.js';
import { addDays, type Day, eachDay, later } from '../days/days.js';
import type { View } from '../measures/check.js';
import { outputOf } from '../measures/columns.js';
import { flaggedRows } from '../measures/predictions/flagged-share.js';
import { segmentTracks, type Timeline, type Track } from '../measures/timeline.js';
import { total } from '../stats/arrays.js';
import { batchesIn } from './batches.js';
import { driversOf, segmentOf } from './causes.js';
import { featureDrift, worstFirst } from './feature-drift.js';
import type { Diagnosis, Failure } from './findings.js';
import { onsetOf } from './onset.js';

const MOST_MOVED = 3;

/** In order of precedence: each of these explains the breaches of those after it. */
const FAILURES: [Failure, (result: Result) => boolean][] = [
  ['broken_data', ({ blocks }) => blocks === true],
  ['broken_data', ({ check }) => ['joint', 'score_link', 'null_rate', 'unit', 'constant', 'score_sum'].includes(check)],
  ['concept_drift', ({ check }) => check === 'gap' || check === 'base_rate'],
  ['input_drift', ({ check }) => check === 'psi'],
  ['input_drift', ({ check }) => CHECKS[check].layer === 3 || check === 'range' || check === 'unseen'],
  ['broken_data', ({ check }) => CHECKS[check].layer === 1],
  ['prediction_drift', ({ check }) => CHECKS[check].layer === 2],
  ['concept_drift', ({ check }) => check === 'realised'],
  ['prediction_drift', () => true],
];

function trackOf({ tracks }: Timeline, { version, segment }: Result): Track {
  const track = tracks.find((candidate) => candidate.version === version) ?? (tracks.at(-1) as Track);
  return (
    (segment && segmentTracks(track, segment.column).find((part) => part.segment?.value === segment.value)) ?? track
  );
}

function spendSince({ model, tracks }: Timeline, from: Day, to: Day): Diagnosis['spend'] {
  if (!model.costPerFlagged) return undefined;
  const flagged = total(
    tracks.flatMap(({ days }) =>
      eachDay({ from, to })
        .map((day) => days.get(day))
        .map((profile) => (profile ? flaggedRows(profile, 0) : 0)),
    ),
  );
  if (flagged === 0) return undefined;
  return { flagged, amount: flagged * model.costPerFlagged.amount, currency: model.costPerFlagged.currency };
}

/** What breached past data quality on a blocked batch itself. The flagged share leads, since people act on it. */
export function movedOnBatch({ day, blocked, results }: DayResults): Result[] {
  const place = ({ check }: Result): number => (check === 'flagged_share' ? 0 : CHECKS[check].layer);
  return results
    .filter(({ check, status, from }) => blocked && status === 'breach' && from === day && CHECKS[check].layer > 1)
    .sort((a, b) => place(a) - place(b) || bySeverity(a, b));
}

/** The kind of failure that some breaches look like, and the breach that shows it. */
function leadOf(
  timeline: Timeline,
  breaches: Result[],
): Pick<Diagnosis, 'failure' | 'because'> & { track: Track; isKnown: boolean } {
  const [failure, explains] = FAILURES.find(([, test]) => breaches.some(test)) as (typeof FAILURES)[number];
  const because = breaches.filter(explains).sort(bySeverity)[0] as Result;
  const track = trackOf(timeline, because);
  // A breach can outlive its column or metric when the configuration changes.
  const isKnown =
    because.subject === null ||
    ['metric', 'class'].includes(CHECKS[because.check].subject) ||
    track.baseline.columns.has(because.subject);
  return { failure, because, track, isKnown };
}

/** The likeliest first day of the trouble that some breaches show. */
export function beginningOf(timeline: Timeline, breaches: Result[]): Day {
  const { because, track, isKnown } = leadOf(timeline, breaches);
  // The worst of a signal's spans overstates the change, which would date it too late.
  const spans = breaches.filter((breach) => signalKey(breach) === signalKey(because)).sort(bySeverity);
  return isKnown ? onsetOf(timeline, track, spans[Math.floor(spans.length / 2)] as Result) : because.from;
}

/**
 * What kind of failure some breaches look like, and what moved. `breaches` must not be empty. Trouble that was dated
 * when it was found keeps the day that it `began`. Nothing was spent on a batch that the gate `held`.
 */
export function diagnose(
  timeline: Timeline,
  breaches: Result[],
  day: Day,
  { held, began = beginningOf(timeline, breaches) }: { held?: boolean; began?: Day } = {},
): Diagnosis {
  const { model } = timeline;
  const { failure, because, track, isKnown } = leadOf(timeline, breaches);
  const view = viewOf(timeline, track, {
    from: began > because.to ? because.from : later(began, because.from),
    to: because.to,
  });

  const named = breaches.flatMap(({ check, subject }) =>
    CHECKS[check].layer <= 3 && model.features.some(({ name }) => name === subject) ? (subject as string) : [],
  );
  // Labels are weeks old. An input that is breaching now is measured on the days of its own breach, not on theirs.
  const viewFor = (feature: string): View => {
    const [own] = breaches.filter(({ check, subject }) => check === 'psi' && subject === feature).sort(bySeverity);
    return own && failure === 'concept_drift' ? viewOf(timeline, trackOf(timeline, own), own) : view;
  };
  const moved = [...new Set([...named, ...track.top])]
    .map((feature) => featureDrift(viewFor(feature), feature))
    .filter(
      ({ feature, psi, moves }) =>
        moves.length > 0 && (named.includes(feature) || ((psi.value ?? 0) > 0.1 && (psi.severity ?? 0) >= 0.5)),
    )
    .sort(worstFirst)
    .slice(0, MOST_MOVED);
  const score = breaches.find(({ check }) => check === 'mean_score' || check === 'flagged_share');
  const scoreTrack = score && trackOf(timeline, { ...score, segment: undefined });
  return {
    failure,
    because,
    began,
    harms: breaches.some(({ check }) => check === 'estimated' || check === 'realised'),
    moved: moved.map(({ feature, psi, moves }) => ({
      feature,
      psi: psi.value as number,
      moves,
      period: { from: psi.from, to: psi.to, batches: batchesIn(timeline, psi) },
    })),
    drivers:
      score && scoreTrack ? driversOf(viewOf(timeline, scoreTrack, score), outputOf(scoreTrack, score.subject)) : [],
    segment: isKnown ? segmentOf(view, because) : undefined,
    spend: held ? undefined : spendSince(timeline, began, day),
    labelledThrough: model.labels && addDays(day, -model.labels.delayDays),
    rankedByUs:
      model.features.length > track.top.length &&
      model.features.some(({ name, importance }) => importance === undefined && track.top.includes(name)),
  };
}
