import { randomUUID } from 'node:crypto';
import type { ModalView } from '@slack/types';
import { type Model, modelNamed } from '../config/model.js';
import { isBlocked } from '../incidents/findings.js';
import { note } from '../messages/blocks.js';
import { decisionForm } from '../messages/forms.js';
import type { ReviewRef } from '../messages/review.js';
import { dueCall } from '../reviews/pipeline-call.js';
import {
  type Attempt,
  type Decision,
  decide,
  openReview,
  type Review,
  refusalOf,
  reviewKey,
} from '../reviews/review.js';
import { openIncidents } from '../store/incidents.js';
import { type ModelState, type Progress, readState } from '../store/model-states.js';
import { latestReview, readReview } from '../store/reviews.js';
import type { Sql } from '../store/store.js';
import { actOf, signed } from './acts.js';
import { type Context, type Person, Refusal, takeTurn } from './context.js';
import { troubleOf } from './respond.js';
import { markAcknowledged } from './track-incident.js';
import { evidenceOf, recordReview, replyToReview } from './track-review.js';

async function attemptBy(person: Person, model: Model, decision: Decision, { edition }: ReviewRef): Promise<Attempt> {
  return { decision, edition, user: person.id, isApprover: await person.isAmong(model.review.approvers) };
}

const refusal = (part: string, model: Model): Refusal =>
  new Refusal(part, { model: model.name, approvers: model.review.approvers });

async function decidable(sql: Sql, model: Model, { number }: ReviewRef, attempt: Attempt, now: Date): Promise<Review> {
  const review = await readReview(sql, model.name, number);
  const refused = review ? refusalOf(review, attempt, now) : 'closed';
  if (refused) throw refusal(refused, model);
  return review as Review;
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
    const review = decide(
      await decidable(turn.sql, model, ref, attempt, turn.now),
      decision,
      act,
      model.review.approvals,
    );
    if (review.status === 'approved' && model.review.webhook) review.call = dueCall(randomUUID(), 0, turn.now);
    await recordReview(turn, model, review, {
      kind: decision === 'approve' ? 'review.approved' : 'review.rejected',
      ...signed(act),
      detail: { final: review.status !== 'open', idempotencyKey: review.call?.key, evidence: review.evidence },
    });
    // Whoever decides on retraining has seen the incident.
    for (const incident of await openIncidents(turn.sql, [model.name])) await markAcknowledged(turn, incident, person);
  });
}

export async function retryCall(context: Context, person: Person, ref: ReviewRef): Promise<void> {
  const model = modelNamed(context.config, ref.model);
  if (!(await person.isAmong(model.review.approvers))) throw refusal('not_approver', model);
  await takeTurn(context, async (turn) => {
    const review = await latestReview(turn.sql, model.name);
    if (review?.number !== ref.number) throw refusal('superseded', model);
    if (review.call?.status !== 'failed') throw refusal('nothing_to_retry', model);
    const state = await readState(turn.sql, model.name);
    if (state && isBlocked(troubleOf(state).findings)) throw refusal('blocked', model);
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

/** Refuses unless this person could open a review of the model now. */
export async function checkRequest(
  sql: Sql,
  person: Person,
  model: Model,
): Promise<{ state: ModelState; progress: Progress; number: number }> {
  const [state, latest] = [await readState(sql, model.name), await latestReview(sql, model.name)];
  if (latest?.status === 'open') throw new Refusal('already_open', { model: model.name, key: reviewKey(latest) });
  if (!state?.progress) throw refusal('unchecked', model);
  const others = new Set(model.review.approvers.filter((id) => id !== person.id));
  if (others.size < model.review.approvals && ![...others].some((id) => id.startsWith('S')))
    throw refusal('too_few_approvers', model);
  return { state, progress: state.progress, number: (latest?.number ?? 0) + 1 };
}

export async function requestReview(
  context: Context,
  person: Person,
  modelName: string,
  reason: string,
): Promise<void> {
  const model = modelNamed(context.config, modelName);
  await takeTurn(context, async (turn) => {
    const { state, progress, number } = await checkRequest(turn.sql, person, model);
    const trouble = troubleOf(state);
    const evidence = evidenceOf(progress, trouble, state.referenceChoice);
    const requested = actOf(turn, person, reason);
    const review = {
      ...openReview(model, number, evidence, turn.now),
      requested,
      blocked: isBlocked(trouble.findings),
    };
    await recordReview(turn, model, review, {
      kind: 'review.opened',
      ...signed(requested),
      detail: { evidence, expiresAt: review.expiresAt },
    });
  });
}
