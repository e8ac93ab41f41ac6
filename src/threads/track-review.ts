import type { Account } from '../account/account.js';
import { MEASURES } from '../account/readings.js';
import type { Turn } from '../bot/context.js';
import type { Model } from '../config/model.js';
import type { Day } from '../days/days.js';
import { note } from '../messages/blocks.js';
import { reviewMessage } from '../messages/review.js';
import type { Evidence } from '../reviews/evidence.js';
import { advanceReview, nextReview, type Review, reviewKey } from '../reviews/review.js';
import { type AuditEvent, appendAudit } from '../store/audit-log.js';
import type { ModelState } from '../store/model-states.js';
import { type Content, isUnsent, show } from '../store/outbox.js';
import { latestReview, saveReview } from '../store/reviews.js';

const MEASURES_IN_EVIDENCE = MEASURES.filter((measure) => measure !== 'psi');

export function evidenceOf({ through, findings, measures, diagnosis }: Account, referenceChoice: number): Evidence {
  const shown = MEASURES_IN_EVIDENCE.flatMap((measure) => measures[measure] ?? []);
  return { day: through as Day, findings, measures: shown, diagnosis, referenceChoice };
}

/** Saves a review, redraws its card, and logs what happened to it. */
export async function recordReview(
  { sql, now, say }: Turn,
  model: Model,
  review: Review,
  event?: Omit<AuditEvent, 'model'>,
): Promise<void> {
  await saveReview(sql, review);
  await show(sql, now, { key: reviewKey(review), channel: review.channel, content: reviewMessage(say, review, model) });
  if (!event) return;
  const detail = { review: review.number, edition: review.edition, ...event.detail };
  await appendAudit(sql, now, [{ ...event, model: model.name, detail }]);
}

export function replyToReview({ sql, now }: Turn, review: Review, name: string, content: Content): Promise<void> {
  const parent = reviewKey(review);
  return show(sql, now, { key: `${parent}/${name}`, channel: review.channel, parent, content });
}

async function keepCurrent(turn: Turn, model: Model, before: Review, evidence: Evidence): Promise<Review> {
  const { sql, now, say } = turn;
  const review = { ...advanceReview(before, evidence, now), channel: model.channel };
  if (review.edition > before.edition) {
    await recordReview(turn, model, review, { kind: 'review.refreshed', detail: { evidence } });
    // Only someone whose approval is lost needs a notification.
    if (review.approvals.length < before.approvals.length)
      await replyToReview(turn, review, `refreshed/${review.edition}`, note(say, 'review.refreshed', before));
  } else if (review.status === 'open') {
    await recordReview(turn, model, review);
  } else {
    await recordReview(turn, model, review, { kind: `review.${review.status}`, detail: {} });
    if (review.status === 'expired' && !(await isUnsent(sql, reviewKey(review)))) {
      await replyToReview(turn, review, 'expired', note(say, 'review.expired', model));
    }
  }
  return review;
}

/** Keeps the open review current, or opens one if a threshold asks for it. */
export async function trackReview(
  turn: Turn,
  model: Model,
  { progress, referenceChoice }: ModelState,
  account: Account,
): Promise<void> {
  if (!progress) return;
  const evidence = evidenceOf(account, referenceChoice);
  const stored = await latestReview(turn.sql, model.name);
  const latest = stored?.status === 'open' ? await keepCurrent(turn, model, stored, evidence) : stored;
  const review = nextReview(latest, model, evidence, turn.now);
  if (!review) return;
  await recordReview(turn, model, review, { kind: 'review.opened', detail: { evidence, expiresAt: review.expiresAt } });
}
