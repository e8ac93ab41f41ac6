import { HEALTHS, type Health } from '../../account/account.js';
import { spokenFor } from '../../account/readings.js';
import type { Result } from '../../alerts/result.js';
import { headlineMetric } from '../../config/model.js';
import type { Compared } from '../../measures/columns.js';
import { barsOf } from './bars.js';
import { episodeChart, leadingReadings, trendCharts } from './charts.js';
import { loadRenderer } from './render.js';
import type { InputRecord, Report, ToldEpisode } from './report-data.js';
import { storyOf, withWhy } from './story.js';

const MOST_COMPARISONS = 12;
// Bars fitted to the longest would make a harmless wobble look like a shift.
const SHORTEST_AXIS = 0.3;

/** What is open comes first, and nothing comes twice. */
function figuresOf({ account, model }: Report): Result[] {
  const { findings, metrics, measures, watching, moved } = account;
  const all = [
    ...findings.map(({ latest }) => latest),
    ...[measures.realised, measures.estimated, measures.gap],
    ...metrics.filter(({ subject }) => subject === headlineMetric(model)),
    ...[measures.mean_score, measures.psi, ...watching, ...moved],
  ].filter((result) => result !== undefined);
  return [
    ...new Map(all.map((one) => [JSON.stringify([one.check, one.subject, one.segment, one.version]), one])).values(),
  ];
}

/** The days of the report as a band of colour, and how many were in each state. */
function bandOf({ states }: Report): object {
  const runs: { state: Health; from: string; to: string; days: number }[] = [];
  for (const { day, state } of states) {
    const last = runs.at(-1);
    if (last?.state === state) Object.assign(last, { to: day, days: last.days + 1 });
    else runs.push({ state, from: day, to: day, days: 1 });
  }
  const counts = HEALTHS.map((state) => ({ state, days: states.filter((one) => one.state === state).length }));
  return { runs, counts: counts.filter(({ days }) => days > 0).reverse() };
}

function episodeCard(report: Report, episode: ToldEpisode): object {
  const leading = leadingReadings(episode);
  return {
    ...withWhy(episode, report.account.hasLabels),
    measured: episode.changes.filter(({ way }) => way !== 'otherwise'),
    leading,
    others: episode.readings.filter((reading) => !leading.includes(reading)),
    charts: leading.flatMap((reading) => episodeChart(report, episode, reading)),
  };
}

function comparisonOf(input: InputRecord): object {
  const bars = barsOf(input.compared as Compared);
  const axis = Math.max(SHORTEST_AXIS, ...bars.flatMap(({ reference, current }) => [reference, current]));
  const width = (share: number): string => ((100 * share) / axis).toFixed(1);
  return { ...input, bars: bars.map((bar) => ({ ...bar, widths: [width(bar.reference), width(bar.current)] })) };
}

/** A built-in limit is learned, so it is given as it was applied to the figures in this report. */
function thresholdRows({ thresholds, model, account, inputs }: Report, figures: Result[]): object[] {
  const readings = new Set([...figures, ...spokenFor(account.findings, account), ...inputs.map(({ psi }) => psi)]);
  return thresholds.map((threshold) => ({
    ...threshold,
    owner: threshold.owner ?? model.owner,
    applied: [...readings].filter(
      (one) => one.limit && one.threshold === threshold.id && (threshold.builtIn || threshold.drop),
    ),
  }));
}

export function reportHtml(report: Report): string {
  const { model, inputs, episodes, windows } = report;
  const figures = figuresOf(report);
  // The features that can alert are drawn before any other, however far the others have moved.
  const drawn = inputs
    .filter(({ compared }) => compared)
    .sort((a, b) => Number(b.top) - Number(a.top))
    .slice(0, MOST_COMPARISONS);
  return loadRenderer(report.names, model.task).html('report', {
    ...report,
    headlineMetric: headlineMetric(model),
    story: storyOf(report),
    band: bandOf(report),
    episodes: episodes.toReversed().map((episode) => episodeCard(report, episode)),
    figures,
    trends: trendCharts(report),
    windows: windows.toReversed(),
    comparisons: drawn.map(comparisonOf),
    inputs: inputs.map((one) => ({ ...one, missing: one.beside.find(({ check }) => check === 'null_rate') })),
    thresholds: thresholdRows(report, figures),
  });
}
