import { type Context, modelNames, safeMessage, takeTurn } from '../bot/context.js';
import { type Model, modelNamed } from '../config/model.js';
import { callMessage } from '../messages/review.js';
import { beginAttempt, type CallOutcome, endAttempt, type PipelineCall } from '../reviews/pipeline-call.js';
import type { Review } from '../reviews/review.js';
import { readReview, reviewsWithCallDue, saveReview } from '../store/reviews.js';
import { recordReview, replyToReview } from '../threads/track-review.js';
import { webhookRequest } from './webhook.js';

const TIMEOUT_MS = 20_000;

async function post(
  { config, clock, webhookSecret }: Context,
  model: Model,
  review: Review,
  key: string,
): Promise<CallOutcome> {
  if (!model.review.webhook) return { error: 'review.webhook is no longer configured' };
  try {
    const { url, ...request } = webhookRequest(model.review.webhook, review, key, clock(), webhookSecret);
    // Following a redirect could hand the headers' secrets to another host.
    const response = await fetch(url, {
      ...request,
      method: 'POST',
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return { status: response.status };
  } catch (error) {
    return { error: safeMessage(config, (error as Error).cause ?? error) };
  }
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
