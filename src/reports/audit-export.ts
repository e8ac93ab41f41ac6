import type { TaskName } from '../config/catalog.js';
import { suggest, UserError } from '../config/errors.js';
import type { Day, Span } from '../days/days.js';
import type { AuditRecord } from '../messages/html/audit.js';
import { namesIn } from '../messages/html/people.js';
import { type AuditEntry, readAudit, verifyAudit } from '../store/audit-log.js';
import type { Store } from '../store/store.js';

const dayOf = ({ at }: AuditEntry): Day => at.slice(0, 10);

/** The last entry on each threshold that was not removed, and on each version's reference. */
function stillInForce(entries: AuditEntry[]): AuditEntry[] {
  const latest = new Map<string, AuditEntry>();
  for (const entry of entries) {
    const { kind, detail } = entry;
    if (kind === 'reference.chosen') latest.set(`reference ${detail.version}`, entry);
    if (kind.startsWith('threshold.')) latest.set(((detail.after ?? detail.before) as { id: string }).id, entry);
  }
  return [...latest.values()].filter(({ kind }) => kind !== 'threshold.removed').sort((a, b) => a.seq - b.seq);
}

/** One model's entries, with the state of the whole chain. The model need no longer be in any configuration. */
export async function exportAudit(
  store: Store,
  model: string,
  now: Date,
  { from, to }: Partial<Span> = {},
): Promise<AuditRecord> {
  if (from && to && from > to) throw new UserError(`--to ${to} is before --from ${from}. Swap the two days.`);
  const all = await readAudit(store, model);
  if (all.length === 0) {
    const models = [...new Set((await readAudit(store)).flatMap((entry) => entry.model ?? []))];
    throw new UserError(`The audit log has nothing on "${model}". ${suggest(model, models)}`);
  }
  const isEarlier = (entry: AuditEntry): boolean => from !== undefined && dayOf(entry) < from;
  const entries = all.filter((entry) => !isEarlier(entry) && !(to && dayOf(entry) > to));
  if (entries.length === 0) {
    const days = all.map(dayOf).sort();
    throw new UserError(
      `The audit log has nothing on "${model}" in those days. It runs from ${days[0]} to ${days.at(-1)}.`,
    );
  }
  return {
    model,
    exportedAt: now.toISOString(),
    check: await verifyAudit(store),
    entries,
    ...((from || to) && { range: { from, to }, inForce: stillInForce(all.filter(isEarlier)) }),
    task: all.findLast(({ kind }) => kind === 'run.done')?.detail.task as TaskName | undefined,
    people: Object.fromEntries(namesIn(all)),
  };
}
