import { suggest, UserError } from '../config/errors.js';
import type { AuditRecord } from '../messages/html/audit.js';
import { readAudit, verifyAudit } from '../store/audit-log.js';
import type { Store } from '../store/store.js';

/** One model's entries, with the state of the whole chain. The model need no longer be in any configuration. */
export async function exportAudit(store: Store, model: string, now: Date): Promise<AuditRecord> {
  const entries = await readAudit(store, model);
  if (entries.length === 0) {
    const models = [...new Set((await readAudit(store)).flatMap((entry) => entry.model ?? []))];
    throw new UserError(`The audit log has nothing on "${model}". ${suggest(model, models)}`);
  }
  return { model, exportedAt: now.toISOString(), check: await verifyAudit(store), entries };
}
