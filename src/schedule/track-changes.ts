import type { Turn } from '../bot/context.js';
import type { Model, Threshold } from '../config/model.js';
import { keepsOldReason, mayLoosen, type ThresholdChange, thresholdChanges } from '../incidents/threshold-changes.js';
import { note } from '../messages/blocks.js';
import { wordedThresholds } from '../messages/thresholds.js';
import { type AuditEvent, appendAudit } from '../store/audit-log.js';
import { type ModelState, readState } from '../store/model-states.js';
import { show } from '../store/outbox.js';
import type { ReferenceChoice } from '../store/references.js';
import {
  addThresholdVersion,
  latestVersions,
  type ThresholdVersion,
  thresholdHistory,
} from '../store/threshold-versions.js';

const limitOf = (threshold: Threshold | undefined): string =>
  JSON.stringify(threshold, ['above', 'below', 'drop', 'watch', 'builtIn']);

const isUsers = ({ before, after }: ThresholdChange): boolean => [before, after].some((side) => side && !side.builtIn);

/** Stores, logs and announces how the configured thresholds differ from the stored ones. Returns their whole history. */
export async function recordThresholds({ sql, now, say, config }: Turn, model: Model): Promise<ThresholdVersion[]> {
  const before = await thresholdHistory(sql, model.name);
  const found = thresholdChanges(latestVersions(before), wordedThresholds(say, model));
  if (found.length === 0) return before;

  const findings = (await readState(sql, model.name))?.progress?.findings ?? [];
  // A new threshold takes its subject over from a broader one, which may be breaching.
  const isBreaching = ({ id, before: old, after }: ThresholdChange): boolean =>
    findings.some(
      ({ breach }) =>
        breach.threshold === id ||
        (!old && after?.check === breach.check && (after.subject ?? breach.subject) === breach.subject),
    );
  const changes = found.map((change) => ({
    ...change,
    moved: limitOf(change.before) !== limitOf(change.after),
    loosened: isUsers(change) && isBreaching(change) && mayLoosen(change),
    oldReason: keepsOldReason(change) || undefined,
    origin: isUsers(change) ? config.origin : undefined,
  }));
  for (const change of changes) await addThresholdVersion(sql, model.name, change, now);
  const events = changes.map(({ moved, ...change }): AuditEvent => {
    const kind = change.before ? (change.after ? 'threshold.changed' : 'threshold.removed') : 'threshold.set';
    return {
      kind,
      model: model.name,
      actor: isUsers(change) ? 'configuration' : undefined,
      reason: change.after?.why,
      detail: change,
    };
  });
  await appendAudit(sql, now, events);

  const history = await thresholdHistory(sql, model.name);
  const told = changes.filter(isUsers).sort((a, b) => Number(b.loosened) - Number(a.loosened));
  if (before.length > 0 && told.length > 0) {
    const content = note(say, 'threshold.changes', { model: model.name, task: model.task, changes: told });
    await show(sql, now, { key: `thresholds/${history.at(-1)?.id}`, channel: model.channel, content });
  }
  return history;
}

/** Logs the choices of reference that are new since `state`, and announces them unless this is a first start. */
export async function recordReferences(
  { sql, now, say }: Turn,
  model: Model,
  state: ModelState,
  choices: ReferenceChoice[],
): Promise<void> {
  for (const choice of choices.filter(({ id }) => id > state.referenceChoice)) {
    const { id, number, version, span, rows, actor, reason, chosenAt } = choice;
    const restored = choices.some((other) => other.id < id && other.referenceId === choice.referenceId);
    const detail = { choice: id, number, version, span, rows, chosenAt, restored };
    await appendAudit(sql, now, [{ kind: 'reference.chosen', model: model.name, actor, reason, detail }]);
    if (!state.progress) continue;
    const content = note(say, 'reference.chosen', { model: model.name, choice, restored });
    await show(sql, now, { key: `reference/${id}`, channel: model.channel, content });
  }
}
