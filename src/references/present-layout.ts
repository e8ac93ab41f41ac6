import { UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import { eachDay } from '../days/days.js';
import { DayReader } from '../history/read-days.js';
import { featureKeys, segmentKey, shapeOf } from '../history/shape.js';
import type { Sources } from '../history/sources.js';
import { keyOf, type Layout } from '../profile/layout.js';
import { Shelving } from '../profile/shelving.js';
import { firstDays } from '../store/fingerprints.js';
import { loadProfiles } from '../store/profiles.js';
import { layoutOf, lockReferences, type Reference, updateReference } from '../store/references.js';
import { reachesBackTo } from '../warehouse/probes.js';
import { columnRoles } from '../warehouse/rows.js';
import { drawLayout, MOST_SAMPLED_FEATURES } from './draw-layout.js';
import { frozenShelf, isIntact, referenceCensus, referenceReader } from './frozen-days.js';
import { protectedLayout } from './protect-layouts.js';

/** The part of a stored layout that the model uses now, and the names of what the model has that it lacks. */
function selectFrom(stored: Layout, model: Model): { present: Layout; added: string[] } {
  const added: string[] = [];
  const orAdded = <T>(name: string, found: T | undefined): T[] => {
    if (found === undefined) added.push(name);
    return found === undefined ? [] : [found];
  };
  const byKey = new Map(stored.columns.map((column) => [keyOf(column), column]));
  const columns = columnRoles(model).flatMap(({ name }) =>
    orAdded(name, byKey.get(featureKeys(model).get(name) ?? name)),
  );
  const segments = model.segments.flatMap((name) =>
    orAdded(
      name,
      stored.segments.find(({ key }) => key === segmentKey(model, name)),
    ),
  );
  const sampled = stored.sampled
    .map((index) => columns.indexOf(stored.columns[index] as Layout['columns'][number]))
    .filter((index) => index >= 0);
  const ranking = stored.ranking.filter((name) => featureKeys(model).has(name));
  return { present: { ...stored, columns, segments, sampled, ranking }, added };
}

/** Nothing in `stored` moves or changes its order, so a configuration that is only tried out disturbs no other. */
function withAdditions(
  stored: Layout,
  drawn: Layout,
  model: Model,
  { intact, resamples }: { intact: boolean; resamples: boolean },
): Layout {
  const known = new Set(stored.columns.map(keyOf));
  const columns = [...stored.columns, ...drawn.columns.filter((column) => !known.has(keyOf(column)))];
  const ranking = [...stored.ranking];
  drawn.ranking.forEach((name, place) => {
    // A feature that cannot be judged must not push another out of the top ones.
    if (!ranking.includes(name)) ranking.splice(intact ? place : ranking.length, 0, name);
  });
  const room = stored.outputs + MOST_SAMPLED_FEATURES - selectFrom(stored, model).present.sampled.length;
  const leading = drawn.sampled.map((index) => columns.indexOf(drawn.columns[index] as Layout['columns'][number]));
  const joining = leading.filter((index) => resamples && index >= stored.columns.length).slice(0, Math.max(0, room));
  const segments = drawn.segments.filter(({ key }) => !stored.segments.some((had) => had.key === key));
  return {
    ...stored,
    columns,
    ranking,
    sampled: [...stored.sampled, ...joining],
    segments: [...stored.segments, ...segments],
  };
}

async function hasPurgedLiveDays({ store, warehouses }: Sources, model: Model): Promise<boolean> {
  const [first] = [...(await firstDays(store, { model: model.name, shape: shapeOf(model) })).values()].sort();
  return (
    first !== undefined && !(await reachesBackTo(await new DayReader(warehouses, model, undefined).source(), first))
  );
}

/** Draws bins for the `added` features and segments from what is left of the reference's rows. */
async function extend(
  sources: Sources,
  model: Model,
  reference: Reference,
  had: Layout,
  added: string[],
): Promise<Layout> {
  const reader = referenceReader(sources, model, reference, undefined);
  const source = await reader.source();
  const absent = added.flatMap((name) => source.lost.get(name) ?? []);
  if (absent.length > 0) throw new UserError([...new Set(absent)].join('\n'));
  const census = await referenceCensus(reader, reference, eachDay(reference));
  const headcounts = eachDay(reference).map((day) => census.get(day)?.[0]?.[1]);
  const dropRetries = headcounts.some((headcount) => headcount?.hasRetries);
  const selection = { span: reference, version: reference.version, columns: reader.columns(true), dropRetries };
  const drawn = await drawLayout(
    source,
    selection,
    headcounts.map((headcount) => headcount?.rows ?? 0),
    had,
  );

  const frozen = await loadProfiles(sources.store, frozenShelf(reference), reference, false);
  const intact = [...frozen].every(([day, profile]) => isIntact(profile, census.get(day)));
  // A sample is drawn for all its columns at once, so one more would cost every purged day its sample.
  const resamples = intact && !(await hasPurgedLiveDays(sources, model));
  return sources.store.transaction(async (sql) => {
    await lockReferences(sql, model.name);
    const layout = withAdditions(await layoutOf(sql, reference.id), drawn, model, { intact, resamples });
    await updateReference(sql, reference.id, reference.shape, layout);
    return layout;
  });
}

/** A reference's layout for the model as it is configured now. Only a feature or segment that it never had reads the warehouse. */
export async function shelvingOf(sources: Sources, model: Model, reference: Reference): Promise<Shelving> {
  const stored = await protectedLayout(sources.store, model, reference.id);
  const { present, added } = selectFrom(stored, model);
  if (added.length === 0) return new Shelving(stored, present);
  const extended = await extend(sources, model, reference, stored, added);
  return new Shelving(extended, selectFrom(extended, model).present);
}
