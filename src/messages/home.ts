import type { HomeView } from '@slack/types';
import { type Review, reviewKey } from '../reviews/review.js';
import { LIMITS } from './block-limits.js';
import { type Blocks, context, divider, header, sections } from './blocks.js';
import { countsLine, type ModelSummary, modelLine } from './overview.js';
import type { Say } from './wording.js';

export const homeOf = (blocks: Blocks): HomeView => ({ type: 'home', blocks: blocks.slice(0, LIMITS.viewBlocks) });

/** `waiting` are the models whose review this person can decide, and `failed` the approvals that started nothing. */
export function homeView(say: Say, models: ModelSummary[], waiting: ModelSummary[], failed: Review[]): HomeView {
  return homeOf([
    ...header(say('home.reviewsTitle')),
    ...sections(say('home.reviews', { waiting })),
    ...sections(say('home.calls', { calls: failed.map((review) => ({ ...review, key: reviewKey(review) })) })),
    ...divider,
    ...header(say('home.modelsTitle')),
    ...context(countsLine(say, models)),
    ...sections(models.map((summary) => modelLine(say, summary)).join('\n')),
    ...context(say('home.foot')),
  ]);
}
