import type { Account } from '../account/account.js';
import { modelNames, type Turn } from '../bot/context.js';
import type { Model } from '../config/model.js';
import { type Finding, hasKey } from '../incidents/findings.js';
import { leadOf, needsAttention } from '../incidents/incident.js';
import { type News, newsOf, type Seen } from '../incidents/news.js';
import { type Step, stepIncidents } from '../incidents/step.js';
import { note } from '../messages/blocks.js';
import { incidentDetail } from '../messages/incident.js';
import { type AuditEvent, appendAudit } from '../store/audit-log.js';
import { lastIncidentNumber, openIncidents, saveIncident } from '../store/incidents.js';
import { isUnsent } from '../store/outbox.js';
import { replyIn, showThread, tellNews } from './incident-thread.js';
import { leaveThread } from './route-thread.js';

function eventsOf({ before, after, opened }: Step, news: News): AuditEvent[] {
  const event = (kind: AuditEvent['kind'], detail: object = {}, reason?: string): AuditEvent => ({
    kind,
    model: after.model,
    reason,
    detail: { incident: after.number, ...detail },
  });
  const breached = ({ since, breach, threshold }: Finding): AuditEvent =>
    event('signal.breached', { since, result: breach, threshold });
  const recovered = ({ since, latest, supersededBy }: Finding): AuditEvent =>
    event('signal.recovered', { since, result: latest, supersededBy });
  const started = after.findings.filter(({ key }) => !hasKey(before.findings, key));
  return [
    ...(opened
      ? [event('incident.opened', { owner: after.owner, diagnosis: after.diagnosis }, after.failure?.message)]
      : []),
    ...[...news.passed, ...started].map(breached),
    ...[...news.passed, ...news.recovered, ...news.superseded].map(recovered),
    ...news.woken.map(({ latest }) => event('signal.unmuted', { cause: 'expired', result: latest })),
    ...news.worsened.map(({ latest }) => event('signal.unmuted', { cause: 'worse', result: latest })),
    ...(after.reminded && !before.reminded ? [event('incident.reminded', { owner: after.owner })] : []),
    ...(news.closed ? [event('incident.closed', { ending: news.closed })] : []),
  ];
}

async function recordStep(turn: Turn, step: Step, news: News, account: Account): Promise<void> {
  const { sql, now, say } = turn;
  const { before, after } = step;
  const incident = { ...after, ending: news.closed };
  await saveIncident(sql, incident);
  await appendAudit(sql, now, eventsOf(step, news));

  if (before.thread !== after.thread) await leaveThread(turn, before);
  const inThread = await showThread(turn, incident);
  const shared = inThread.length > 1;
  const leads = (leadOf(inThread) ?? incident).model === incident.model;
  if (leads && incident.findings.length + incident.past.length > 0) {
    await replyIn(turn, incident, incidentDetail(say, incident, account), 'detail');
  }
  // Until the first message is out, it says all there is to say.
  if (await isUnsent(sql, incident.thread)) return;
  await tellNews(turn, incident, news, shared);
  if (incident.reminded && !before.reminded) {
    await replyIn(turn, incident, note(say, 'incident.reminder', incident), `reminder/${incident.owner}`);
  }
}

/** Opens, updates or closes the model's incidents, and tells their threads. */
export async function trackIncidents(turn: Turn, model: Model, account: Account, seen: Seen): Promise<void> {
  const { sql, now, config } = turn;
  const open = await openIncidents(sql, needsAttention(account) ? modelNames(config) : [model.name]);
  const around = { open, lastNumber: await lastIncidentNumber(sql, model.name), passed: seen.passed };
  for (const step of stepIncidents(model, account, now, around))
    await recordStep(turn, step, newsOf(step, model, account, seen), account);
}
