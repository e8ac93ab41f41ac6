import { type Context, modelNames, type Turn, takeTurn } from '../bot/context.js';
import type { Model } from '../config/model.js';
import { addDays, type Day, earlier, lastCompleteDay, wallClock } from '../days/days.js';
import { note } from '../messages/blocks.js';
import { appendAudit } from '../store/audit-log.js';
import {
  firstJudgedAfter,
  forgetDigestsAfter,
  forgetEmptyDaysAfter,
  lastWorkedAt,
  rewindOutbox,
} from '../store/future-times.js';
import { type Progress, readState, saveState } from '../store/model-states.js';
import { latestReview, reviewsWithCallDue, saveReview } from '../store/reviews.js';
import type { Sql } from '../store/store.js';
import { recordReview, replyToReview } from '../threads/track-review.js';

// Two instances' clocks may differ by this much, and at worst one waits as long.
const CLOCK_SKEW_MS = 600_000;
const END_OF_TIME = new Date('9999-12-31');

export const isInFuture = (time: Date, now: Date): boolean => time.getTime() - now.getTime() > CLOCK_SKEW_MS;

/** What people were told stays, so that the next look tells them what was not so. */
function upTo(progress: Progress, through: Day): Progress {
  const { stamps, blockedDays } = progress;
  return {
    ...progress,
    through,
    stamps: Object.fromEntries(Object.entries(stamps).filter(([day]) => day <= through)),
    blockedDays: blockedDays.filter((day) => day <= through),
  };
}

async function reopenReview(turn: Turn, model: Model): Promise<void> {
  const expired = await latestReview(turn.sql, model.name);
  if (expired?.status !== 'expired' || new Date(expired.expiresAt) <= turn.now) return;
  const review = { ...expired, status: 'open' as const };
  await recordReview(turn, model, review, { kind: 'review.reopened', detail: {} });
  await replyToReview(turn, review, 'expired', note(turn.say, 'review.reopened'));
}

/** False if the model needs nothing undone, or if the clock is before all its history and so is wrong now. */
async function rewindModel(turn: Turn, model: Model): Promise<boolean> {
  const { sql, now } = turn;
  const state = await readState(sql, model.name);
  if (!state || !isInFuture(new Date(state.checkedAt), now)) return false;
  const complete = lastCompleteDay(now, model);
  let { progress } = state;
  if (progress && progress.through > complete) {
    if (complete < progress.floor) return false;
    const first = earlier(complete, (await firstJudgedAfter(sql, model.name, now)) ?? complete);
    progress = upTo(progress, addDays(first, -1));
    await forgetEmptyDaysAfter(sql, model.name, progress.through);
  }
  const checkedAt = now.toISOString();
  const retryAt = state.retryAt && checkedAt;
  await saveState(sql, model.name, { ...state, progress, checkedAt, retryAt, runs: state.runs + 1 });
  await appendAudit(sql, now, [{ kind: 'run.rewound', model: model.name, detail: { clockWas: state.checkedAt } }]);
  await reopenReview(turn, model);
  return true;
}

async function rewindCalls(sql: Sql, models: string[], now: Date): Promise<void> {
  for (const { call, ...review } of await reviewsWithCallDue(sql, models, END_OF_TIME)) {
    if (call && isInFuture(new Date(call.dueAt), now))
      await saveReview(sql, { ...review, call: { ...call, dueAt: now.toISOString() } });
  }
}

/**
 * Work that was done while the clock was ahead would hold up all that follows until that time really came. This takes
 * it back, and returns the models that now need a look.
 */
export async function undoClockJump(context: Context): Promise<string[]> {
  const { config, sources, clock, log } = context;
  const workedAt = await lastWorkedAt(sources.store, modelNames(config));
  if (!workedAt || !isInFuture(workedAt, clock())) return [];
  log.error({ workedAt }, 'The store holds work from the future. Check the clock of every instance');
  return takeTurn(context, async (turn) => {
    const { sql, now } = turn;
    const rewound: string[] = [];
    for (const model of config.models) if (await rewindModel(turn, model)) rewound.push(model.name);
    if (rewound.length > 0) await forgetDigestsAfter(sql, wallClock(now, config.timezone));
    await rewindCalls(sql, modelNames(config), now);
    await rewindOutbox(sql, now);
    return rewound;
  });
}
