import { schedule } from 'node-cron';
import type { Bot } from './bot.js';

// Often enough for retries and for taking over from a dead instance. What is due is in the store, and asking is cheap.
const EVERY_FEW_SECONDS = '*/5 * * * * *';

/** Wakes the bot now and from then on. Returns the function that stops it. */
export function keepAwake(bot: Bot): () => void {
  // In the host's own zone, node-cron would sleep through the hour that daylight saving repeats.
  const timer = schedule(EVERY_FEW_SECONDS, () => void bot.wake(), { timezone: 'UTC', suppressMissedWarning: true });
  void bot.wake();
  return () => void timer.destroy();
}
