import { type Context, modelNames, type Person, type Turn, takeTurn } from '../bot/context.js';
import { type Action, type Incident, withAction } from '../incidents/incident.js';
import type { Act } from '../incidents/mutes.js';
import { appendAudit } from '../store/audit-log.js';
import { openInThread, saveIncident } from '../store/incidents.js';
import { showThread } from '../threads/incident-thread.js';
import { actOf, signed } from './acts.js';

/** Notes on an incident what a person did, and redraws its thread. */
export async function recordAction(turn: Turn, incident: Incident, did: Action['did'], act: Act): Promise<void> {
  const { model, number, acknowledgedBy } = incident;
  await saveIncident(turn.sql, withAction(incident, did, act));
  if (!acknowledgedBy)
    await appendAudit(turn.sql, turn.now, [
      { kind: 'incident.acknowledged', model, ...signed({ ...act, reason: '' }), detail: { incident: number } },
    ]);
  await showThread(turn, incident);
}

export async function acknowledge(context: Context, person: Person, thread: string): Promise<void> {
  await takeTurn(context, async (turn) => {
    const incidents = await openInThread(turn.sql, thread, modelNames(turn.config));
    for (const incident of incidents.filter(({ acknowledgedBy }) => !acknowledgedBy))
      await recordAction(turn, incident, 'acknowledged', actOf(turn, person, ''));
  });
}
