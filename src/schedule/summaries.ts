import { accountOf, HEALTHS } from '../account/account.js';
import type { Model } from '../config/model.js';
import { addDays, dayAt, lastCompleteDay } from '../days/days.js';
import { severityOf } from '../incidents/findings.js';
import { awaitsAcknowledgement, leadOf } from '../incidents/incident.js';
import type { ModelSummary } from '../messages/overview.js';
import { reviewKey } from '../reviews/review.js';
import { openIncidents } from '../store/incidents.js';
import { readStates } from '../store/model-states.js';
import { openReviews } from '../store/reviews.js';
import type { Sql } from '../store/store.js';
import { failureOf } from '../threads/respond.js';

const worstSeverity = ({ findings }: ModelSummary): number =>
  Math.max(0, ...findings.map(({ latest }) => severityOf(latest)));

/** How some models stand, worst first, from the store alone. */
export async function summarise(sql: Sql, models: Model[], now: Date): Promise<ModelSummary[]> {
  const names = models.map(({ name }) => name);
  const [states, incidents, reviews] = [
    await readStates(sql, names),
    await openIncidents(sql, names),
    await openReviews(sql, names),
  ];
  const summaries = models.map((model): ModelSummary => {
    const state = states.get(model.name);
    const { progress, mutes, failure: failed } = state ?? {};
    // A failure that is still being retried is not an incident yet, but it is not fine either.
    const failure = failed ? { of: 'checks' as const, message: failed.message } : state && failureOf(state);
    const late = progress !== undefined && addDays(progress.through, 1) < lastCompleteDay(now, model);
    const own = incidents.filter((one) => one.model === model.name);
    const review = reviews.find((one) => one.model === model.name);
    const today = dayAt(now, model.timezone);
    return {
      ...accountOf(model, progress, { mutes, failure, late }),
      thread: leadOf(own)?.thread,
      unacknowledged: own.some(awaitsAcknowledgement),
      review: review && { key: reviewKey(review), expiresAt: review.expiresAt },
      snoozes: mutes?.filter(({ kind }) => kind === 'snooze') ?? [],
      overdue: model.thresholds.filter(({ reviewBy }) => reviewBy !== undefined && reviewBy < today),
    };
  });
  return summaries.sort(
    (a, b) => HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health) || worstSeverity(b) - worstSeverity(a),
  );
}
