import { randomUUID } from 'node:crypto';
import { gateResults } from '../alerts/judge.js';
import type { Result } from '../alerts/result.js';
import { advanceSignals } from '../alerts/signals.js';
import type { Turn } from '../bot/context.js';
import type { Model } from '../config/model.js';
import { diagnose } from '../explain/diagnose.js';
import type { Diagnosis } from '../explain/findings.js';
import type { Sources } from '../history/sources.js';
import { type Finding, hasKey, isBlocking, withThresholds } from '../incidents/findings.js';
import { oldBatchMessage } from '../messages/incident.js';
import { readBatch } from '../reports/gate.js';
import { type AuditEvent, appendAudit } from '../store/audit-log.js';
import { type BlockedBatch, markLookedAt } from '../store/blocked-batches.js';
import { openIncidents } from '../store/incidents.js';
import { show } from '../store/outbox.js';
import { readVerdicts } from '../store/verdicts.js';
import { replyIn } from '../threads/incident-thread.js';
import type { Judged } from './judge-days.js';
import { thresholdsInForce } from './rules.js';

/** A batch that the gate blocked, as it stands now. */
export interface GatedBatch extends BlockedBatch {
  blocked: boolean;
  /** Only those that block: the rest wait until the day is complete. */
  results: Result[];
  diagnosis?: Diagnosis;
  /** The bot had already found it blocked. */
  known: boolean;
}

/** Reads each batch again, since it may have been repaired. */
export async function lookAtBatches(
  sources: Sources,
  model: Model,
  batches: BlockedBatch[],
  now: Date,
): Promise<GatedBatch[]> {
  const gated: GatedBatch[] = [];
  for (const batch of batches) {
    const { day, seen } = batch;
    const timeline = await readBatch(sources, model, day, { now });
    const results = gateResults(timeline, day).filter(({ blocks }) => blocks);
    const blocked = results.length > 0;
    const [verdict] = await readVerdicts(sources.store, model.name, { from: day, to: day });
    const diagnosis = blocked ? diagnose(timeline, results, day, { held: true }) : undefined;
    gated.push({
      ...batch,
      blocked,
      results,
      diagnosis,
      known: verdict?.results.some(({ blocks }) => blocks) ?? seen > 0,
    });
  }
  return gated;
}

/** What blocked the earlier batches that nobody has heard of, less what an open signal has been blocking since. */
function untoldIn({ gated, before, progress, rules }: Judged, isFirstStart: boolean): Finding[] {
  const signals = gated
    .filter(({ day, known }) => !known && (day <= before.through || isFirstStart))
    .flatMap((batch) => advanceSignals([], batch).started)
    .filter(
      ({ key, since }) => !progress.findings.some((one) => one.key === key && one.since <= since && isBlocking(one)),
    );
  return withThresholds(signals, thresholdsInForce(rules));
}

export async function recordBatches(
  turn: Turn,
  { name, owner, channel }: Model,
  judged: Judged,
  isFirstStart: boolean,
): Promise<void> {
  const { sql, now, say } = turn;
  for (const batch of judged.gated) await markLookedAt(sql, name, batch);
  const untold = untoldIn(judged, isFirstStart);
  if (untold.length === 0) return;
  const breached = ({ since, breach, threshold }: Finding): AuditEvent => ({
    kind: 'run.blocked',
    model: name,
    reason: `The gate blocked the batch of ${since}. ${breach.reason}`,
    detail: { since, result: breach, threshold },
  });
  await appendAudit(sql, now, untold.map(breached));
  const content = oldBatchMessage(say, name, owner, untold);
  const incident = (await openIncidents(sql, [name])).find(
    ({ topic, findings }) => topic === 'broken' && untold.every(({ key }) => hasKey(findings, key)),
  );
  await (incident
    ? replyIn(turn, incident, content)
    : show(sql, now, { key: `gate/${randomUUID()}`, channel, content }));
}
