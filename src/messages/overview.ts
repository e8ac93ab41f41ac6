import { type Account, HEALTHS, type Health } from '../account/account.js';
import type { Threshold } from '../config/model.js';
import { isBreaching } from '../incidents/findings.js';
import type { Mute } from '../incidents/mutes.js';
import { type Blocks, context, section } from './blocks.js';
import { chartsOf } from './charts.js';
import { byAct } from './findings.js';
import { type Group, groupBy } from './group-by.js';
import { forTask, type Say } from './wording.js';

/** A model's account, with what people have yet to do about it. */
export interface ModelSummary extends Account {
  /** Its health in the last digest. */
  was?: Health;
  thread?: string;
  unacknowledged: boolean;
  review?: { key: string; expiresAt: string };
  snoozes: Mute[];
  overdue: Threshold[];
}

export function countsLine(say: Say, models: ModelSummary[]): string {
  const counts = HEALTHS.map((health) => ({
    health,
    amount: models.filter((model) => model.health === health).length,
  }));
  return say('overview.counts', { counts: counts.filter(({ amount }) => amount > 0) });
}

export function modelLine(say: Say, summary: ModelSummary, alike: ModelSummary[] = [summary]): string {
  const { health, was, findings, watching } = summary;
  const lead = (findings.find(isBreaching) ?? findings[0])?.latest ?? watching[0];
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

export function modelDetailBlocks(say: Say, summary: ModelSummary): Blocks {
  const { findings, measures, watching, history, task } = summary;
  const drawn = [
    ...findings.map(({ latest }) => latest),
    ...watching,
    measures.estimated,
    measures.psi,
    measures.mean_score,
  ];
  return [
    ...section(modelLine(say, summary)),
    ...section(say('overview.measures', { ...summary, ...measures })),
    ...chartsOf(forTask(say, task), history, drawn),
    ...context(say('overview.foot', summary)),
  ];
}
