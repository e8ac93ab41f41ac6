// The first release filed references and fingerprints under one hash of the whole configuration. Only that
// configuration can say which columns they hold, so they are refiled by column when it is first seen.
import type { Feature, Model } from '../config/model.js';
import {
  digestOf,
  featureKeys,
  featureSettings,
  isByColumn,
  keyedTotals,
  rowSettings,
  segmentKey,
  shapeOf,
} from '../history/shape.js';
import type { Layout } from '../profile/layout.js';
import { coversAll } from '../profile/shelving.js';
import { refileFingerprints } from '../store/fingerprints.js';
import { markCovers } from '../store/profiles.js';
import { layoutOf, lockReferences, type Reference, referencesOf, updateReference } from '../store/references.js';
import type { Sql, Store } from '../store/store.js';
import { columnRoles } from '../warehouse/rows.js';

const releasedShape = (model: Model): string =>
  digestOf([...rowSettings(model), model.features.map(featureSettings).sort(), model.segments]);

/** The model as it was when it had this layout, if features and segments have only been added or removed since. */
function modelThen(model: Model, { columns, outputs, segments }: Layout): Model {
  const features = columns.slice(outputs).map(
    ({ name, bins: { type } }): Feature => ({
      sensitive: false,
      ...model.features.find((one) => one.name === name),
      name,
      type,
    }),
  );
  return { ...model, features, segments: segments.map(({ column }) => column) };
}

async function adopt(sql: Sql, model: Model, reference: Reference): Promise<void> {
  const layout = await layoutOf(sql, reference.id);
  const then = modelThen(model, layout);
  if (releasedShape(then) !== reference.shape) return;
  await updateReference(sql, reference.id, shapeOf(model), {
    ...layout,
    columns: layout.columns.map((column) => ({ ...column, key: featureKeys(then).get(column.name) })),
    segments: layout.segments.map((segment) => ({ ...segment, key: segmentKey(then, segment.column) })),
  });
  await markCovers(sql, reference.id, coversAll(layout));
  await refileFingerprints(sql, { model: model.name, shape: reference.shape }, shapeOf(model), (totals) =>
    keyedTotals(then, [...columnRoles(then).keys()], totals),
  );
}

/** A model's stored references, oldest first. */
export async function storedReferences(store: Store, model: Model): Promise<Reference[]> {
  const stored = await referencesOf(store, model.name);
  if (stored.every(({ shape }) => isByColumn(shape))) return stored;
  const [has, exact] = [
    (wanted: string): boolean => stored.some(({ shape }) => shape === wanted),
    releasedShape(model),
  ];
  if (has(shapeOf(model)) && !has(exact)) return stored;
  return store.transaction(async (sql) => {
    await lockReferences(sql, model.name);
    const released = (await referencesOf(sql, model.name)).filter(({ shape }) => !isByColumn(shape));
    // A day keeps the first fingerprint that it is given, which must be the one that the bot was using.
    released.sort((a, b) => Number(b.shape === exact) - Number(a.shape === exact) || b.id - a.id);
    for (const reference of released) await adopt(sql, model, reference);
    return referencesOf(sql, model.name);
  });
}
