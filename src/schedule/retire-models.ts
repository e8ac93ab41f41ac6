import { modelNames, type Turn } from '../bot/context.js';
import { UserError } from '../config/errors.js';
import type { Config } from '../config/model.js';
import { note } from '../messages/blocks.js';
import { type Review, reviewKey } from '../reviews/review.js';
import { appendAudit } from '../store/audit-log.js';
import { saveIncident, strayIncidents } from '../store/incidents.js';
import { modelsLastRun } from '../store/last-run.js';
import { show } from '../store/outbox.js';
import { saveReview, strayReviews } from '../store/reviews.js';
import type { Sql } from '../store/store.js';
import { showThread } from '../threads/incident-thread.js';

const RETIRED = { actor: 'configuration', reason: 'The model was removed from the configuration.' };

/** Dropping a few models is an edit. Dropping most is more likely the wrong file or the wrong store, unless they are `retired`. */
export async function refuseOtherConfiguration(sql: Sql, config: Config, retired: string[]): Promise<void> {
  const names = modelNames(config);
  const known = await modelsLastRun(sql);
  const kept = known.filter((name) => names.includes(name)).length;
  const open = [...(await strayIncidents(sql, names)), ...(await strayReviews(sql, names))].map(({ model }) => model);
  const atRisk = [...new Set(open)].sort();
  if (kept * 2 >= known.length || atRisk.every((name) => retired.includes(name))) return;
  throw new UserError(
    `This store seems to belong to another configuration: this one lists ${kept} of its ${known.length} models. ` +
      'Starting would close the open incidents and reviews of the others. Check DRIFTWATCH_CONFIG and DATABASE_URL. ' +
      `If those models are gone for good, start once with: --retire ${atRisk.join(' ')}`,
  );
}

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
