import type { TaskName } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import type { Day } from '../days/days.js';
import { type Finding, hasKey, isBlocked, isBlocking, isUsersOwn } from './findings.js';
import { type Ending, type Failure, hasBrokenData, type Incident, type Trouble } from './incident.js';
import type { Step } from './step.js';

/** What an incident's thread has yet to be told. */
export interface News {
  model: string;
  task: TaskName;
  owner: string;
  started: Finding[];
  worsened: Finding[];
  woken: Finding[];
  recovered: Finding[];
  /** Ended with the version that breached. */
  superseded: Finding[];
  /** Broke, and so went to an incident of its own. */
  moved: Finding[];
  /** Came and went between two looks. */
  passed: Finding[];
  revised: Day[];
  /** A threshold or the reference changed, so what ended may not have got better. */
  rulesChanged: boolean;
  unblocked: boolean;
  failure?: Failure;
  /** What had failed and works again. */
  resumed?: Failure['of'];
  closed?: Ending;
}

/** What only the run itself can know. */
export type Seen = Pick<News, 'worsened' | 'woken' | 'passed' | 'revised' | 'rulesChanged'> & { ended: Finding[] };

/** Labels are no more readable for the other checks failing too, or for having left the configuration. */
function resumedSince(before: Incident, after: Incident, { labels }: Model): News['resumed'] {
  if (before.failure?.of === 'checks') return after.failure?.of === 'checks' ? undefined : 'checks';
  return before.failure && !after.failure && labels ? 'labels' : undefined;
}

function endingOf(news: News, { topic }: Incident): Ending {
  if (news.moved.length > 0) return 'moved';
  if (topic === 'outage') return news.resumed ? 'resumed' : 'rules';
  if (news.superseded.length > 0) return 'superseded';
  if (news.rulesChanged) return 'rules';
  if (topic === 'broken' && news.unblocked && news.revised.length > 0) return 'repaired';
  return news.recovered.some(({ mute }) => mute?.kind === 'expected') ? 'accepted' : 'recovered';
}

/** The difference between an incident as it was last told and as it is. `trouble` is the whole model's. */
export function newsOf({ before, after, passed }: Step, model: Model, trouble: Trouble, seen: Seen): News {
  const own = (findings: Finding[]): Finding[] => findings.filter(({ key }) => hasKey(after.findings, key));
  const left = before.findings.filter(({ key }) => !hasKey(after.findings, key));
  const gone = left
    .filter(({ key }) => !hasKey(trouble.findings, key))
    .map((told) => ({ ...told, supersededBy: seen.ended.findLast(({ key }) => key === told.key)?.supersededBy }));
  const news: News = {
    model: after.model,
    task: after.task,
    owner: after.owner,
    started: after.findings.filter(({ key, mute }) => !mute && !hasKey(before.findings, key)),
    worsened: own(seen.worsened),
    woken: own(seen.woken),
    recovered: gone.filter(({ supersededBy }) => supersededBy === undefined),
    superseded: gone.filter(({ supersededBy }) => supersededBy !== undefined),
    moved: left.filter(({ key }) => !hasKey(gone, key)),
    passed,
    revised: seen.revised,
    rulesChanged: seen.rulesChanged,
    unblocked: hasBrokenData(before) && !hasBrokenData(after) && !isBlocked(trouble.findings),
    failure: after.failure?.of === before.failure?.of ? undefined : after.failure,
    resumed: resumedSince(before, after, model),
  };
  return after.closedAt ? { ...news, closed: endingOf(news, after) } : news;
}

/**
 * A lesser signal that recovers before the incident ends is edited out of the first message, and notifies nobody. Nor
 * do changed days alone: most warehouses have a few late rows every day.
 */
export function isWorthTelling(news: News): boolean {
  const { started, worsened, woken, recovered, superseded, moved, passed, failure, unblocked, resumed, closed } = news;
  const missed = [...recovered.filter(isUsersOwn), ...superseded].filter(({ mute }) => !mute);
  const lists = [started, worsened, woken, missed, moved, passed];
  return lists.some((list) => list.length > 0) || Boolean(failure || resumed || closed) || unblocked;
}

/** One model's untold news and its newer news as one, without what the newer has overtaken. */
export function mergeNews(older: News, newer: News): News {
  const gone = [...newer.recovered, ...newer.superseded];
  const mentioned = [...newer.started, ...newer.worsened, ...newer.woken, ...gone, ...newer.moved, ...newer.passed];
  const still = (findings: Finding[]): Finding[] => findings.filter(({ key }) => !hasKey(mentioned, key));
  const cameAndWent = gone.filter(({ key }) => hasKey(older.started, key));
  const wereTold = (findings: Finding[]): Finding[] => findings.filter(({ key }) => !hasKey(cameAndWent, key));
  return {
    ...newer,
    started: [...still(older.started), ...newer.started],
    worsened: [...still(older.worsened), ...newer.worsened],
    woken: [...still(older.woken), ...newer.woken],
    recovered: [...still(older.recovered), ...wereTold(newer.recovered)],
    superseded: [...still(older.superseded), ...wereTold(newer.superseded)],
    moved: [...still(older.moved), ...newer.moved],
    passed: [...still(older.passed), ...cameAndWent, ...newer.passed],
    revised: [...new Set([...older.revised, ...newer.revised])].sort(),
    rulesChanged: older.rulesChanged || newer.rulesChanged,
    unblocked: newer.unblocked || (older.unblocked && !newer.started.some(isBlocking)),
    failure: newer.failure ?? (newer.resumed ? undefined : older.failure),
    resumed: newer.resumed ?? (newer.failure ? undefined : older.resumed),
  };
}
