import type { HomeView } from '@slack/types';
import { type Context, modelNames, type Person } from '../bot/context.js';
import { modelNamed } from '../config/model.js';
import { homeView } from '../messages/home.js';
import { refusalOf } from '../reviews/review.js';
import { summarise } from '../schedule/summaries.js';
import { openReviews } from '../store/reviews.js';

export async function homeFor({ config, sources, say, clock }: Context, person: Person): Promise<HomeView> {
  const now = clock();
  const theirs = new Set<string>();
  for (const review of await openReviews(sources.store, modelNames(config))) {
    const isApprover = await person.isAmong(modelNamed(config, review.model).review.approvers);
    const attempt = { decision: 'approve', edition: review.edition, user: person.id, isApprover } as const;
    const refusal = refusalOf(review, attempt, now);
    // A blocked review can still be rejected.
    if (refusal === undefined || refusal === 'blocked') theirs.add(review.model);
  }
  const summaries = await summarise(sources.store, config.models, now);
  const waiting = summaries.filter(({ model }) => theirs.has(model));
  return homeView(say, summaries, waiting);
}
