import { suggest, UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Model } from '../config/model.js';
import { type Span, spanLength } from '../days/days.js';
import { matureThrough } from '../history/shape.js';
import type { RunOptions, Sources } from '../history/sources.js';
import {
  addChoice,
  lockReferences,
  type Reference,
  type ReferenceChoice,
  referenceChoices,
  referencesOf,
} from '../store/references.js';
import type { Sql, Store } from '../store/store.js';
import { type BuiltReference, buildReferences } from './build-reference.js';
import { configuredKey } from './configured.js';
import { freeze } from './references.js';

interface Chooser {
  version?: string;
  actor: string;
  reason: string;
}

function versionChosen(model: Model, version: string | undefined): string {
  if (model.predictions.version && version === undefined)
    throw new UserError(`${model.name} has versions. Say which one with --model-version.`);
  if (!model.predictions.version && version)
    throw new UserError(`${model.name} has no version column. Leave out --model-version.`);
  return version ?? '';
}

async function choose(
  sql: Sql,
  model: Model,
  { id, version }: Reference,
  { actor, reason, now }: Chooser & { now: Date },
): Promise<ReferenceChoice> {
  await addChoice(sql, { referenceId: id, configured: configuredKey(model, version), actor, reason, chosenAt: now });
  return (await referenceChoices(sql, model.name)).at(-1) as ReferenceChoice;
}

/** Freezes a period of the predictions as a new reference, and puts it in force. `alongside` commits with it. */
export async function setReference(
  sources: Sources,
  model: Model,
  options: Chooser & RunOptions & { span: Span; alongside?: (sql: Sql) => Promise<void> },
): Promise<ReferenceChoice> {
  const { span, now } = options;
  if (span.from > span.to || spanLength(span) > LIMITS.spanDays) {
    throw new UserError(
      `A reference runs forwards, for at most ${LIMITS.spanDays} days: ${span.from} to ${span.to} does not.`,
    );
  }
  const version = versionChosen(model, options.version);
  const [built] = await buildReferences(
    sources.warehouses,
    model,
    { span },
    { ...options, version, matureThrough: matureThrough(model, options) },
  );
  return sources.store.transaction(async (sql) => {
    await lockReferences(sql, model.name);
    await options.alongside?.(sql);
    return choose(sql, model, await freeze(sql, model, { span }, built as BuiltReference, now), options);
  });
}

/** Puts an earlier reference back in force. */
export async function restoreReference(
  store: Store,
  model: Model,
  options: Chooser & { number: number; now: Date },
): Promise<ReferenceChoice> {
  const version = versionChosen(model, options.version);
  return store.transaction(async (sql) => {
    await lockReferences(sql, model.name);
    const stored = (await referencesOf(sql, model.name)).filter((reference) => reference.version === version);
    const reference = stored.find(({ number }) => number === options.number);
    if (reference) return choose(sql, model, reference, options);
    throw new UserError(
      `${model.name} has no reference ${options.number}. ${suggest(
        '',
        stored.map(({ number }) => `number ${number}`),
      )}`,
    );
  });
}
