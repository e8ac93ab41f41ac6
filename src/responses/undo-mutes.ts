import type { ModalView } from '@slack/types';
import { type Context, modelNames, type Person, Refusal, type Turn, takeTurn } from '../bot/context.js';
import { modelNamed } from '../config/model.js';
import { distinct, type Finding } from '../incidents/findings.js';
import type { Incident } from '../incidents/incident.js';
import { isQuietened, withoutMutes } from '../incidents/mutes.js';
import { note } from '../messages/blocks.js';
import { signalsForm } from '../messages/forms.js';
import { type AuditEvent, appendAudit } from '../store/audit-log.js';
import { incidentsInThread } from '../store/incidents.js';
import { type ModelState, readState } from '../store/model-states.js';
import { replyIn } from '../threads/incident-thread.js';
import { respond } from '../threads/respond.js';
import { recordAction } from './acknowledge.js';
import { actOf, signed } from './acts.js';
import type { MuteRequest } from './mute-signals.js';

interface Undoable {
  incident: Incident;
  state: ModelState;
  findings: Finding[];
}

/** The thread may be closed: a snooze, and the days that Expected accepted, outlast it. */
async function undoableIn(
  { sql, config }: Pick<Turn, 'sql' | 'config'>,
  thread: string,
  covers: MuteRequest['covers'] = () => true,
): Promise<[Undoable, ...Undoable[]]> {
  const found: Undoable[] = [];
  for (const incident of await incidentsInThread(sql, thread)) {
    if (!modelNames(config).includes(incident.model)) continue;
    const state = (await readState(sql, incident.model)) as ModelState;
    const findings = [...incident.findings, ...incident.past].filter(
      (one) => covers(one.key) && isQuietened(one, state),
    );
    if (findings.length > 0) found.push({ incident, state, findings });
  }
  const [first, ...rest] = found;
  if (!first) throw new Refusal('nothing_quiet');
  return [first, ...rest];
}

const findingsOf = (all: Undoable[]): Finding[] => distinct(all.flatMap(({ findings }) => findings));

export async function askToUndo({ config, sources, say }: Context, thread: string): Promise<ModalView> {
  const all = await undoableIn({ sql: sources.store, config }, thread);
  const models = all.map(({ incident }) => incident.model);
  return signalsForm(say, 'undo', { ...all[0].incident, models, findings: findingsOf(all) });
}

/** Anyone may, since it can only make a model louder. */
export function undoMutes(context: Context, person: Person, { thread, covers, reason }: MuteRequest): Promise<void> {
  return takeTurn(context, async (turn) => {
    const all = await undoableIn(turn, thread, covers);
    const act = actOf(turn, person, reason);
    const [{ incident: first }] = all;
    await replyIn(
      turn,
      first,
      note(turn.say, 'incident.undone', { ...act, task: first.task, findings: findingsOf(all) }),
    );
    for (const { incident, state, findings } of all) {
      const event = ({ latest }: Finding): AuditEvent => ({
        kind: 'signal.unmuted',
        model: incident.model,
        ...signed(act),
        detail: { incident: incident.number, cause: 'undone', result: latest },
      });
      await appendAudit(turn.sql, turn.now, findings.map(event));
      await recordAction(turn, incident, 'undo', act);
      await respond(turn, modelNamed(turn.config, incident.model), { ...state, ...withoutMutes(state, findings) });
    }
  });
}
