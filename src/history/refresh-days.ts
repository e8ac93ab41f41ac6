import type { Model } from '../config/model.js';
import type { Day } from '../days/days.js';
import type { DayStamp } from '../store/profiles.js';
import { type Recheck, syncDays } from './live-days.js';
import { matureThrough } from './shape.js';
import { Shelves } from './shelves.js';
import type { RunOptions, Sources } from './sources.js';

export type { DayStamp };

/** The scheduler's look at some days: scans those that are new or changed, and returns each one's stamp. */
export async function refreshDays(
  sources: Sources,
  model: Model,
  days: Day[],
  options: RunOptions & { recheck: Recheck },
): Promise<Map<Day, DayStamp>> {
  const reading = { ...options, matureThrough: matureThrough(model, options) };
  const shelves = await Shelves.open(sources, model, { ...reading, adopt: true });
  const { summaries } = await syncDays(sources, model, shelves, days, {
    ...reading,
    recheck: () => options.recheck,
  });
  return new Map([...summaries].flatMap(([day, { stamp }]) => (days.includes(day) ? [[day, stamp]] : [])));
}
