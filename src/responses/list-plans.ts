import type { Context } from '../bot/context.js';
import { type Config, type Model, modelNamed } from '../config/model.js';
import { addDays, type Day, eachDay, lastCompleteDay, later } from '../days/days.js';
import { publicHoliday } from '../days/public-holidays.js';
import { type Coming, type PlanScope, plansAnswer } from '../messages/plans.js';
import { groupsByKey } from '../plumbing/groups.js';
import { readStates } from '../store/model-states.js';
import type { Content } from '../store/outbox.js';
import { type Plan, readPlans } from '../store/plans.js';
import type { Sql } from '../store/store.js';

const DAYS_AHEAD = 90;

type Entry = Omit<Coming, 'models'> & { model: string };

export const namesOf = (models: Model[]): string[] => models.map(({ name }) => name);

/** The model that was named, or the channel's. A channel that has none, such as a direct message, stands for all. */
export function modelsIn(config: Config, { channel, model }: PlanScope): Model[] {
  if (model !== undefined) return [modelNamed(config, model)];
  const here = config.models.filter((one) => one.channel === channel);
  return here.length > 0 ? here : config.models;
}

/** Each model's first day that can still be planned. A complete day has been judged, or is being judged now. */
export async function firstOpenDays(sql: Sql, models: Model[], now: Date): Promise<(model: string) => Day> {
  const states = await readStates(sql, namesOf(models));
  const days = new Map(
    models.map((model) => {
      const complete = lastCompleteDay(now, model);
      return [model.name, addDays(later(complete, states.get(model.name)?.progress?.through ?? complete), 1)];
    }),
  );
  return (model) => days.get(model) as Day;
}

/** Those that have days still to be judged. */
export async function comingPlans(sql: Sql, models: Model[], now: Date): Promise<Plan[]> {
  const firstOpen = await firstOpenDays(sql, models, now);
  return (await readPlans(sql, namesOf(models))).filter(({ model, to }) => to >= firstOpen(model));
}

/** What several models have in common is told once. Earliest first. */
export function together(entries: Entry[]): Coming[] {
  const groups = groupsByKey(entries, ({ id, kind, name, from, to }) => id ?? JSON.stringify([kind, name, from, to]));
  return [...groups.values()]
    .map((group) => ({ ...group[0], models: [...new Set(group.map(({ model }) => model))] }))
    .sort((a, b) => a.from.localeCompare(b.from));
}

function configuredFor(model: Model, now: Date): Entry[] {
  const first = addDays(lastCompleteDay(now, model), 1);
  const ahead = { from: first, to: addDays(first, DAYS_AHEAD) };
  const { regions, occasions } = model.calendar;
  const publicOnes = regions.flatMap((region) =>
    eachDay(ahead).flatMap((day) => {
      const holiday = publicHoliday(region, day);
      return holiday ? { ...holiday, from: day, to: day } : [];
    }),
  );
  return [...publicOnes, ...occasions.filter(({ from, to }) => to >= ahead.from && from <= ahead.to)].map(
    (occasion) => ({ ...occasion, model: model.name }),
  );
}

export async function listPlans(
  { config, sources, clock, say }: Context,
  scope: PlanScope,
  { nothingOpen = false } = {},
): Promise<Content> {
  const [models, now] = [modelsIn(config, scope), clock()];
  return plansAnswer(say, scope, {
    models: namesOf(models),
    planned: together(await comingPlans(sources.store, models, now)),
    configured: together(models.flatMap((model) => configuredFor(model, now))),
    days: DAYS_AHEAD,
    nothingOpen,
  });
}
