import { type Context, safeMessage, takeTurn } from '../bot/context.js';
import { UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import { note } from '../messages/blocks.js';
import { setReference } from '../references/choose-reference.js';
import { referenceRequests, takeReferenceRequest } from '../store/reference-requests.js';
import type { Sql } from '../store/store.js';
import { replyIn } from '../threads/incident-thread.js';

/** Each request leaves the store in the transaction that grants or refuses it, so a restart loses none. */
export async function buildRequestedReferences(context: Context, model: Model, labelFailure?: string): Promise<void> {
  const { config, sources, clock, log, stopping } = context;
  for (const { id, body: request } of await referenceRequests(sources.store, model.name)) {
    const alongside = async (sql: Sql): Promise<void> => {
      if (!(await takeReferenceRequest(sql, id))) throw new Error('Another instance got there first.');
    };
    try {
      await setReference(sources, model, { ...request, now: clock(), labelFailure, alongside });
    } catch (err) {
      stopping.throwIfAborted();
      await takeTurn(context, async (turn) => {
        if (!(await takeReferenceRequest(turn.sql, id))) return;
        if (!(err instanceof UserError)) log.error({ err, model: model.name }, 'The reference could not be set');
        const data = { by: request.actor, model: model.name, problem: safeMessage(config, err) };
        await replyIn(turn, request, note(turn.say, 'reference.refused', data));
      });
    }
  }
}
