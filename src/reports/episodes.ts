import type { Account } from '../account/account.js';
import { bySeverity, type Result, signalKey } from '../alerts/result.js';
import { viewOf } from '../alerts/view.js';
import { CHECKS } from '../config/catalog.js';
import { contains, daysBetween, earlier, later, type Span, spanLength } from '../days/days.js';
import { batchesIn } from '../explain/batches.js';
import { changeOf } from '../explain/change.js';
import type { Diagnosis } from '../explain/findings.js';
import { byImportance, distinct, type Finding, hasKey, isBreaching } from '../incidents/findings.js';
import type { Timeline, Track } from '../measures/timeline.js';
import type { Report, ToldEpisode } from '../messages/html/report-data.js';
import { groupsByKey } from '../plumbing/groups.js';
import type { Chronicle, ChronicleDay } from './chronicle.js';
import type { Episode } from './unattended.js';

const MOST_CHANGES = 2;
const MOVEMENT = { shortestDays: 21, longestPauseDays: 14 };

/** The inputs that the diagnosis names, then any other that breached, as they were over the whole episode. */
function changesIn(timeline: Timeline, span: Span, readings: Result[], diagnosis?: Diagnosis): ToldEpisode['changes'] {
  const { version } = diagnosis?.because ?? (readings[0] as Result);
  const track = timeline.tracks.find((one) => one.version === version) ?? (timeline.tracks.at(-1) as Track);
  const named = [
    ...[...(diagnosis?.moved ?? []), ...(diagnosis?.drivers ?? [])].map(({ feature }) => feature),
    ...readings.flatMap(({ check, subject }) => (subject && CHECKS[check].subject === 'feature' ? subject : [])),
  ];
  const view = viewOf(timeline, track, span, { withoutBlocked: true });
  return [...new Set(named)].flatMap((feature) => changeOf(view, feature) ?? []).slice(0, MOST_CHANGES);
}

function told(timeline: Timeline, incident: Episode, allDays: ChronicleDay[], account: Account): ToldEpisode {
  const { opened, ended, topic } = incident;
  const days = allDays.filter(({ day }) => contains({ from: opened, to: ended ?? day }, day));
  const findings = byImportance(distinct([...incident.findings, ...incident.past]));
  const breachesOf = ({ key, breach }: Finding): Result[] => [
    breach,
    ...days.flatMap((day) =>
      day.account.findings.filter((one) => one.key === key && isBreaching(one)).map(({ latest }) => latest),
    ),
  ];
  const readings = findings.map((finding) =>
    hasKey(incident.findings, finding.key) && isBreaching(finding)
      ? finding.latest
      : (breachesOf(finding).sort(bySeverity)[0] as Result),
  );
  const isCurrent = account.diagnosis && hasKey(incident.findings, signalKey(account.diagnosis.because));
  const diagnosis = isCurrent ? account.diagnosis : incident.diagnosis;
  const firstRows = findings.map(({ rowsFrom }) => rowsFrom).reduce(earlier);
  // A break is dated by its batches. The account's onset may be that of another break, which was still open.
  const from = topic === 'broken' ? opened : (diagnosis?.began ?? firstRows);
  const span = { from, to: findings.map(({ breach }) => breach.to).reduce(later, from) };
  return {
    ...span,
    batches: batchesIn(timeline, span),
    found: opened,
    ended,
    kind: topic === 'broken' ? 'blocked' : (diagnosis?.failure ?? 'performance'),
    because: diagnosis?.because ?? (readings[0] as Result),
    readings,
    changes: topic === 'broken' ? [] : changesIn(timeline, span, readings, diagnosis),
    segment: diagnosis?.segment,
    spend: isCurrent ? diagnosis?.spend : undefined,
  };
}

/** Each incident that the bot would have opened, oldest first. */
export const episodesOf = (timeline: Timeline, { incidents, days }: Chronicle, account: Account): ToldEpisode[] =>
  incidents.map((incident) => told(timeline, incident, days, account));

/** Each spell names the inputs that were away from the reference on the most days. */
export function movementsOf(timeline: Timeline, days: ChronicleDay[]): Report['movements'] {
  const spells: (Span & { moved: Result[] })[] = [];
  for (const { day, account } of days.filter(({ account: { moved } }) => moved.length > 0)) {
    const last = spells.at(-1);
    if (last && daysBetween(last.to, day) <= MOVEMENT.longestPauseDays)
      Object.assign(last, { to: day, moved: [...last.moved, ...account.moved] });
    else spells.push({ from: day, to: day, moved: account.moved });
  }
  return spells
    .filter((spell) => spanLength(spell) >= MOVEMENT.shortestDays)
    .map(({ moved, ...span }) => {
      const commonest = [...groupsByKey(moved, signalKey).values()].sort((a, b) => b.length - a.length).flat();
      return { ...span, batches: batchesIn(timeline, span), changes: changesIn(timeline, span, commonest) };
    })
    .filter(({ changes }) => changes.length > 0);
}
