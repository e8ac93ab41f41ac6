import { type Context, modelNames, type Person, type Turn, takeTurn } from '../bot/context.js';
import type { Incident } from '../incidents/incident.js';
import { appendAudit } from '../store/audit-log.js';
import { openInThread, saveIncident } from '../store/incidents.js';
import { showThread } from '../threads/incident-thread.js';
import { actOf, signed } from './acts.js';

export async function markAcknowledged(turn: Turn, incident: Incident, person: Person): Promise<void> {
  if (incident.acknowledgedBy) return;
  const { model, number } = incident;
  await saveIncident(turn.sql, { ...incident, acknowledgedBy: person.id });
  await appendAudit(turn.sql, turn.now, [
    { kind: 'incident.acknowledged', model, ...signed(actOf(turn, person, '')), detail: { incident: number } },
  ]);
  await showThread(turn, incident);
}

export async function acknowledge(context: Context, person: Person, thread: string): Promise<void> {
  await takeTurn(context, async (turn) => {
    const incidents = await openInThread(turn.sql, thread, modelNames(turn.config));
    for (const incident of incidents) await markAcknowledged(turn, incident, person);
  });
}
