import { UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import type { Day } from '../days/days.js';
import { inspect } from '../warehouse/inspect.js';
import { daysCovered } from '../warehouse/probes.js';
import type { Warehouses } from '../warehouse/warehouses.js';

export async function lastDayWithRows(warehouses: Warehouses, model: Model, now: Date): Promise<Day> {
  const covered = await daysCovered(await inspect(warehouses, model, { labels: false }), now);
  if (!covered) throw new UserError(`${model.name} has no predictions. Check "predictions" in the configuration.`);
  return covered.to;
}
