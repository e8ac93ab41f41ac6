import type { Threshold } from '../config/model.js';
import type { Span } from '../days/days.js';
import type { Alert, Backtest, FeatureDrift } from '../explain/findings.js';
import type { Backlog, Content } from '../store/outbox.js';
import type { RouteBacklog } from '../store/routes.js';
import type { ThresholdVersion } from '../store/threshold-versions.js';
import { LIMITS } from './block-limits.js';
import { actions, button, context, message, section, sections, table } from './blocks.js';
import { groupBy } from './group-by.js';
import { type ModelSummary, modelDetailBlocks, nowLine, overviewBlocks } from './overview.js';
import { bandOf } from './stance.js';
import type { Say } from './wording.js';

const PSI_ROWS = 15;
const STATUS_LINES = 12;
const WHOLE_REASON = 4000;
const BRIEF_REASON = 400;

export function statusAnswer(
  say: Say,
  models: ModelSummary[],
  refused: Backlog[],
  routes: RouteBacklog[] = [],
): Content {
  const [only] = models;
  const body = only && models.length === 1 ? modelDetailBlocks(say, only) : overviewBlocks(say, models, STATUS_LINES);
  return message(say, say('answers.status'), [...section(say('answers.refused', { refused, routes })), ...body]);
}

/** `drifts` come worst first. */
export function psiAnswer(
  say: Say,
  summary: ModelSummary,
  { drifts, ...caveats }: { drifts: FeatureDrift[] },
): Content {
  const [worst] = drifts;
  const data = {
    model: summary.model,
    period: worst?.psi,
    ...caveats,
    worst,
    single: drifts.length === 1,
    unlisted: Math.max(0, drifts.length - PSI_ROWS),
    unjudged: drifts.some(({ psi }) => bandOf(psi) === 'unjudged'),
  };
  const rows = drifts.slice(0, PSI_ROWS).map((drift) => {
    const missing = drift.beside.find(({ check }) => check === 'null_rate');
    return say('answers.psiRow', { ...drift, missing });
  });
  return message(say, say('answers.psi', data), [
    ...section(say('answers.psi', data)),
    ...section(worst ? say('answers.psiWorst', { ...data, ...worst }) : ''),
    ...(data.single ? [] : table([say('answers.psiColumns'), ...rows])),
    ...context(say('answers.psiFoot', data).replace(/\n+/g, ' ')),
    ...context(nowLine(say, summary)),
  ]);
}

/** With `whole`, built-in thresholds are explained too and no reason is shortened. */
export function whyAnswer(
  say: Say,
  model: string,
  thresholds: Threshold[],
  history: ThresholdVersion[],
  whole: boolean,
): Content {
  const explain = thresholds.filter(({ builtIn }) => whole || !builtIn);
  const body = explain.slice(0, LIMITS.messageBlocks / 2).flatMap((threshold) => {
    const versions = history.filter((version) => version.threshold === threshold.id).reverse();
    return [
      ...sections(say('answers.whyEntry', { ...threshold, room: whole ? WHOLE_REASON : BRIEF_REASON })),
      ...context(say('answers.whyHistory', { ...threshold, versions })),
    ];
  });
  const data = { model, defaults: thresholds.filter((threshold) => !explain.includes(threshold)) };
  return message(say, say('answers.why', data), [
    ...section(say('answers.why', data)),
    ...body,
    ...sections(say('answers.whyDefaults', data)),
  ]);
}

function byDay(alerts: Alert[]): (Alert & { signals: Alert[] })[] {
  return groupBy(alerts, ({ date, carriedIn }) => `${date} ${carriedIn}`).map((signals) => ({
    ...signals[0],
    signals,
  }));
}

export function backtestAnswer(say: Say, model: string, { span, ...found }: Backtest): Content {
  const data = { ...found, model, period: span, days: byDay([...found.carried, ...found.alerts]) };
  return message(say, say('answers.backtest', data), [
    ...section(say('answers.backtest', data)),
    ...sections(say('answers.alerts', data)),
    ...sections(say('answers.threads', data)),
    ...context(say('answers.backtestFoot')),
  ]);
}

export function proposalAnswer(
  say: Say,
  model: string,
  span: Span,
  proposal: object,
  tried: { current: Alert[]; proposed: Alert[]; limits: Threshold[] },
): Content {
  const data = {
    model,
    period: span,
    proposal,
    ...tried,
    currentDays: byDay(tried.current),
    proposedDays: byDay(tried.proposed),
  };
  return message(say, say('answers.proposal', data), [
    ...section(say('answers.proposal', data)),
    ...sections(say('answers.comparison', data)),
    ...context(say('answers.backtestFoot')),
  ]);
}

export const withShareButton = (say: Say, { text, blocks }: Content, id: string): Content => ({
  text,
  blocks: [...blocks, ...actions([button(say, 'share', id)])],
});

export const sharedBy = (say: Say, { text, blocks }: Content, user: string): Content => ({
  text: say('answers.shared', { user }) || text,
  blocks: [...blocks, ...context(say('answers.shared', { user }))],
});
