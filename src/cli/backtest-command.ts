import type { Command } from 'commander';
import { type Result, signalKey } from '../alerts/result.js';
import type { CheckId } from '../config/catalog.js';
import { UserError } from '../config/errors.js';
import { headlineMetric, type Model } from '../config/model.js';
import type { Proposal } from '../config/proposal.js';
import { type Span, wholeWindows } from '../days/days.js';
import type { Alert, Backtest, WouldOpen } from '../explain/findings.js';
import { numberArgument, type OutputOptions, withOutputOptions, withSpanOptions } from './arguments.js';
import {
  counted,
  decimals,
  print,
  printJson,
  printResultsJson,
  printTable,
  signalText,
  spanText,
  valueText,
  whereText,
} from './output.js';
import { withModel } from './session.js';

export const TABULATED: CheckId[] = ['mean_score', 'psi', 'estimated', 'realised', 'gap'];

/** A metric in a regression's own units can be large, and then three decimals would be noise. */
function metricText(result: Result | undefined): string {
  if (result?.status === 'pending') return 'pending';
  return Math.abs(result?.value ?? 0) < 10 ? decimals(result) : valueText(result);
}

/** `results` are those of one window and one model version. */
function windowRow(model: Model, title: string, results: Result[]): string[] {
  const of = (check: CheckId): Result[] => results.filter((result) => result.check === check);
  const headline = (check: CheckId): string =>
    metricText(of(check).find(({ subject }) => subject === headlineMetric(model)));
  const [psi] = of('psi').sort((a, b) => (b.value ?? -1) - (a.value ?? -1));
  return [
    title,
    (of('mean_score')[0]?.rows ?? 0).toLocaleString('en'),
    of('mean_score')
      .map((mean) => [mean.subject ?? [], valueText(mean)].flat().join(': '))
      .join(', '),
    psi?.value == null ? '-' : `${decimals(psi)} ${psi.subject}`,
    headline('estimated'),
    headline('realised'),
    headline('gap'),
  ];
}

function windowRows(model: Model, span: Span, all: Result[]): string[][] {
  const results = all.filter(({ from, to, segment }) => from === span.from && to === span.to && !segment);
  const versions = new Set(results.filter(({ check }) => check === 'mean_score').map(({ version }) => version));
  return [...versions].map((version) => {
    const own = results.filter((result) => result.version === version);
    return windowRow(model, `${span.from}${whereText({ version })}`, own);
  });
}

const dateText = ({ date, carriedIn }: Alert): string => (carriedIn ? `before ${date}` : date);

const SIGNALS_NAMED = 3;

function threadRow(what: string, { date, kind, signals, status, ended }: WouldOpen): string[] {
  const more = signals.length > SIGNALS_NAMED ? [`${signals.length - SIGNALS_NAMED} more`] : [];
  return [
    date,
    `${what}: ${kind?.replace('_', ' ')}`,
    [...signals.slice(0, SIGNALS_NAMED).map(signalText), ...more].join(', '),
    ended ? `${status} ${ended}` : 'still open',
  ];
}

