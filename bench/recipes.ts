import { addDays, eachDay, trailing, weekday } from '../src/days/days.js';
import { valuesAt } from '../src/measures/columns.js';
import { realisedIn } from '../src/measures/performance/standing.js';
import { flaggedRows } from '../src/measures/predictions/flagged-share.js';
import { psiCounts } from '../src/profile/bins.js';
import { mergeProfiles } from '../src/profile/profile.js';
import { kolmogorovSmirnov } from '../src/stats/kolmogorov-smirnov.js';
import { psi } from '../src/stats/psi.js';

const KS_AT_5_PERCENT = 1.358;

/** An alert is a signal that fires and did not when it was last looked at. `firing` is undefined on days it skips. */
function alertsOf(span, firing) {
  let before = new Set();
  return eachDay(span).flatMap((date) => {
    const now = firing(date);
    if (!now) return [];
    const started = now.filter((check) => !before.has(check)).map((check) => ({ date, check }));
    before = new Set(now);
    return started;
  });
}

/** The recipes know nothing of versions. In a simulation, each day has one. */
const asOneTrack = (tracks) => ({ ...tracks[0], days: new Map(tracks.flatMap(({ days }) => [...days])) });

/** A two-sample Kolmogorov-Smirnov test at 5% on every numeric feature, every day. */
export function dailyKs({ tracks }, span) {
  const { baseline, days } = asOneTrack(tracks);
  return alertsOf(span, (day) => {
    const profile = days.get(day);
    return baseline.layout.columns.flatMap(({ name, bins }, index) => {
      if (!profile || index < baseline.layout.outputs || bins.type !== 'numeric') return [];
      const critical = KS_AT_5_PERCENT * Math.sqrt(1 / valuesAt(profile, index) + 1 / valuesAt(baseline.whole, index));
      return kolmogorovSmirnov(baseline.whole.columns[index].counts, profile.columns[index].counts) > critical
        ? name
        : [];
    });
  });
}

/** The usual hand-written monitor, run weekly: PSI over 0.2, nulls up 10 points, a doubled flagged share, AUC down 0.04. */
export function handWritten({ model, tracks }, span) {
  const track = asOneTrack(tracks);
  const { layout, whole, columns } = track.baseline;
  const week = (end) =>
    mergeProfiles(
      layout,
      eachDay(trailing(end, 7)).flatMap((day) => track.days.get(day) ?? []),
    );
  const coarse = (profile, index) => psiCounts(layout.columns[index].bins, profile.columns[index].counts);
  const filled = (profile, index) => valuesAt(profile, index) / profile.rows;
  const auc = (profile) => realisedIn(track, profile)('roc_auc').value;
  return alertsOf(span, (day) => {
    if (weekday(day) !== 6) return undefined;
    const [now, matured] = [week(day), addDays(day, -model.labels.delayDays)];
    const tests = {
      ...Object.fromEntries(
        track.top.map((name) => [
          `psi ${name}`,
          psi(coarse(whole, columns.get(name)), coarse(now, columns.get(name))) > 0.2,
        ]),
      ),
      nulls: layout.columns.some((_, index) => filled(whole, index) - filled(now, index) > 0.1),
      flagged: flaggedRows(now, 0) / now.rows > (2 * flaggedRows(whole, 0)) / whole.rows,
      auc: matured >= span.from && auc(week(matured)) < auc(whole) - 0.04,
    };
    return Object.keys(tests).filter((name) => tests[name]);
  });
}
