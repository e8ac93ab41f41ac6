import type { Account } from '../account/account.js';
import { CHECKS } from '../config/catalog.js';
import { KIND_OF_LAYER } from '../config/routes.js';
import { asBreached, type Finding, hasKey, isBreaching, isUsersOwn } from '../incidents/findings.js';
import { awaitsAcknowledgement, hasBrokenData, type Incident, leadOf, needsAttention } from '../incidents/incident.js';
import type { Act } from '../incidents/mutes.js';
import type { Content } from '../store/outbox.js';
import {
  type ActionId,
  actions,
  type Blocks,
  button,
  context,
  header,
  message,
  note,
  section,
  sections,
} from './blocks.js';
import { chartsOf } from './charts.js';
import { byAct, byThreshold, explained, ownersOf } from './findings.js';
import { type Group, groupBy } from './group-by.js';
import { forTask, type Say } from './wording.js';

const EXPLAINED = 2;
// As many as the part signal.values lists.
const VALUES_SHOWN = 3;

function kindOf(incident: Incident): string {
  const [first] = incident.findings;
  if (incident.failure?.of === 'checks') return 'failing';
  if (hasBrokenData(incident)) return 'blocked';
  if (!first || !incident.findings.some(isBreaching)) {
    if (incident.failure) return 'unlabelled';
    return first?.breach.blocks ? 'unblocked' : 'easing';
  }
  return incident.diagnosis?.failure ?? KIND_OF_LAYER[CHECKS[first.breach.check].layer];
}

const ICON_OF_KIND: Record<string, string> = { blocked: 'blocked', unblocked: 'easing', easing: 'easing' };

/** The first message explains the first threshold and the user's own, and only names the rest. */
const explainedIn = ({ findings }: Incident): Group<Finding>[] =>
  byThreshold(findings)
    .filter((group, index) => index === 0 || group.some(isUsersOwn))
    .slice(0, EXPLAINED);

function findingBlocks(say: Say, incident: Incident): Blocks {
  const { findings, diagnosis, opening } = incident;
  const leading = explainedIn(incident);
  const rest = findings.filter((finding) => !leading.flat().includes(finding));
  const shown = leading.flat().map(({ breach }) => breach);
  const first = opening.findings[0]?.breach;
  return [
    ...leading.flatMap((group) => explained(say, group)),
    ...section(diagnosis ? say('diagnosis.brief', diagnosis) : ''),
    ...context(
      say('incident.others', {
        findings: rest.filter(isBreaching),
        easing: rest.filter((one) => !isBreaching(one)),
        first: shown.some(({ to }) => first && to > first.to) ? first : undefined,
      }),
    ),
  ];
}

const mayBecomeReference = (incidents: Incident[]): boolean =>
  incidents.length === 1 && incidents[0]?.topic === 'change';

function buttonsFor(open: Incident[]): ActionId[] {
  const mutes = open.flatMap(({ findings }) => findings.map(({ mute }) => mute?.kind));
  const offered: [ActionId, boolean][] = [
    ['acknowledge', open.some(awaitsAcknowledgement)],
    ['snooze', mutes.includes(undefined)],
    ['expected', mutes.some((kind) => kind !== 'expected')],
    ['undo', mutes.some((kind) => kind !== undefined)],
    ['reference', mutes.length > 0 && mayBecomeReference(open)],
  ];
  return offered.flatMap(([id, isOffered]) => (isOffered ? id : []));
}

/** What happened, how it ended and who acted. */
function closedMessage(say: Say, incidents: Incident[]): Content {
  const last = incidents.reduce((a, b) => ((b.closedAt as string) > (a.closedAt as string) ? b : a));
  const actions = groupBy(
    incidents.flatMap((incident) => incident.actions),
    ({ did, by, reason }) => `${did} ${by} ${reason}`,
  ).map(([action]) => action);
  const { opening, past, ending = 'recovered' } = last;
  const data = {
    ...last,
    incidents,
    ending,
    openedAt: incidents.map(({ openedAt }) => openedAt).sort()[0],
    retired: ending === 'retired',
    moved: ending === 'moved',
    others: past.filter(({ key }) => !hasKey(opening.findings, key)),
    actions: actions.toReversed(),
  };
  return message(say, say('incident.resolved', data), [
    ...section(say('incident.resolved', data)),
    ...section(say('incident.story', data)),
    ...context(say('incident.was', data)),
  ]);
}

