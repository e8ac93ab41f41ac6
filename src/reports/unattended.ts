import type { LedgerDay } from '../account/ledger.js';
import { breachesOn } from '../alerts/replay.js';
import { type SignalName, signalKey } from '../alerts/result.js';
import type { Model } from '../config/model.js';
import { addDays, type Day, startOfDay } from '../days/days.js';
import type { Diagnosis, WouldOpen } from '../explain/findings.js';
import type { Finding } from '../incidents/findings.js';
import type { Incident, Trouble } from '../incidents/incident.js';
import { stepIncidents } from '../incidents/step.js';
import { triggersOf } from '../reviews/evidence.js';
import { advanceReview, nextReview, type Review } from '../reviews/review.js';

/** An incident as it last stood, with the days on whose batches it opened and ended. */
export interface Episode extends Incident {
  opened: Day;
  ended?: Day;
}

export interface Unattended {
  episodes: Episode[];
  incidents: WouldOpen[];
  reviews: WouldOpen[];
  follow(replayed: LedgerDay): void;
}

const nameOf = ({ breach: { check, subject, version, segment } }: Finding): SignalName => ({
  check,
  subject,
  version,
  segment,
});

/** The bot's incidents and reviews, had it looked once a day and nobody answered. */
export function unattended(model: Model): Unattended {
  const episodes: Episode[] = [];
  const [incidents, reviews]: [WouldOpen[], WouldOpen[]] = [[], []];
  let ongoing: Incident[] = [];
  let review: Review | undefined;
  let diagnosis: Diagnosis | undefined;
  let diagnosed = '';

  /** Diagnosing is dear, and the kind of failure changes only with what is breaching. */
  function rediagnose(replayed: LedgerDay): void {
    const breaches = breachesOn(replayed);
    const names = [...new Set(breaches.map((breach) => `${signalKey(breach)} ${breach.blocks}`))].sort().join();
    if (breaches.length === 0 || names === diagnosed) return;
    [diagnosis, diagnosed] = [replayed.diagnosis(), names];
  }

  const opened = (date: Day, { findings, diagnosis }: Trouble): WouldOpen => ({
    date,
    kind: diagnosis?.failure,
    began: diagnosis?.began,
    signals: findings.map(nameOf),
    status: 'open',
  });

  function followIncidents(day: Day, findings: Finding[], now: Date): void {
    const steps = stepIncidents(model, { findings, diagnosis }, now, { open: ongoing, lastNumber: incidents.length });
    ongoing = steps.flatMap(({ after }) => (after.closedAt ? [] : after));
    for (const { after } of steps) {
      incidents[after.number - 1] ??= opened(day, after);
      const entry = incidents[after.number - 1] as WouldOpen;
      episodes[after.number - 1] = { ...after, opened: entry.date, ended: after.closedAt && day };
      for (const name of after.findings.map(nameOf))
        if (!entry.signals.some((known) => signalKey(known) === signalKey(name))) entry.signals.push(name);
      if (after.closedAt) Object.assign(entry, { status: 'resolved', ended: day });
    }
  }

  function followReview(day: Day, findings: Finding[], now: Date): void {
    const evidence = { day, findings, diagnosis, measures: [], referenceChoice: 0 };
    if (review?.status === 'open') {
      review = advanceReview(review, evidence, now);
      if (review.status !== 'open') Object.assign(reviews.at(-1) as WouldOpen, { status: review.status, ended: day });
    }
    const next = nextReview(review, model, evidence, now);
    if (next) reviews.push(opened(day, { findings: triggersOf(evidence), diagnosis }));
    review = next ?? review;
  }

  function follow(replayed: LedgerDay): void {
    const { verdict, open, ended } = replayed;
    if (open.length + ended.length === 0) return;
    const now = new Date(startOfDay(addDays(verdict.day, 1), model.timezone).getTime() + model.readyAfterMs);
    const findings = replayed.brief.findings;
    rediagnose(replayed);
    followIncidents(verdict.day, findings, now);
    followReview(verdict.day, findings, now);
  }
  return { incidents, reviews, episodes, follow };
}