export async function printBacktest(model: Model, backtest: Backtest): Promise<void> {
  const { span, results, alerts, carried, incidents, reviews, blocked } = backtest;
  const metric = headlineMetric(model);
  print(
    `${model.name}, ${spanText(span)}: ${counted(alerts.length, 'alert')}, ${counted(blocked.length, 'blocked day')}.`,
    `That would have opened ${counted(incidents.length, 'incident')} and ${counted(reviews.length, 'review')}.`,
    ...(carried.length > 0
      ? [`It began with ${counted(carried.length, 'signal')} already open, in an incident that is not counted.`]
      : []),
    '',
  );
  const windows = wholeWindows(span, model.window).flatMap((window) => windowRows(model, window, results));
  if (windows.length === 0) print(`The span holds no whole ${model.window}.`);
  else
    await printTable(
      [`${model.window} from`, 'Rows', 'Mean score', 'Highest PSI', `Estimated ${metric}`, 'Realised', 'Gap'],
      windows,
    );
  const isEmpty = results.every(({ rows }) => rows === 0);
  // Without this, a span that could not be judged would read as one that had no alerts.
  const unjudged = results.filter(
    (result) =>
      result.status === 'not_evaluable' &&
      !result.segment &&
      (result.rows > 0 || isEmpty) &&
      (result.check === 'mean_score' || (model.labels && result.check === 'realised' && result.subject === metric)),
  );
  const reasons = new Map(unjudged.toReversed().map(({ reason, check }) => [reason, check]));
  for (const [reason, check] of reasons)
    print(
      '',
      `${check === 'realised' ? 'Performance was not always measured' : 'Some days were not judged'}. ${reason}`,
    );
  if (carried.length + alerts.length === 0) return;
  print('');
  await printTable(
    ['Alert on', 'Signal', 'Why'],
    [...carried, ...alerts].map((alert) => [dateText(alert), signalText(alert), alert.reason]),
  );
  const threads = [
    ...incidents.map((one) => threadRow('incident', one)),
    ...reviews.map((one) => threadRow('review', one)),
  ];
  if (threads.length === 0) return;
  print('');
  await printTable(['Opened on', 'Thread', 'Signals', 'If nobody answered'], threads.sort());
}

async function printComparison({ current, proposed }: { current: Alert[]; proposed: Alert[] }): Promise<void> {
  print(
    `The current limit fires ${counted(current.length, 'time')}, and the proposed one ${counted(proposed.length, 'time')}.`,
  );
  const name = (alert: Alert): string => `${dateText(alert)} ${signalKey(alert)}`;
  const all = [...new Map([...current, ...proposed].map((alert) => [name(alert), alert])).values()].sort((a, b) =>
    a.date.localeCompare(b.date),
  );
  const fires = (alerts: Alert[], alert: Alert): string =>
    alerts.some((other) => name(other) === name(alert)) ? 'fires' : '-';
  if (all.length === 0) return;
  print('');
  await printTable(
    ['Day', 'Signal', 'Current', 'Proposed'],
    all.map((alert) => [dateText(alert), signalText(alert), fires(current, alert), fires(proposed, alert)]),
  );
}

type Options = OutputOptions & Span & Partial<Proposal>;

async function backtest(name: string, options: Options): Promise<void> {
  const { runBacktest, tryThreshold } = await import('../reports/backtest.js');
  const { json, from, to, check, subject, above, below, drop } = options;
  if (check === undefined && (subject ?? above ?? below ?? drop) !== undefined)
    throw new UserError('Say which check the proposed limit is for, such as --check psi.');
  const span = { from, to };

  if (check !== undefined) {
    const proposal = { check, subject, above, below, drop };
    const comparison = await withModel(name, options, (model, session) =>
      tryThreshold(session.sources, model, span, proposal, session),
    );
    return json ? printJson(comparison) : printComparison(comparison);
  }
  const { model, report } = await withModel(name, options, async (model, session) => ({
    model,
    report: await runBacktest(session.sources, model, span, session, json ? undefined : TABULATED),
  }));
  return json ? printResultsJson(report) : printBacktest(model, report);
}

export function registerBacktest(program: Command): void {
  withOutputOptions(withSpanOptions(program.command('backtest')))
    .description('replay the checks day by day; posts nothing and changes no incident')
    .argument('<model>')
    .option('--check <check>', 'try a limit on this check, beside the current one')
    .option('--subject <subject>', 'the feature or metric of the proposed limit')
    .option('--above <limit>', 'the proposed upper limit', numberArgument)
    .option('--below <limit>', 'the proposed lower limit', numberArgument)
    .option('--drop <points>', 'the proposed limit, as a distance under the reference', numberArgument)
    .action(backtest);
}
