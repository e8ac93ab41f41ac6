import type { HomeView } from '@slack/types';
import { type Context, modelNames, type Person } from '../bot/context.js';
import { modelNamed } from '../config/model.js';
import { homeView } from '../messages/home.js';
import { refusalOf } from '../reviews/review.js';
import { summarise } from '../schedule/summaries.js';
import { latestReviews } from '../store/reviews.js';

/** Reads the store once, and returns what draws the Home tab for any person. */
export async function drawHomes({
  config,
  sources,
  say,
  clock,
}: Context): Promise<(person: Person) => Promise<HomeView>> {
  const now = clock();
  const reviews = await latestReviews(sources.store, modelNames(config));
  const summaries = await summarise(sources.store, config.models, now);
  const failed = reviews.filter(({ call }) => call?.status === 'failed');
  return async (person) => {
    const theirs = new Set<string>();
    for (const review of reviews.filter(({ status }) => status === 'open')) {
      const isApprover = await person.isAmong(modelNamed(config, review.model).review.approvers);
      const attempt = { decision: 'approve', edition: review.edition, user: person.id, isApprover } as const;
      const refusal = refusalOf(review, attempt, now);
      // A blocked review can still be rejected.
      if (refusal === undefined || refusal === 'blocked') theirs.add(review.model);
    }
    const waiting = summaries.filter(({ model }) => theirs.has(model));
    return homeView(say, summaries, waiting, failed);
  };
}
