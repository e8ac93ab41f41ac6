import type { Model } from '../config/model.js';
import { addDays, type Day, type Span } from '../days/days.js';
import type { Track } from '../measures/timeline.js';
import { firstDays } from '../store/fingerprints.js';
import { reachesBackTo } from '../warehouse/probes.js';
import { DayReader } from './read-days.js';
import { shapeOf } from './shape.js';
import type { Shelves } from './shelves.js';
import type { Sources } from './sources.js';

/**
 * The day from which batches are due: that of the model's first row, or the start of the span if there were rows
 * before it. A span that is `expected` to have rows, as the gate's is, and a model with none at all, are not excused.
 */
export async function firstDayOf(
  { store, warehouses }: Sources,
  model: Model,
  { references }: Shelves,
  tracks: Track[],
  span: Span,
  expected: boolean,
): Promise<Day> {
  const [first = span.from] = [
    ...tracks.flatMap(({ days }) => [...days.keys()]),
    ...references.flatMap(({ spec, firstDay }) => (spec.source ? [] : firstDay)),
  ].sort();
  if (first <= span.from) return first;
  if (expected) return span.from;
  const stored = await firstDays(store, { model: model.name, shape: shapeOf(model) });
  const hadRows =
    [...stored.values()].some((day) => day < span.from) ||
    (await reachesBackTo(await new DayReader(warehouses, model, undefined).source(), addDays(span.from, -1)));
  return hadRows ? span.from : first;
}
