import { type Context, modelNames, takeTurn } from '../bot/context.js';
import { type Model, modelNamed } from '../config/model.js';
import { callMessage } from '../messages/review.js';
import { triggersOf } from '../reviews/evidence.js';
import { beginAttempt, type CallOutcome, endAttempt, type PipelineCall } from '../reviews/pipeline-call.js';
import type { Review } from '../reviews/review.js';
import { readReview, reviewsWithCallDue, saveReview } from '../store/reviews.js';
import { recordReview, replyToReview } from '../threads/track-review.js';
import { type Payload, postWebhook } from './webhook.js';

export function approval(review: Review, key: string): Payload {
  const { model, number, approvals, evidence } = review;
  const values = {
    model,
    review: String(number),
    idempotency_key: key,
    approved_by: approvals.map(({ by }) => by).join(','),
    approved_at: approvals.at(-1)?.at ?? '',
    reason: approvals.map(({ reason }) => reason).join('\n'),
  };
  const signals = triggersOf(evidence).map(({ breach: { check, subject, from, to, value, limit } }) => ({
    check,
    subject,
    from,
    to,
    value,
    limit,
  }));
  return { key, values, standard: { event: 'retrain.approved', ...values, signals } };
}

async function post(context: Context, model: Model, review: Review, key: string): Promise<CallOutcome> {
  if (!model.review.webhook) return { error: 'review.webhook is no longer configured' };
  return postWebhook(context, model.review.webhook, approval(review, key), context.webhookSecret);
}

async function attempt(context: Context, { model: name, number }: Review): Promise<void> {
  const model = modelNamed(context.config, name);
  const claimed = await takeTurn(context, async ({ sql, now }) => {
    const review = await readReview(sql, name, number);
    if (review?.call?.status !== 'due' || new Date(review.call.dueAt) > now) return undefined;
    const begun = { ...review, call: beginAttempt(review.call, now) };
    await saveReview(sql, begun);
    return begun;
  });
  if (!claimed) return;
  const outcome = await post(context, model, claimed, claimed.call.key);
  await takeTurn(context, async (turn) => {
    const current = await readReview(turn.sql, name, number);
    if (current?.call?.status !== 'due') return;
    const call: PipelineCall = endAttempt(current.call, outcome, turn.now);
    const review = { ...current, call };
    const detail = {
      idempotencyKey: call.key,
      attempt: call.attempts,
      outcome: call.outcome,
      gaveUp: call.status === 'failed',
    };
    await recordReview(turn, model, review, {
      kind: call.status === 'accepted' ? 'pipeline.accepted' : 'pipeline.failed',
      detail,
    });
    if (call.status !== 'due') await replyToReview(turn, review, `call/${call.round}`, callMessage(turn.say, review));
    context.metrics.calls.inc({ outcome: call.status === 'due' ? 'retrying' : call.status });
    context.log[call.status === 'accepted' ? 'info' : 'warn'](
      { model: name, review: number, ...detail },
      'Called the pipeline',
    );
  });
}

/** Makes the calls that approvals have ordered. It needs no Slack, so an outage there delays none. */
export async function callPipelines(context: Context): Promise<void> {
  const due = await reviewsWithCallDue(context.sources.store, modelNames(context.config), context.clock());
  await Promise.all(due.map((review) => attempt(context, review)));
}
