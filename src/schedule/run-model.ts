import { type Context, safeMessage, type Turn, takeTurn } from '../bot/context.js';
import { UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import { addDays, DAY_MS, type Day, lastCompleteDay, startOfDay } from '../days/days.js';
import { type Finding, isOnLabels } from '../incidents/findings.js';
import { type AuditEvent, appendAudit } from '../store/audit-log.js';
import { type FailedRuns, type ModelState, readState } from '../store/model-states.js';
import type { ThresholdVersion } from '../store/threshold-versions.js';
import { saveVerdict } from '../store/verdicts.js';
import { respond } from '../threads/respond.js';
import { announceVersions } from './announce-versions.js';
import { buildRequestedReferences } from './build-requested-references.js';
import { recordBatches } from './gated-batches.js';
import { type Judged, judgeDays } from './judge-days.js';
import { basisOf } from './rules.js';
import { recordReferences, recordThresholds } from './track-changes.js';

const MINUTE_MS = 60_000;
const RETRY_MINUTES = [1, 5];
const LATER_RETRY_MINUTES = 15;
const LASTING_MS = 10 * MINUTE_MS;

function runEvents(model: Model, state: ModelState, { progress, verdicts, revised }: Judged, now: Date): AuditEvent[] {
  const events: Omit<AuditEvent, 'model'>[] = [];
  const from = state.progress ? addDays(state.progress.through, 1) : verdicts[0]?.day;
  if (from && from <= progress.through) {
    const dueAt = new Date(startOfDay(addDays(from, 1), model.timezone).getTime() + model.readyAfterMs);
    const days = { from, to: progress.through, dueAt: dueAt.toISOString() };
    if (state.progress && now.getTime() - dueAt.getTime() > DAY_MS + 60 * MINUTE_MS) {
      events.push({ kind: 'run.missed', detail: { ...days, to: addDays(progress.through, -1) } });
    }
    events.push({
      kind: 'run.done',
      detail: { ...days, task: model.task, firstStart: state.progress ? undefined : true },
    });
  }
  if (progress.labelOutage && !state.progress?.labelOutage)
    events.push({
      kind: 'run.unlabelled',
      reason: progress.labelOutage.message,
      detail: { from: progress.labelOutage.from },
    });
  if (revised.length > 0) events.push({ kind: 'run.revised', detail: { days: revised } });
  return events.map((event) => ({ ...event, model: model.name }));
}

/** The signals that came and went on days that nobody has heard of. A first start tells only what is breaching now. */
function passedSince({ progress: told }: ModelState, { ended }: Judged): Finding[] {
  if (!told) return [];
  const firstUnheard = (signal: Finding): Day =>
    (isOnLabels(signal) && told.labelOutage?.from) || addDays(told.through, 1);
  return ended.filter(
    (signal) =>
      signal.since >= firstUnheard(signal) &&
      !told.findings.some(({ key, since }) => key === signal.key && since === signal.since),
  );
}

async function recordJudged(turn: Turn, model: Model, state: ModelState, judged: Judged): Promise<void> {
  const { sql, now } = turn;
  const { progress, verdicts, ended, revised, rulesChanged, rules } = judged;
  const basis = basisOf(rules);
  await recordReferences(turn, model, state, rules.choices);
  for (const verdict of verdicts) await saveVerdict(sql, model.name, verdict, { ...basis, now });
  await appendAudit(sql, now, runEvents(model, state, judged, now));
  const versions = await announceVersions(turn, model, state, judged);
  await respond(
    turn,
    model,
    { ...state, ...versions, progress, referenceChoice: basis.referenceChoice, failure: undefined, retryAt: undefined },
    { ended, passed: passedSince(state, judged), revised, rulesChanged },
  );
  await recordBatches(turn, model, judged, !state.progress);
}

/** Whether a failure now would be past the retries. */
function hasLasted(failure: FailedRuns | undefined, now: Date): boolean {
  if (!failure) return false;
  return failure.attempts >= RETRY_MINUTES.length || now.getTime() - Date.parse(failure.since) >= LASTING_MS;
}

/** Labels that stay unreadable must not stop the checks that need none. */
async function judgeWhatIsReadable(
  context: Context,
  model: Model,
  state: ModelState | undefined,
  history: ThresholdVersion[],
): Promise<Judged> {
  const judge = (labelFailure?: string): Promise<Judged> => judgeDays(context, model, state, history, labelFailure);
  try {
    return await judge();
  } catch (err) {
    context.stopping.throwIfAborted();
    const isKnown = state?.progress?.labelOutage !== undefined;
    if (!(err instanceof UserError && model.labels && (isKnown || hasLasted(state?.failure, context.clock()))))
      throw err;
    const partial = await judge(safeMessage(context.config, err));
    // It may have been the whole warehouse that was away, and has just come back.
    return isKnown ? partial : judge().catch(() => partial);
  }
}

async function recordFailure(turn: Turn, model: Model, state: ModelState, message: string): Promise<void> {
  const { sql, now } = turn;
  const { since = now.toISOString(), attempts = 0 } = state.failure ?? {};
  const failure: FailedRuns = { since, attempts: attempts + 1, message, lasting: hasLasted(state.failure, now) };
  const retryAt = new Date(now.getTime() + (RETRY_MINUTES[attempts] ?? LATER_RETRY_MINUTES) * MINUTE_MS).toISOString();
  if (attempts === 0)
    await appendAudit(sql, now, [{ kind: 'run.failed', model: model.name, reason: message, detail: {} }]);
  await respond(turn, model, { ...state, failure, retryAt });
}

/** One look at one model. The warehouse is read outside any transaction; all that follows from it commits in one. */
export async function runModel(context: Context, model: Model): Promise<void> {
  const { sources, config, log, metrics, stopping } = context;
  const checkedAt = context.clock().toISOString();
  const timed = metrics.runs.startTimer();
  const before = await readState(sources.store, model.name);
  // After a change of time zone, the last day judged may not be over yet, nor its labels mature.
  if (before?.progress && before.progress.through > lastCompleteDay(context.clock(), model)) return;
  const commit = (record: (turn: Turn, state: ModelState) => Promise<void>): Promise<void> =>
    takeTurn(context, async (turn) => {
      const current = await readState(turn.sql, model.name);
      const overtaken = current?.runs !== before?.runs;
      if (!overtaken)
        await record(turn, { referenceChoice: 0, mutes: [], ...current, runs: (current?.runs ?? 0) + 1, checkedAt });
    });
  try {
    await buildRequestedReferences(context, model, before?.progress?.labelOutage?.message);
    const history = await takeTurn(context, (turn) => recordThresholds(turn, model));
    const judged = await judgeWhatIsReadable(context, model, before, history);
    await commit((turn, state) => recordJudged(turn, model, state, judged));
    timed({ outcome: 'done' });
    const { through, findings } = judged.progress;
    const days = judged.verdicts.length;
    log[days > 0 ? 'info' : 'debug']({ model: model.name, days, through, signals: findings.length }, 'Judged');
  } catch (err) {
    stopping.throwIfAborted();
    log.warn({ err, model: model.name }, 'The checks could not run');
    timed({ outcome: 'failed' });
    await commit((turn, state) => recordFailure(turn, model, state, safeMessage(config, err)));
  }
}
