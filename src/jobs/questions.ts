import type { HomeView } from '@slack/types';
import { thresholdsOf } from '../checks/thresholds.js';
import type { CheckId } from '../config/catalog.js';
import { suggest, UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import { NO_STANDING } from '../incidents/standing.js';
import {
  backtestAnswer,
  performanceAnswer,
  proposalAnswer,
  psiAnswer,
  statusAnswer,
  whyAnswer,
} from '../messages/answers.js';
import { note } from '../messages/blocks.js';
import { homeView } from '../messages/home.js';
import { runBacktest, tryThreshold } from '../monitor/backtest.js';
import { driftReport } from '../monitor/drift-report.js';
import type { Span } from '../profile/days.js';
import { refusalOf } from '../reviews/review.js';
import { readState } from '../store/model-states.js';
import { backlogs, type Content } from '../store/outbox.js';
import { openReviews } from '../store/reviews.js';
import { thresholdHistory } from '../store/threshold-versions.js';
import { type Context, modelNames, type Person } from './context.js';
import { draftDigest } from './send-digests.js';
import { summarise } from './summaries.js';

export interface Proposal {
  check: CheckId;
  subject?: string;
  above?: number;
  below?: number;
  drop?: number;
}

/** Asking changes no alert state. */
export type Question =
  | { name: 'help' }
  | { name: 'digest' }
  | { name: 'status'; model?: Model }
  | { name: 'perf'; model: Model }
  | { name: 'why'; model: Model; check?: string }
  | { name: 'psi'; model: Model; span: Span; feature?: string; by?: string }
  | { name: 'backtest'; model: Model; span: Span; proposal?: Proposal };

async function why({ sources, say }: Context, model: Model, check: string | undefined): Promise<Content> {
  const all = thresholdsOf(model);
  const thresholds = all.filter(({ id, check: its }) => check === undefined || check === its || check === id);
  if (check !== undefined && thresholds.length === 0) {
    throw new UserError(
      `${model.name} has no threshold on "${check}". ${suggest(check, [...new Set(all.map(({ id }) => id))])}`,
    );
  }
  return whyAnswer(say, model.name, thresholds, await thresholdHistory(sources.store, model.name), check !== undefined);
}

export async function answer(context: Context, question: Question, channel: string): Promise<Content> {
  const { config, sources, say } = context;
  const { store } = sources;
  const now = context.clock();
  switch (question.name) {
    case 'help':
      return note(say, 'answers.help', { models: modelNames(config) });
    case 'digest': {
      const here = config.models.filter((model) => model.channel === channel);
      return (await draftDigest({ sql: store, now, say, config }, channel, here.length > 0 ? here : config.models))
        .content;
    }
    case 'status': {
      const refused = (await backlogs(store)).filter(({ refusal }) => refusal);
      return statusAnswer(say, await summarise(store, question.model ? [question.model] : config.models, now), refused);
    }
    case 'perf': {
      const { name, labels } = question.model;
      return performanceAnswer(
        say,
        name,
        labels !== undefined,
        (await readState(store, name))?.progress?.standing ?? NO_STANDING,
      );
    }
    case 'why':
      return why(context, question.model, question.check);
    case 'psi': {
      const { model, span, feature, by } = question;
      return psiAnswer(say, model.name, span, await driftReport(sources, model, span, { now, feature, by }));
    }
    case 'backtest': {
      const { model, span, proposal } = question;
      if (!proposal) return backtestAnswer(say, model.name, await runBacktest(sources, model, span, { now }, []));
      return proposalAnswer(
        say,
        model.name,
        span,
        proposal,
        await tryThreshold(sources, model, span, proposal, { now }),
      );
    }
  }
}

export async function homeFor({ config, sources, say, clock }: Context, person: Person): Promise<HomeView> {
  const now = clock();
  const mine = new Set<string>();
  for (const review of await openReviews(sources.store, modelNames(config))) {
    const isApprover = await person.isAmong(
      config.models.find(({ name }) => name === review.model)?.review.approvers ?? [],
    );
    const refusal = refusalOf(
      review,
      { decision: 'approve', edition: review.edition, user: person.id, isApprover },
      now,
    );
    if (refusal === undefined || refusal === 'blocked') mine.add(review.model);
  }
  const summaries = await summarise(sources.store, config.models, now);
  return homeView(
    say,
    summaries,
    summaries.filter(({ model }) => mine.has(model)),
  );
}
