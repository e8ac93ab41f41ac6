import pLimit from 'p-limit';
import { type Context, modelNames } from '../bot/context.js';
import type { Model } from '../config/model.js';
import { wallClock } from '../days/days.js';
import { allFinished } from '../plumbing/all-finished.js';
import { type LastCheck, lastChecks } from '../store/model-states.js';
import { undoClockJump } from './clock-jumps.js';
import { runModel } from './run-model.js';
import { lastSlot } from './slots.js';

// One slow warehouse must not hold up the models on another.
const MODELS_AT_ONCE = 4;

/**
 * Looks at every model that is owed a look. `unseen` names those that this process has yet to look at: their
 * configuration may be new, so they are due whatever the schedule says.
 */
export async function runDueModels(context: Context, unseen: Set<string>): Promise<void> {
  const { config, sources, clock, leases, stopping } = context;
  for (const name of await undoClockJump(context)) unseen.add(name);
  const slot = lastSlot(config.schedule, clock(), config.timezone);
  const isDue = ({ name }: Model, checks: Map<string, LastCheck>): boolean => {
    const last = checks.get(name);
    if (!last || unseen.has(name) || wallClock(last.checkedAt, config.timezone) < slot) return true;
    return last.retryAt ? last.retryAt <= clock() : last.newReference || last.newGateRun;
  };
  async function look(model: Model): Promise<void> {
    if (stopping.aborted) return;
    try {
      await leases.holding(`model ${model.name}`, async () => {
        if (!isDue(model, await lastChecks(sources.store, [model.name]))) return;
        await runModel(context, model);
        unseen.delete(model.name);
      });
    } catch (cause) {
      if (!stopping.aborted)
        throw new Error(`The run of ${model.name} was not recorded, and will be repeated`, { cause });
    }
  }
  const checks = await lastChecks(sources.store, modelNames(config));
  const queue = pLimit(MODELS_AT_ONCE);
  await allFinished(config.models.filter((model) => isDue(model, checks)).map((model) => queue(look, model)));
}
