import { modelNames, type Turn } from '../bot/context.js';
import { note } from '../messages/blocks.js';
import { type Review, reviewKey } from '../reviews/review.js';
import { appendAudit } from '../store/audit-log.js';
import { saveIncident, strayIncidents } from '../store/incidents.js';
import { show } from '../store/outbox.js';
import { saveReview, strayReviews } from '../store/reviews.js';
import { showThread } from '../threads/incident-thread.js';

const RETIRED = { actor: 'configuration', reason: 'The model was removed from the configuration.' };

/** Closes what is open for models that have left the configuration, so that no card looks alive when it is not. */
export async function retireModels(turn: Turn): Promise<void> {
  const { sql, now, say, config } = turn;
  for (const incident of await strayIncidents(sql, modelNames(config))) {
    await saveIncident(sql, {
      ...incident,
      findings: [],
      past: [...incident.findings, ...incident.past],
      closedAt: now.toISOString(),
      ending: 'retired',
    });
    await showThread(turn, incident);
    await appendAudit(sql, now, [
      { kind: 'incident.closed', model: incident.model, ...RETIRED, detail: { incident: incident.number } },
    ]);
  }
  for (const open of await strayReviews(sql, modelNames(config))) {
    const review: Review = { ...open, status: 'withdrawn' };
    await saveReview(sql, review);
    await show(sql, now, {
      key: reviewKey(review),
      channel: review.channel,
      content: note(say, 'review.retired', review),
    });
    await appendAudit(sql, now, [
      { kind: 'review.withdrawn', model: review.model, ...RETIRED, detail: { review: review.number } },
    ]);
  }
}
