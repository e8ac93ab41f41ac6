import type { ModalView } from '@slack/types';
import { type Context, type Person, refusalAbout, takeTurn } from '../bot/context.js';
import { type Model, modelNamed } from '../config/model.js';
import { isBlocked } from '../incidents/findings.js';
import { note } from '../messages/blocks.js';
import { decisionForm } from '../messages/forms.js';
import type { ReviewRef } from '../messages/review.js';
import { dueCall } from '../reviews/pipeline-call.js';
import { type Attempt, type Decision, decide, idempotencyKey, type Review, refusalOf } from '../reviews/review.js';
import { hasUnseenBlock } from '../store/blocked-batches.js';
import { openIncidents } from '../store/incidents.js';
import { readState } from '../store/model-states.js';
import { latestReview, readReview } from '../store/reviews.js';
import type { Sql } from '../store/store.js';
import { accountIn } from '../threads/respond.js';
import { recordReview, replyToReview } from '../threads/track-review.js';
import { recordAction } from './acknowledge.js';
import { actOf, signed } from './acts.js';

async function attemptBy(person: Person, model: Model, decision: Decision, { edition }: ReviewRef): Promise<Attempt> {
  return { decision, edition, user: person.id, isApprover: await person.isAmong(model.review.approvers) };
}

/** That includes a latest batch that the gate has blocked and the bot has yet to look at. */
async function isDataBroken(sql: Sql, model: Model): Promise<boolean> {
  const { name } = model;
  const state = await readState(sql, name);
  if (!state?.progress) return false;
  return isBlocked(accountIn(model, state).findings) || hasUnseenBlock(sql, name, state.progress.through);
}

async function decidable(sql: Sql, model: Model, { number }: ReviewRef, attempt: Attempt, now: Date): Promise<Review> {
  const review = await readReview(sql, model.name, number);
  if (!review) throw refusalAbout(model, 'closed');
  const refused = refusalOf({ ...review, blocked: await isDataBroken(sql, model) }, attempt, now);
  if (refused) throw refusalAbout(model, refused);
  return review;
}

/** The click: the same checks as the submission, so that nobody writes a reason in vain. */
export async function askForDecision(
  { config, sources, clock, say }: Context,
  person: Person,
  decision: Decision,
  ref: ReviewRef,
): Promise<ModalView> {
  const model = modelNamed(config, ref.model);
  const review = await decidable(sources.store, model, ref, await attemptBy(person, model, decision, ref), clock());
  const { approvals, webhook } = model.review;
  return decisionForm(say, decision, review, {
    last: review.approvals.length + 1 >= approvals,
    hasWebhook: webhook !== undefined,
  });
}

/** The only place where a pipeline call comes into being. */
export async function decideReview(
  context: Context,
  person: Person,
  decision: Decision,
  ref: ReviewRef,
  reason: string,
): Promise<void> {
  const model = modelNamed(context.config, ref.model);
  const attempt = await attemptBy(person, model, decision, ref);
  await takeTurn(context, async (turn) => {
    const act = actOf(turn, person, reason);
    const open = await decidable(turn.sql, model, ref, attempt, turn.now);
    const review = decide(open, decision, act, model.review.approvals);
    if (review.status === 'approved' && model.review.webhook)
      review.call = dueCall(idempotencyKey(review), 0, turn.now);
    await recordReview(turn, model, review, {
      kind: decision === 'approve' ? 'review.approved' : 'review.rejected',
      ...signed(act),
      detail: { final: review.status !== 'open', idempotencyKey: review.call?.key, evidence: review.evidence },
    });
    // A decision on retraining answers the change, and says nothing of broken data or an outage.
    const incident = (await openIncidents(turn.sql, [model.name])).find(({ topic }) => topic === 'change');
    if (incident) await recordAction(turn, incident, decision, act);
  });
}

export async function retryCall(context: Context, person: Person, ref: ReviewRef): Promise<void> {
  const model = modelNamed(context.config, ref.model);
  if (!(await person.isAmong(model.review.approvers))) throw refusalAbout(model, 'not_approver');
  await takeTurn(context, async (turn) => {
    const review = await latestReview(turn.sql, model.name);
    if (review?.number !== ref.number) throw refusalAbout(model, 'superseded');
    if (review.call?.status !== 'failed') throw refusalAbout(model, 'nothing_to_retry');
    if (await isDataBroken(turn.sql, model)) throw refusalAbout(model, 'blocked');
    const { key, round } = review.call;
    const retried: Review = { ...review, call: dueCall(key, round + 1, turn.now) };
    await replyToReview(turn, review, `call/${round}`, note(turn.say, 'review.retried', { ...review, by: person.id }));
    await recordReview(turn, model, retried, {
      kind: 'pipeline.retried',
      ...signed(actOf(turn, person, '')),
      detail: { idempotencyKey: key },
    });
  });
}