/** The first message of a thread, which always shows the present state of the incidents in it. */
export function incidentMessage(say: Say, incidents: Incident[]): Content {
  const lead = leadOf(incidents);
  if (!lead) return closedMessage(say, incidents);
  const open = incidents.filter(({ closedAt }) => !closedAt);
  const [kind, loud] = [kindOf(lead), open.some(needsAttention)];
  const first = lead.findings.find(isBreaching) ?? lead.findings[0];
  const data = {
    ...lead,
    incidents: open,
    shared: open.length > 1,
    owners: ownersOf(open),
    kind,
    loud,
    icon: ICON_OF_KIND[kind] ?? 'breach',
    mutes: byAct(lead.findings.flatMap(({ mute }) => mute ?? [])),
    first: first && asBreached(first),
    acknowledgedBy: open.some(awaitsAcknowledgement) ? undefined : lead.acknowledgedBy,
  };
  const buttons = buttonsFor(open).map((id) =>
    button(say, id, lead.thread, id === 'acknowledge' ? 'primary' : undefined),
  );
  return message(
    say,
    say('incident.text', data),
    [
      ...header(say('incident.title', data)),
      ...section(say('incident.shared', data)),
      ...section(say('incident.failure', data)),
      ...findingBlocks(forTask(say, lead.task), lead),
    ],
    [...section(say('incident.response', data)), ...actions(buttons)],
  );
}

/** The thread's first reply: everything that the first message leaves out. It is edited, so it notifies only once. */
export function incidentDetail(wording: Say, incident: Incident, { history }: Account): Content {
  const { model, task, findings, past, opening, diagnosis, closedAt } = incident;
  const say = forTask(wording, task);
  const told = closedAt ? opening.findings : explainedIn(incident).flatMap((group) => group.slice(0, VALUES_SHOWN));
  const addsToIt = ({ key, breach }: Finding): boolean =>
    breach.interval !== undefined || !told.some((one) => one.key === key && one.breach.to === breach.to);
  const rest = findings.filter(addsToIt);
  const easing = rest.filter((one) => !isBreaching(one)).map(asBreached);
  return message(say, say('incident.detail', { model }), [
    ...sections(
      say('incident.all', { model, findings: rest.filter(isBreaching), easing, past: past.filter(addsToIt) }),
    ),
    ...section(diagnosis ? say('diagnosis.full', diagnosis) : ''),
    ...chartsOf(
      say,
      history,
      [...findings, ...past].map(({ latest }) => latest),
    ),
  ]);
}

/** Its buttons still work once the thread is closed, since what it tells of outlasts that. */
export function mutedMessage(
  say: Say,
  incidents: [Incident, ...Incident[]],
  muted: Act & { until?: Date; findings: Finding[] },
): Content {
  const [{ thread, task }] = incidents;
  const offered: ActionId[] = !muted.until && mayBecomeReference(incidents) ? ['undo', 'reference'] : ['undo'];
  return note(say, 'incident.muted', { ...muted, task }, actions(offered.map((id) => button(say, id, thread))));
}

/** Earlier batches that the gate has blocked. */
export function oldBatchMessage(say: Say, model: string, owner: string, findings: Finding[]): Content {
  const data = { model, owner, findings, days: [...new Set(findings.map(({ since }) => since))] };
  const threshold = findings[0]?.threshold;
  return message(
    say,
    say('incident.oldBatchText', data),
    [...section(say('incident.oldBatch', data)), ...section(threshold ? say('threshold.reasons', threshold) : '')],
    context(say('incident.oldBatchFoot', data)),
  );
}
