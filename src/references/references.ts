import type { Model, ReferenceSpec } from '../config/model.js';
import { spanOfDays } from '../days/days.js';
import { shapeOf, storedSpec } from '../history/shape.js';
import type { Sources } from '../history/sources.js';
import { total } from '../stats/arrays.js';
import { countFrozenDays, saveProfiles } from '../store/profiles.js';
import {
  addChoice,
  addReference,
  lockReferences,
  type Reference,
  type ReferenceChoice,
  referenceChoices,
  referencesOf,
} from '../store/references.js';
import type { Sql, Store } from '../store/store.js';
import { storedReferences } from './adopt-released.js';
import { type BuildOptions, type BuiltReference, buildReferences } from './build-reference.js';
import { configuredKey, configuredSpec, isBuiltFrom } from './configured.js';
import { frozenShelf, frozenStamp } from './frozen-days.js';

export type InForceOptions = Omit<BuildOptions, 'version'> & { adopt: boolean };

export async function freeze(
  sql: Sql,
  model: Model,
  spec: ReferenceSpec,
  { version, span, layout, days }: BuiltReference,
  now: Date,
): Promise<Reference> {
  const rows = total([...days.values()].map((profile) => profile.rows));
  const { from: firstDay, to: lastDay } = spanOfDays([...days.keys()].sort());
  const reference = await addReference(
    sql,
    model.name,
    { version, shape: shapeOf(model), spec: storedSpec(spec), ...span, firstDay, lastDay, rows },
    layout,
    now,
  );
  await saveProfiles(
    sql,
    frozenShelf(reference),
    [...days].map(([day, profile]) => ({ day, profile, stamp: frozenStamp(profile) })),
  );
  return reference;
}

/** How many days of a spec's period have been part of a reference before, under any configuration. */
async function daysHeld(
  sql: Sql,
  spec: ReferenceSpec,
  stored: Reference[],
  version: string | undefined,
): Promise<number> {
  const { span, source } = storedSpec(spec);
  const earlier = stored.filter((one) => one.spec.source === source && (version ?? one.version) === one.version);
  return span
    ? countFrozenDays(
        sql,
        earlier.map(({ id }) => id),
        span,
      )
    : 0;
}

/** The stored references for a spec in the model's present shape. They are built if there are none. */
async function referencesFor(
  sources: Sources,
  model: Model,
  spec: ReferenceSpec,
  stored: Reference[],
  options: BuildOptions,
): Promise<Reference[]> {
  const shape = shapeOf(model);
  const matching = (all: Reference[]): Reference[] =>
    all.filter(
      (one) => one.shape === shape && isBuiltFrom(one, spec) && (options.version ?? one.version) === one.version,
    );
  if (matching(stored).length > 0) return matching(stored);
  const daysBefore = await daysHeld(sources.store, spec, stored, options.version);
  const built = await buildReferences(sources.warehouses, model, spec, { ...options, daysBefore });
  return sources.store.transaction(async (sql) => {
    await lockReferences(sql, model.name);
    const frozen = matching(await referencesOf(sql, model.name));
    if (frozen.length === 0) for (const one of built) frozen.push(await freeze(sql, model, spec, one, options.now));
    return frozen;
  });
}

async function recordChoices(store: Store, model: Model, references: Reference[], now: Date): Promise<void> {
  await store.transaction(async (sql) => {
    await lockReferences(sql, model.name);
    const choices = await referenceChoices(sql, model.name);
    for (const { id, version } of references) {
      const [latest, configured] = [
        choices.findLast((choice) => choice.version === version),
        configuredKey(model, version),
      ];
      if (latest?.referenceId === id && latest.configured === configured) continue;
      const changed =
        latest?.configured === configured
          ? 'The columns or sources in the configuration changed.'
          : 'The reference in the configuration changed.';
      const reason = latest ? changed : 'The first reference, as configured.';
      await addChoice(sql, { referenceId: id, configured, actor: 'configuration', reason, chosenAt: now });
    }
  });
}

/**
 * The reference of each model version, the most recently built last, and all that are `stored` of the same rows.
 * Only the bot's own runs `adopt` a changed
 * configuration, so that trying one out in a backtest leaves no mark on the record.
 */
export async function referencesInForce(
  sources: Sources,
  model: Model,
  options: InForceOptions,
): Promise<{ references: Reference[]; stored: Reference[] }> {
  const [stored, choices] = [
    await storedReferences(sources.store, model),
    await referenceChoices(sources.store, model.name),
  ];
  const inForce = new Map<string, Reference>();
  const latestChoice = (version: string): ReferenceChoice | undefined =>
    choices.findLast((choice) => choice.version === version);
  for (const version of new Set([
    ...choices.map((choice) => choice.version),
    ...Object.keys(model.versionReferences),
  ])) {
    const choice = latestChoice(version);
    const fitsModel =
      (version === '') === (model.predictions.version === undefined) ||
      stored.some((one) => one.version === version && one.shape === shapeOf(model));
    const chosen =
      choice?.configured === configuredKey(model, version) && fitsModel
        ? stored.find(({ id }) => id === choice.referenceId)
        : undefined;
    if (chosen?.shape === shapeOf(model)) inForce.set(version, chosen);
    else if (chosen || Object.hasOwn(model.versionReferences, version)) {
      const spec = chosen && !chosen.spec.source ? { span: chosen.spec.span } : configuredSpec(model, version);
      inForce.set(
        version,
        (await referencesFor(sources, model, spec, stored, { ...options, version })).at(-1) as Reference,
      );
    }
  }
  if (model.predictions.version !== undefined || inForce.size === 0) {
    for (const reference of (await referencesFor(sources, model, model.reference, stored, options)).reverse()) {
      if (!inForce.has(reference.version)) inForce.set(reference.version, reference);
    }
  }
  const references = [...inForce.values()].sort((a, b) => a.id - b.id);
  const unrecorded = references.filter(({ id, version }) => {
    const choice = latestChoice(version);
    return (
      !choice || (options.adopt && (choice.referenceId !== id || choice.configured !== configuredKey(model, version)))
    );
  });
  if (unrecorded.length > 0) await recordChoices(sources.store, model, unrecorded, options.now);
  const alike = stored.filter(({ shape }) => shape === shapeOf(model));
  return { references, stored: [...alike, ...references.filter((reference) => !alike.includes(reference))] };
}
