import type { ModalView } from '@slack/types';
import { type Context, type Person, Refusal, refusalAbout, takeTurn } from '../bot/context.js';
import { type Model, modelNamed } from '../config/model.js';
import { isBlocked } from '../incidents/findings.js';
import { requestForm } from '../messages/forms.js';
import { openReview, type Review, reviewKey } from '../reviews/review.js';
import { readState } from '../store/model-states.js';
import { latestReview } from '../store/reviews.js';
import type { Sql } from '../store/store.js';
import { accountIn } from '../threads/respond.js';
import { evidenceOf, recordReview } from '../threads/track-review.js';
import { actOf, signed } from './acts.js';

/** Whoever asks cannot approve. A user group is taken to hold enough others. */
function leavesEnoughApprovers({ review }: Model, person: Person): boolean {
  const others = [...new Set(review.approvers)].filter((id) => id !== person.id);
  return others.length >= review.approvals || others.some((id) => id.startsWith('S'));
}

/** The review that this person would open now, unless that is refused. */
async function draftReview(sql: Sql, person: Person, model: Model, now: Date): Promise<Review> {
  const latest = await latestReview(sql, model.name);
  if (latest?.status === 'open') throw new Refusal('already_open', { model: model.name, key: reviewKey(latest) });
  const state = await readState(sql, model.name);
  if (!state?.progress) throw refusalAbout(model, 'unchecked');
  if (!leavesEnoughApprovers(model, person)) throw refusalAbout(model, 'too_few_approvers');
  const account = accountIn(model, state);
  const evidence = evidenceOf(account, state.referenceChoice);
  return { ...openReview(model, (latest?.number ?? 0) + 1, evidence, now), blocked: isBlocked(account.findings) };
}

/** The command: the same checks as the submission, so that nobody writes a reason in vain. */
export async function askForReview({ sources, say, clock }: Context, person: Person, model: Model): Promise<ModalView> {
  await draftReview(sources.store, person, model, clock());
  return requestForm(say, model.name, model.channel);
}

export async function requestReview(context: Context, person: Person, name: string, reason: string): Promise<void> {
  const model = modelNamed(context.config, name);
  await takeTurn(context, async (turn) => {
    const requested = actOf(turn, person, reason);
    const review = { ...(await draftReview(turn.sql, person, model, turn.now)), requested };
    await recordReview(turn, model, review, {
      kind: 'review.opened',
      ...signed(requested),
      detail: { evidence: review.evidence, expiresAt: review.expiresAt },
    });
  });
}
