import type { Account } from '../account/account.js';
import { measurePerformance } from '../account/metrics.js';
import { isSame, type Measure, spokenFor } from '../account/readings.js';
import { measureSegments } from '../alerts/judge.js';
import type { Result } from '../alerts/result.js';
import { viewOf } from '../alerts/view.js';
import { CHECKS } from '../config/catalog.js';
import { headlineMetric } from '../config/model.js';
import { changeOf } from '../explain/change.js';
import { featureDrift, worstFirst } from '../explain/feature-drift.js';
import { compare } from '../measures/columns.js';
import type { Timeline, Track } from '../measures/timeline.js';
import type { InputRecord, Report } from '../messages/html/report-data.js';
import { groupsByKey } from '../plumbing/groups.js';

/** Every input on the days of the account's own reading of drift. One that the account speaks of keeps that reading. */
export function inputsOf(timeline: Timeline, account: Account): InputRecord[] {
  const { findings, measures, health } = account;
  const usual = measures.psi;
  if (!usual) return [];
  const spoken = [usual, ...spokenFor(findings, account)];
  const records = timeline.model.features.map(({ name, sensitive }): InputRecord => {
    const own = spoken.find((result) => isSame(result, { ...usual, subject: name }));
    const { version, from, to, batches } = own ?? usual;
    const track = timeline.tracks.find((one) => one.version === version) ?? (timeline.tracks.at(-1) as Track);
    const view = viewOf(timeline, track, { from, to }, { withoutBlocked: health !== 'blocked' });
    const drift = featureDrift(view, name);
    const isOfInput = ({ check, subject }: Result): boolean =>
      subject === name && ['feature', 'column'].includes(CHECKS[check].subject);
    return {
      ...drift,
      moves: [],
      psi: own ?? { ...drift.psi, batches },
      sensitive,
      open: findings.map(({ latest }) => latest).filter(isOfInput),
      change: changeOf(view, name),
      compared: sensitive || drift.psi.value === null ? undefined : compare(view, name),
    };
  });
  return records.sort((a, b) => Number(b.open.length > 0) - Number(a.open.length > 0) || worstFirst(a, b));
}

/** The account's measures in each value of each segment column, each on the days of the whole model's reading. */
export function segmentsOf(timeline: Timeline, { measures }: Account): Report['segments'] {
  const { model } = timeline;
  const spanOf = ({ id }: { id: string }): Result | undefined => measures[id as Measure];
  const results = model.segments.flatMap((column) => [
    ...(['mean_score', 'psi'] as const).flatMap((id) => {
      const whole = spanOf({ id });
      const parts = whole ? measureSegments(timeline, { from: whole.from, to: whole.to }, column) : [];
      return parts.filter(({ check, subject }) => check === id && subject === whole?.subject);
    }),
    ...measurePerformance(timeline, spanOf, column).metrics.filter(({ subject }) => subject === headlineMetric(model)),
  ]);
  return [...groupsByKey(results, ({ segment, version }) => JSON.stringify([segment, version])).values()].map(
    (own) => ({
      segment: own[0].segment,
      version: own[0].version,
      rows: own[0].rows,
      measures: Object.fromEntries(own.map((result) => [result.check, result])),
    }),
  );
}
