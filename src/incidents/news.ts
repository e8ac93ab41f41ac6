import type { TaskName } from '../config/catalog.js';
import type { Day } from '../days/days.js';
import { type Finding, hasKey, isBlocking, isUsersOwn } from './findings.js';
import { failuresOf, hasBrokenData, type Incident } from './incident.js';

/** What an incident's thread has yet to be told. */
export interface News {
  model: string;
  task: TaskName;
  owner: string;
  started: Finding[];
  worsened: Finding[];
  woken: Finding[];
  recovered: Finding[];
  /** Came and went between two looks. */
  passed: Finding[];
  revised: Day[];
  /** A threshold or the reference changed, so what ended may not have got better. */
  rulesChanged: boolean;
  unblocked: boolean;
  failure?: string;
  resumed: boolean;
  labelFailure?: string;
  labelsResumed?: boolean;
  closed: boolean;
}

/** What only the run itself can know. */
export type Seen = Pick<News, 'worsened' | 'woken' | 'passed' | 'revised' | 'rulesChanged' | 'labelsResumed'>;

export function newsOf(before: Incident, after: Incident, seen: Seen): News {
  const isNew = (finding: Finding): boolean => {
    const known = before.findings.find(({ key }) => key === finding.key);
    return !known || (isBlocking(finding) && !isBlocking(known));
  };
  return {
    ...seen,
    model: after.model,
    task: after.task,
    owner: after.owner,
    started: after.findings.filter((finding) => isNew(finding) && !finding.mute),
    recovered: before.findings.filter(({ key }) => !hasKey(after.findings, key)),
    unblocked: hasBrokenData(before) && !hasBrokenData(after),
    failure: before.failure === undefined ? after.failure : undefined,
    resumed: before.failure !== undefined && after.failure === undefined,
    labelFailure: before.labelFailure === undefined ? after.labelFailure : undefined,
    closed: after.closedAt !== undefined,
  };
}

/**
 * A lesser signal that ends before the incident does is edited out of the first message, and notifies nobody. Nor do
 * changed days alone: most warehouses have a few late rows every day.
 */
export function isWorthTelling(news: News): boolean {
  const { started, worsened, woken, recovered, passed, unblocked, resumed, labelsResumed, closed } = news;
  const missed = recovered.filter((finding) => isUsersOwn(finding) && !finding.mute);
  const lists = [started, worsened, woken, missed, passed];
  return (
    lists.some((list) => list.length > 0) ||
    failuresOf(news).length > 0 ||
    unblocked ||
    resumed ||
    labelsResumed ||
    closed
  );
}

/** One model's untold news and its newer news as one, without what the newer has overtaken. */
export function mergeNews(older: News, newer: News): News {
  const mentioned = [...newer.started, ...newer.worsened, ...newer.woken, ...newer.recovered, ...newer.passed];
  const still = (findings: Finding[]): Finding[] => findings.filter(({ key }) => !hasKey(mentioned, key));
  const cameAndWent = newer.recovered.filter(({ key }) => hasKey(older.started, key));
  return {
    ...newer,
    started: [...still(older.started), ...newer.started],
    worsened: [...still(older.worsened), ...newer.worsened],
    woken: [...still(older.woken), ...newer.woken],
    recovered: [...still(older.recovered), ...newer.recovered.filter(({ key }) => !hasKey(cameAndWent, key))],
    passed: [...still(older.passed), ...cameAndWent, ...newer.passed],
    revised: [...new Set([...older.revised, ...newer.revised])].sort(),
    rulesChanged: older.rulesChanged || newer.rulesChanged,
    unblocked: newer.unblocked || (older.unblocked && !newer.started.some(isBlocking)),
    failure: newer.resumed ? undefined : (newer.failure ?? older.failure),
    resumed: newer.resumed || (older.resumed && newer.failure === undefined),
    labelFailure: newer.labelsResumed ? undefined : (newer.labelFailure ?? older.labelFailure),
    labelsResumed: newer.labelsResumed || (older.labelsResumed && newer.labelFailure === undefined),
  };
}
