import { type Context, type Turn, takeTurn } from '../bot/context.js';
import { channelsOf, type Model } from '../config/model.js';
import { dayAt, wallClock } from '../days/days.js';
import { digestMessage, digestReplies } from '../messages/digest.js';
import type { ModelSummary } from '../messages/overview.js';
import { appendAudit, auditHead } from '../store/audit-log.js';
import { lastDigest, saveDigest } from '../store/digests.js';
import { readStates } from '../store/model-states.js';
import { type Content, show, takeUnsent } from '../store/outbox.js';
import { lastSlot } from './slots.js';
import { summarise } from './summaries.js';

export async function draftDigest(
  { sql, now, say, config }: Turn,
  channel: string,
  models: Model[],
): Promise<{ content: Content; summaries: ModelSummary[] }> {
  const before = new Map((await lastDigest(sql, channel))?.states);
  const summaries = (await summarise(sql, models, now)).map((summary) => ({
    ...summary,
    was: before.get(summary.model),
  }));
  return { content: digestMessage(say, summaries, dayAt(now, config.timezone), await auditHead(sql)), summaries };
}

/** A digest waits for its models' last scheduled look and its quick retries, which another instance may be making. */
async function areLookedAt({ sql, config }: Turn, models: Model[], slot: string): Promise<boolean> {
  const look = lastSlot(config.schedule, new Date(`${slot.replace(' ', 'T')}Z`), 'UTC');
  const states = await readStates(
    sql,
    models.map(({ name }) => name),
  );
  return models.every(({ name }) => {
    const state = states.get(name);
    return (
      state !== undefined &&
      wallClock(new Date(state.checkedAt), config.timezone) >= look &&
      state.failure?.lasting !== false
    );
  });
}

async function queueDigest(turn: Turn, channel: string, slot: string): Promise<void> {
  const { sql, now, say, config } = turn;
  const models = config.models.filter((model) => model.channel === channel);
  if (((await lastDigest(sql, channel))?.slot ?? '') >= slot || !(await areLookedAt(turn, models, slot))) return;
  await appendAudit(sql, now, [{ kind: 'digest.queued', model: null, detail: { channel, slot } }]);
  const { content, summaries } = await draftDigest(turn, channel, models);
  await saveDigest(sql, channel, { slot, states: summaries.map(({ model, health }) => [model, health]) });

  // A digest that an outage held back is out of date.
  const series = `digest/${channel}`;
  // A slot can come twice if the clock was ahead.
  const key = `${series}/${slot}/${(await auditHead(sql)).seq}`;
  await takeUnsent(sql, series);
  await show(sql, now, { key, channel, series, content });
  for (const [index, reply] of digestReplies(say, summaries).entries()) {
    await show(sql, now, { key: `${key}/${index}`, channel, series, parent: key, content: reply });
  }
}

/** Gives each channel its latest digest if it lacks it. Earlier ones that were missed are not made up. */
export async function queueDigests(context: Context): Promise<void> {
  const { config, sources, clock } = context;
  const slot = lastSlot(config.digest, clock(), config.timezone);
  for (const channel of channelsOf(config)) {
    if ((await lastDigest(sources.store, channel))?.slot !== slot)
      await takeTurn(context, (turn) => queueDigest(turn, channel, slot));
  }
}
