import { CHECKS, type TaskName } from '../config/catalog.js';
import type { Threshold } from '../config/model.js';
import type { Day } from '../days/days.js';
import { type Finding, isBreaching } from '../incidents/findings.js';
import type { Failure } from '../incidents/incident.js';
import type { Mute } from '../incidents/mutes.js';
import { HEALTHS, type Health, MEASURES, type Measure, type Standing } from '../incidents/standing.js';
import { type Blocks, context, section } from './blocks.js';
import { trendCharts } from './charts.js';
import { byAct } from './findings.js';
import { type Group, groupBy } from './group-by.js';
import { forTask, type Say } from './wording.js';

/** One model as the digest, `/drift status` and the Home tab show it. */
export interface ModelSummary {
  model: string;
  task: TaskName;
  owner: string;
  hasLabels: boolean;
  health: Health;
  /** Its health in the last digest. */
  was?: Health;
  through?: Day;
  /** More than a day behind what it should have judged. */
  late: boolean;
  findings: Finding[];
  failure?: Failure;
  standing?: Standing;
  thread?: string;
  unacknowledged: boolean;
  review?: { key: string; expiresAt: string };
  snoozes: Mute[];
  overdue: Threshold[];
}

const USUAL_TRENDS: Measure[] = ['estimated', 'psi', 'mean_score'];
const TRENDS_OF_LAYER: Record<1 | 2 | 3 | 4 | 5, Measure[]> = {
  1: [],
  2: ['mean_score'],
  3: ['psi'],
  4: ['estimated'],
  5: ['gap', 'realised'],
};

export function countsLine(say: Say, models: ModelSummary[]): string {
  const counts = HEALTHS.map((health) => ({
    health,
    amount: models.filter((model) => model.health === health).length,
  }));
  return say('overview.counts', { counts: counts.filter(({ amount }) => amount > 0) });
}

export function modelLine(say: Say, summary: ModelSummary, alike: ModelSummary[] = [summary]): string {
  const { health, was, findings, standing } = summary;
  const lead = (findings.find(isBreaching) ?? findings[0])?.latest ?? standing?.watching[0];
  return say('overview.line', {
    ...summary,
    alike,
    lead,
    others: Math.max(0, findings.length - 1),
    changed: was !== undefined && was !== health,
  });
}

/** Models that one fault has put in one state share a line, so that they crowd out no other. */
const byFault = (models: ModelSummary[]): Group<ModelSummary>[] =>
  groupBy(models, ({ health, thread, model }) => `${health} ${thread ?? model}`);

/** Counts, `most` lines for the worst models that are not fine, and what waits on a person. */
export function overviewBlocks(say: Say, models: ModelSummary[], most: number): Blocks {
  const troubled = byFault(models.filter(({ health }) => health !== 'ok'));
  const fine = models.filter(({ health }) => health === 'ok');
  const withModel = <Item>(pick: (summary: ModelSummary) => Item[]): (Item & { model: string })[] =>
    models.flatMap((summary) => pick(summary).map((item) => ({ ...item, model: summary.model, task: summary.task })));
  return [
    ...section(models.length > 1 ? countsLine(say, models) : ''),
    ...section(
      troubled
        .slice(0, most)
        .map((alike) => modelLine(say, alike[0], alike))
        .join('\n'),
    ),
    ...section(
      say('overview.rest', {
        unlisted: troubled.slice(most).flat(),
        fine,
        recovered: fine.filter(({ was }) => was !== undefined && was !== 'ok' && was !== 'watch'),
      }),
    ),
    ...section(
      say('overview.waiting', {
        reviews: withModel(({ review }) => (review ? [review] : [])),
        snoozes: withModel(({ snoozes }) => byAct(snoozes)),
        overdue: withModel(({ overdue }) => overdue),
      }),
    ),
  ];
}

/** The measures whose trends bear on some findings, most telling first. */
function measuresBehind(findings: Finding[]): Measure[] {
  return findings.flatMap(({ breach: { check } }) => [
    ...MEASURES.filter((measure) => measure === check && measure !== 'label_coverage'),
    ...TRENDS_OF_LAYER[CHECKS[check].layer],
  ]);
}

export function modelDetailBlocks(say: Say, summary: ModelSummary): Blocks {
  const { standing, findings } = summary;
  return [
    ...section(modelLine(say, summary)),
    ...section(say('overview.measures', { ...summary, ...standing?.latest })),
    ...(standing
      ? trendCharts(forTask(say, summary.task), [...measuresBehind(findings), ...USUAL_TRENDS], standing)
      : []),
    ...context(say('overview.foot', summary)),
  ];
}
