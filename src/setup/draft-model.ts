import type { Environment } from '../config/environment.js';
import { UserError } from '../config/errors.js';
import { parseConfig } from '../config/load.js';
import type { Model, Source } from '../config/model.js';
import { type Day, eachDay, earlier, lastCompleteDay, later, trailing } from '../days/days.js';
import { DayReader } from '../history/read-days.js';
import { buildReferences } from '../references/build-reference.js';
import { daysCovered } from '../warehouse/probes.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { type ColumnFacts, columnFacts } from './column-facts.js';
import { type Draft, type DraftSource, draftText } from './draft-text.js';
import { guessPositive, tryJoin } from './find-labels.js';
import { guessCadence, guessReference, guessVersionReference } from './guess-history.js';
import { guessRoles, type Named } from './guess-roles.js';

/** A source to read now, and how the configuration will name it. */
export interface Located {
  source: Source;
  written: DraftSource;
}

export interface Drafting extends Named {
  /** Where the configuration will be saved. */
  file: string;
  env: Environment;
  now: Date;
}

export interface ModelRequest {
  name: string;
  predictions: DraftSource;
  columns: ColumnFacts[];
  labels?: Located;
  /** The labels may be another model's, and are dropped unless they fit this one. */
  labelsInDoubt: boolean;
}

const RECENT_DAYS = 120;

const loaded = (draft: Draft, { file, env }: Drafting): Model =>
  parseConfig(draftText(draft, file), file, { env, webhooks: false }).models[0] as Model;

/** The days up to `to` that have rows, oldest first, with the model versions that scored on each. */
async function recentBatches(reader: DayReader, to: Day): Promise<{ day: Day; versions: string[] }[]> {
  const days = eachDay(trailing(to, RECENT_DAYS));
  const census = await reader.census(days, 10_000);
  return days
    .map((day) => ({ day, versions: (census.get(day) ?? []).map(([version]) => version) }))
    .filter(({ versions }) => versions.length > 0);
}

async function draftRoles(warehouses: Warehouses, request: ModelRequest, drafting: Drafting): Promise<Draft> {
  const { name, predictions, columns, labels, labelsInDoubt } = request;
  const today = trailing(drafting.now.toISOString().slice(0, 10), 1);
  const drafted = (labelColumns?: ColumnFacts[]): Draft => ({
    name,
    predictions,
    labels: labelColumns && labels?.written,
    roles: guessRoles(columns, labelColumns, drafting),
    delayDays: 30,
    cadence: 'daily',
    covered: today,
    reference: today,
    references: {},
    notes: [],
  });
  if (!labels) return drafted();
  let problem = 'None of them matches a prediction.';
  try {
    const draft = drafted(await columnFacts(warehouses, labels.source));
    const { matches, delayDays = draft.delayDays } = await tryJoin(warehouses, loaded(draft, drafting));
    if (matches) return { ...draft, delayDays };
    if (!labelsInDoubt) return { ...draft, notes: ['No label matches a prediction. Check "join".'] };
  } catch (error) {
    if (!labelsInDoubt || !(error instanceof UserError)) throw error;
    problem = error.message;
  }
  const draft = drafted();
  const place = 'table' in labels.written ? labels.written.table : labels.written.file;
  return draft.roles.labels ? draft : { ...draft, notes: [`The labels in ${place} are not used. ${problem}`] };
}

/** Guesses one model's roles, cadence and references, and ranks its features. */
export async function draftModel(warehouses: Warehouses, request: ModelRequest, drafting: Drafting): Promise<Draft> {
  const { now } = drafting;
  const draft = await draftRoles(warehouses, request, drafting);
  const positive = await guessPositive(warehouses, loaded(draft, drafting));
  if (positive !== undefined) {
    draft.roles.labels = { ...draft.roles.labels, positive };
    draft.notes.push(`"${positive}" is taken to mean yes, since its rows score higher.`);
  }
  const reader = new DayReader(warehouses, loaded(draft, drafting), undefined);
  const covered = await daysCovered(await reader.source(), now);
  if (!covered)
    throw new UserError(`Column "${draft.roles.time}" is empty. Name the time of a prediction with --time.`);
  const to = later(covered.from, earlier(covered.to, lastCompleteDay(now, loaded(draft, drafting))));
  draft.covered = { from: covered.from, to };
  draft.reference = guessReference(draft.covered);
  const recent = await recentBatches(reader, to);
  draft.cadence = guessCadence(recent.map(({ day }) => day));

  try {
    const model = loaded(draft, drafting);
    const built = await buildReferences(warehouses, model, model.reference, { now, matureThrough: undefined });
    draft.ranking = built[0]?.layout.ranking;
    const newer = (recent.at(-1)?.versions ?? []).filter((version) => !built.some((one) => one.version === version));
    for (const version of newer) {
      const span = guessVersionReference(
        recent.filter(({ versions }) => versions.includes(version)).map(({ day }) => day),
      );
      if (span && version) draft.references[version] = span;
      else draft.notes.push(`Version "${version}" has no reference yet, so it inherits that of the version before it.`);
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    draft.notes.push(`The features are not ranked. ${error.message}`);
  }
  return draft;
}
