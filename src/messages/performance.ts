import type { Performance } from '../account/metrics.js';
import type { Result } from '../alerts/result.js';
import type { Span } from '../days/days.js';
import type { Content } from '../store/outbox.js';
import { type Blocks, context, message, section, table } from './blocks.js';
import { chartsOf } from './charts.js';
import { groupBy } from './group-by.js';
import { type ModelSummary, nowLine } from './overview.js';
import type { Say } from './wording.js';

const MOST_ROWS = 40;

function tableOf(say: Say, { metrics, leftOut }: Performance, metric: string | undefined): Blocks {
  const shown = metrics.filter(({ subject }) => (metric ?? subject) === subject);
  const groups = groupBy(shown, ({ version, subject, segment }) => JSON.stringify([version, subject, segment]));
  const rows = groups.slice(0, MOST_ROWS).map((results) => {
    const byCheck = Object.fromEntries(results.map((result) => [result.check, result]));
    return say('answers.perfRow', {
      name: results[0],
      reference: (byCheck.realised ?? byCheck.estimated)?.baseline,
      ...byCheck,
    });
  });
  if (rows.length === 0) return [];
  return [
    ...table([say('answers.perfColumns'), ...rows]),
    ...context(say('answers.perfNotes', { leftOut, unlisted: groups.length - rows.length })),
  ];
}

/** The account's own figures, in the words of `/drift status`. */
export function performanceAnswer(say: Say, summary: ModelSummary, metric?: string): Content {
  const { measures, metrics, history } = summary;
  const [estimated, realised, gap] = (['estimated', 'realised', 'gap'] as const).map((check) =>
    metric ? metrics.find((one) => one.check === check && one.subject === metric) : measures[check],
  );
  const data = { ...summary, estimated, realised, gap };
  return message(say, say('answers.perfTitle', data), [
    ...section(say('answers.perf', data)),
    ...tableOf(say, summary, metric),
    ...chartsOf(say, history, [realised, gap, estimated]),
    ...context(nowLine(say, summary)),
  ]);
}

/** Figures that were measured to order, and so have no verdict. */
export function measuredAnswer(
  say: Say,
  summary: ModelSummary,
  found: Performance,
  asked: { span?: Span; by?: string; metric?: string },
): Content {
  const first = (check: Result['check']): Result | undefined =>
    found.metrics.find((one) => one.check === check && one.value !== null);
  const [estimated, realised] = [first('estimated'), first('realised')];
  const reason = found.metrics.find(({ check, value }) => check === 'realised' && value === null)?.reason;
  const data = { model: summary.model, ...asked, estimated, realised, reason };
  return message(say, say('answers.perfTitle', data), [
    ...section(say('answers.measured', data)),
    ...tableOf(say, found, asked.metric),
    ...context(nowLine(say, summary)),
  ]);
}
