// What `/drift` can be asked. Asking changes no alert state.
import { type Context, modelNames } from '../bot/context.js';
import { CHECKS, type CheckId } from '../config/catalog.js';
import { suggest, UserError } from '../config/errors.js';
import { headlineMetric, type Model, type Threshold } from '../config/model.js';
import type { Proposal } from '../config/proposal.js';
import { lastCompleteDay, type Span, trailing } from '../days/days.js';
import { backtestAnswer, proposalAnswer, psiAnswer, statusAnswer, whyAnswer } from '../messages/answers.js';
import { note } from '../messages/blocks.js';
import type { ModelSummary } from '../messages/overview.js';
import { measuredAnswer, performanceAnswer } from '../messages/performance.js';
import { wordedThresholds } from '../messages/thresholds.js';
import { forTask } from '../messages/wording.js';
import { runBacktest, tryThreshold } from '../reports/backtest.js';
import { driftReport } from '../reports/drift-report.js';
import { performanceReport } from '../reports/performance-report.js';
import { draftDigest } from '../schedule/send-digests.js';
import { summarise } from '../schedule/summaries.js';
import { backlogs, type Content } from '../store/outbox.js';
import { routeBacklogs } from '../store/routes.js';
import { thresholdHistory } from '../store/threshold-versions.js';

export interface PsiQuestion {
  model: Model;
  span?: Span;
  feature?: string;
  by?: string;
  recheck?: boolean;
}

export interface PerformanceQuestion {
  model: Model;
  span?: Span;
  metric?: string;
  by?: string;
}

export interface WhyQuestion {
  model: Model;
  check?: CheckId;
  subject?: string;
  by?: string;
}

export interface BacktestQuestion {
  model: Model;
  span: Span;
  proposal?: Proposal;
}

// Long enough to hold a batch, for a model that has not been judged yet.
const BATCH_DAYS = { daily: 7, weekdays: 7, weekly: 7, monthly: 31 };

export function help({ say, config }: Context, topic?: string): Content {
  const models = modelNames(config);
  return note(say, topic ? `usage.${topic}` : 'answers.help', { models, model: models[0] });
}

/** In a channel that has no models, it covers them all. */
export async function digest({ config, sources, say, clock }: Context, channel: string): Promise<Content> {
  const here = config.models.filter((model) => model.channel === channel);
  const models = here.length > 0 ? here : config.models;
  return (await draftDigest({ sql: sources.store, now: clock(), say, config }, channel, models)).content;
}

export async function status({ sources, say, clock }: Context, models: Model[]): Promise<Content> {
  const refused = (await backlogs(sources.store)).filter(({ refusal }) => refusal);
  const routes = (await routeBacklogs(sources.store)).filter(({ failure }) => failure);
  return statusAnswer(say, await summarise(sources.store, models, clock()), refused, routes);
}

const summaryOf = async ({ sources, clock }: Context, model: Model): Promise<ModelSummary> =>
  (await summarise(sources.store, [model], clock()))[0] as ModelSummary;

export async function performance(
  context: Context,
  { model, metric, ...asked }: PerformanceQuestion,
): Promise<Content> {
  const [say, summary] = [forTask(context.say, model.task), await summaryOf(context, model)];
  if (!model.labels || !(asked.span || asked.by)) return performanceAnswer(say, summary, metric);
  const found = await performanceReport(context.sources, model, summary, { ...asked, now: context.clock() });
  return measuredAnswer(say, summary, found, { ...asked, metric: metric ?? (asked.by && headlineMetric(model)) });
}

/** A threshold that names no subject covers every feature or column, and of the metrics only the headline. */
function thresholdsOn(all: Threshold[], { model, check, subject, by }: WhyQuestion): Threshold[] {
  const isAbout = (one: Threshold): boolean => {
    if (CHECKS[one.check].subject === 'metric') return (one.subject ?? headlineMetric(model)) === subject;
    return check !== undefined && (one.subject ?? subject) === subject;
  };
  return all.filter(
    (one) => (check ?? one.check) === one.check && (by ?? one.segment) === one.segment && (!subject || isAbout(one)),
  );
}

export async function why({ sources, say }: Context, question: WhyQuestion): Promise<Content> {
  const { model, check, subject, by } = question;
  const asked = [check, subject, by && `by ${by}`].filter(Boolean).join(' ');
  const all = wordedThresholds(say, model);
  const thresholds = thresholdsOn(all, question);
  if (asked && thresholds.length === 0) {
    const checks = [...new Set(all.map((one) => one.check))];
    throw new UserError(`${model.name} has no threshold on "${asked}". ${suggest(asked, checks)}`);
  }
  const history = await thresholdHistory(sources.store, model.name);
  return whyAnswer(forTask(say, model.task), model.name, thresholds, history, asked !== '');
}

/** Without a span, it is of the rows that the digest's PSI is of. */
export async function psi(context: Context, { model, span: asked, ...rest }: PsiQuestion): Promise<Content> {
  const { sources, say, clock } = context;
  const summary = await summaryOf(context, model);
  const { from, to } =
    asked ?? summary.measures.psi ?? trailing(lastCompleteDay(clock(), model), BATCH_DAYS[model.cadence]);
  const report = await driftReport(sources, model, { from, to }, { now: clock(), ...rest });
  return psiAnswer(forTask(say, model.task), summary, report);
}

export async function backtest(
  { sources, say: wording, clock }: Context,
  { model, span, proposal }: BacktestQuestion,
): Promise<Content> {
  const say = forTask(wording, model.task);
  const options = { now: clock() };
  if (!proposal) return backtestAnswer(say, model.name, await runBacktest(sources, model, span, options, []));
  const tried = await tryThreshold(sources, model, span, proposal, options);
  const check = proposal.check as CheckId;
  const subject = proposal.subject ?? (CHECKS[check].subject === 'metric' ? headlineMetric(model) : undefined);
  const limits = thresholdsOn(wordedThresholds(say, model), { model, check, subject }).filter(
    ({ segment }) => !segment,
  );
  return proposalAnswer(say, model.name, span, proposal, { ...tried, limits });
}
