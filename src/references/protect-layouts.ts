import { isDeepStrictEqual } from 'node:util';
import type { Model } from '../config/model.js';
import { looksPersonal } from '../config/personal.js';
import type { Layout, Level } from '../profile/layout.js';
import { layoutOf, lockReferences, referencesOf, updateReference } from '../store/references.js';
import type { Store } from '../store/store.js';
import { isKeyed, keyedLevel, keyedSalt } from '../warehouse/level-keys.js';

/** Without the names that would not be fetched today, and under the secret if there now is one. No bin moves. */
function protect(layout: Layout, { features, hashKey }: Model): Layout {
  const newKey = isKeyed(layout.salt) ? undefined : hashKey;
  const columns = layout.columns.map((column) => {
    if (column.bins.type === 'numeric') return column;
    const feature = features.find(({ name }) => name === column.name);
    const isHidden = (name: string): boolean =>
      feature?.marked !== false && (feature?.sensitive || looksPersonal(name));
    const levels = column.bins.levels.map(
      ({ key, name }): Level => ({
        key: newKey ? keyedLevel(key, newKey) : key,
        ...(name === undefined || isHidden(name) ? {} : { name }),
      }),
    );
    return { ...column, bins: { ...column.bins, levels } };
  });
  return { ...layout, columns, salt: newKey ? keyedSalt(layout.salt, newKey) : layout.salt };
}

/** A reference's layout. If it holds more than it should, all the model's are rewritten, so that their keys still agree. */
export async function protectedLayout(store: Store, model: Model, referenceId: number): Promise<Layout> {
  const stored = await layoutOf(store, referenceId);
  if (isDeepStrictEqual(protect(stored, model), stored)) return stored;
  return store.transaction(async (sql) => {
    await lockReferences(sql, model.name);
    for (const { id, shape } of await referencesOf(sql, model.name))
      await updateReference(sql, id, shape, protect(await layoutOf(sql, id), model));
    return layoutOf(sql, referenceId);
  });
}
