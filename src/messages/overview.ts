import { type Account, HEALTHS, type Health } from '../account/account.js';
import { isSame } from '../account/readings.js';
import type { Result } from '../alerts/result.js';
import { CHECKS } from '../config/catalog.js';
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

const hasChanged = ({ was, health }: ModelSummary): boolean => was !== undefined && was !== health;

const leadOf = ({ findings, watching }: Account): Result | undefined =>
  (findings.find(isBreaching) ?? findings[0])?.latest ?? watching[0];

export function modelLine(say: Say, summary: ModelSummary, alike: ModelSummary[] = [summary]): string {
  return say('overview.line', {
    ...summary,
    alike,
    lead: leadOf(summary),
    others: Math.max(0, summary.findings.length - 1),
    changed: hasChanged(summary),
  });
}

/** Under an answer, which may be about other days. */
export const nowLine = (say: Say, summary: ModelSummary): string => `${say('overview.now')} ${modelLine(say, summary)}`;

/** What has moved in models that are fine. In any other, it would distract from the trouble. */
function movedLine(say: Say, models: ModelSummary[]): string {
  const movers = (isOfData: boolean): object[] =>
    models.flatMap(({ model, task, health, moved: all }) => {
      const own = all.filter(({ check }) => health === 'ok' && (CHECKS[check].layer === 1) === isOfData);
      const named = own.map((one) => ({ ...one, task, layer: CHECKS[one.check].layer }));
      const moved = groupBy(named, ({ layer, subject }) => (layer === 2 ? '' : `${subject}`)).map(([first]) => first);
      return moved.length > 0 ? { model: models.length > 1 && model, moved } : [];
    });
  return say('overview.moved', { known: movers(false), slow: movers(true) });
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
    ...context(movedLine(say, models)),
    ...section(
      say('overview.waiting', {
        reviews: withModel(({ review }) => (review ? [review] : [])),
        snoozes: withModel(({ snoozes }) => byAct(snoozes)),
        overdue: withModel(({ overdue }) => overdue),
      }),
    ),
  ];
}

/** One model in full. Each figure is said once, so the first line leaves out one that the list of measures has. */
export function modelDetailBlocks(wording: Say, summary: ModelSummary): Blocks {
  const { findings, measures, watching, history, task } = summary;
  const say = forTask(wording, task);
  const { label_coverage: _, ...listed } = measures;
  const isUnlisted = (one: Result): boolean => !Object.values(listed).some((measure) => isSame(one, measure));
  const lead = [leadOf(summary) ?? []].flat().find(isUnlisted);
  const rest = findings.filter(({ latest }) => latest !== lead && isUnlisted(latest));
  const troubled = [...findings.map(({ latest }) => latest), ...watching];
  return [
    ...section(say('overview.line', { ...summary, alike: [summary], changed: hasChanged(summary), lead })),
    ...section(say('overview.advice', summary)),
    ...section(say('overview.measures', { ...summary, ...measures })),
    ...context(
      say('incident.others', { findings: rest.filter(isBreaching), easing: rest.filter((one) => !isBreaching(one)) }),
    ),
    ...section(
      say('overview.waiting', { snoozes: byAct(summary.snoozes).map((one) => ({ ...one, model: summary.model })) }),
    ),
    ...context(movedLine(say, [summary])),
    ...chartsOf(say, history, [...troubled, measures.estimated, measures.psi, measures.mean_score]),
    ...context(say('overview.foot', summary)),
  ];
}
