// What `/drift` can be asked. Asking changes no alert state.
import type { Account } from '../account/account.js';
import { thresholdsOf } from '../alerts/thresholds.js';
import { type Context, modelNames } from '../bot/context.js';
import type { CheckId } from '../config/catalog.js';
import { suggest, UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import type { Span } from '../days/days.js';
import {
  backtestAnswer,
  performanceAnswer,
  proposalAnswer,
  psiAnswer,
  statusAnswer,
  whyAnswer,
} from '../messages/answers.js';
import { note } from '../messages/blocks.js';
import { forTask } from '../messages/wording.js';
import { runBacktest, tryThreshold } from '../reports/backtest.js';
import { driftReport } from '../reports/drift-report.js';
import { draftDigest } from '../schedule/send-digests.js';
import { summarise } from '../schedule/summaries.js';
import { backlogs, type Content } from '../store/outbox.js';
import { thresholdHistory } from '../store/threshold-versions.js';

export interface Proposal {
  check: CheckId;
  subject?: string;
  above?: number;
  below?: number;
  drop?: number;
}

export interface PsiQuestion {
  model: Model;
  span: Span;
  feature?: string;
  by?: string;
  recheck?: boolean;
}

export interface BacktestQuestion {
  model: Model;
  span: Span;
  proposal?: Proposal;
}

export const help = ({ say, config }: Context): Content => note(say, 'answers.help', { models: modelNames(config) });

/** In a channel that has no models, it covers them all. */
export async function digest({ config, sources, say, clock }: Context, channel: string): Promise<Content> {
  const here = config.models.filter((model) => model.channel === channel);
  const models = here.length > 0 ? here : config.models;
  return (await draftDigest({ sql: sources.store, now: clock(), say, config }, channel, models)).content;
}

export async function status({ sources, say, clock }: Context, models: Model[]): Promise<Content> {
  const refused = (await backlogs(sources.store)).filter(({ refusal }) => refusal);
  return statusAnswer(say, await summarise(sources.store, models, clock()), refused);
}

export async function performance({ sources, say, clock }: Context, model: Model): Promise<Content> {
  const [account] = await summarise(sources.store, [model], clock());
  return performanceAnswer(forTask(say, model.task), account as Account);
}

export async function why({ sources, say }: Context, model: Model, check: string | undefined): Promise<Content> {
  const all = thresholdsOf(model);
  const thresholds = all.filter(({ id, check: its }) => check === undefined || check === its || check === id);
  if (check !== undefined && thresholds.length === 0) {
    throw new UserError(
      `${model.name} has no threshold on "${check}". ${suggest(check, [...new Set(all.map(({ id }) => id))])}`,
    );
  }
  const history = await thresholdHistory(sources.store, model.name);
  return whyAnswer(forTask(say, model.task), model.name, thresholds, history, check !== undefined);
}

export async function psi({ sources, say, clock }: Context, { model, span, ...asked }: PsiQuestion): Promise<Content> {
  return psiAnswer(say, model.name, span, await driftReport(sources, model, span, { now: clock(), ...asked }));
}

export async function backtest(
  { sources, say: wording, clock }: Context,
  { model, span, proposal }: BacktestQuestion,
): Promise<Content> {
  const say = forTask(wording, model.task);
  const options = { now: clock() };
  if (!proposal) return backtestAnswer(say, model.name, await runBacktest(sources, model, span, options, []));
  return proposalAnswer(say, model.name, span, proposal, await tryThreshold(sources, model, span, proposal, options));
}
