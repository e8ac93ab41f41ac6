import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../config/environment.js';
import { UserError } from '../config/errors.js';
import { parseConfig } from '../config/load.js';
import type { DateOrder, FileSource, Model, Source } from '../config/model.js';
import { isWarehouseAddress, warehouseSettings } from '../config/resolve-sources.js';
import { type Day, eachDay, earlier, lastCompleteDay, later, trailing } from '../days/days.js';
import { DayReader } from '../history/read-days.js';
import { buildReferences } from '../references/build-reference.js';
import { daysCovered } from '../warehouse/probes.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { columnFacts } from './column-facts.js';
import { type Draft, type DraftSource, draftText } from './draft-text.js';
import { guessCadence, guessReference, guessVersionReference } from './guess-history.js';
import { guessRoles, type Named } from './guess-roles.js';

export interface DraftRequest extends Named {
  /** Each is a table or a file. */
  predictions: string;
  labels?: string;
  name?: string;
  decimal?: FileSource['decimal'];
  dateOrder?: DateOrder;
  /** Where the configuration will be saved. */
  file: string;
  env: Environment;
  now: Date;
}

const SCHEMA = fileURLToPath(new URL('../../driftwatch.schema.json', import.meta.url));
const FILE_NAME = /[/\\*]|\.(csv|tsv|txt|parquet|jsonl?|ndjson|gz|zst|xlsx?)$/i;
const RECENT_DAYS = 120;

/** The source to read now, and how the configuration will name it. */
function locate(given: string, { env, file, decimal, dateOrder }: DraftRequest): [Source, DraftSource] {
  if (given.includes('://')) throw new UserError('Name a table or a local file. An address belongs in WAREHOUSE_URL.');
  if (FILE_NAME.test(given)) {
    const written = path.isAbsolute(given) ? given : path.relative(path.dirname(file), given);
    return [
      { kind: 'file', file: path.resolve(given), decimal, dateOrder },
      { file: written, decimal, date_order: dateOrder },
    ];
  }
  const url = env.WAREHOUSE_URL ?? '';
  if (!isWarehouseAddress(url))
    throw new UserError(`To read the table ${given}, set WAREHOUSE_URL to a postgres:// or trino:// address.`);
  return [{ kind: 'table', table: given, warehouse: warehouseSettings('main', url) }, { table: given }];
}

function nameFrom(source: DraftSource): string {
  const base = 'table' in source ? source.table.split('.').at(-1) : path.basename(source.file).split('.')[0];
  const words = (base ?? '')
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => !/^(predictions?|preds?|scores?|logs?|)$/i.test(word));
  return words.join('_').toLowerCase() || 'model';
}

/** The days up to `to` that have rows, oldest first, with the model versions that scored on each. */
async function recentBatches(reader: DayReader, to: Day): Promise<{ day: Day; versions: string[] }[]> {
  const days = eachDay(trailing(to, RECENT_DAYS));
  const census = await reader.census(days, 10_000);
  return days
    .map((day) => ({ day, versions: (census.get(day) ?? []).map(([version]) => version) }))
    .filter(({ versions }) => versions.length > 0);
}

/** Inspects a source through aggregates, and drafts a configuration that loads. `notes` say what could not be guessed. */
export async function draftConfig(
  warehouses: Warehouses,
  request: DraftRequest,
): Promise<{ text: string; draft: Draft; covered: Draft['reference']; notes: string[] }> {
  const { env, file, now } = request;
  const [source, predictions] = locate(request.predictions, request);
  const [labelSource, labels] = request.labels === undefined ? [] : locate(request.labels, request);
  if (labelSource && labelSource.kind !== source.kind)
    throw new UserError(
      'The labels cannot be joined to the predictions. Keep both in the warehouse, or both in files.',
    );
  const columns = await columnFacts(warehouses, source);
  if (columns.every(({ filled }) => filled === 0))
    throw new UserError(`${request.predictions} has no rows to learn from.`);
  const draft: Draft = {
    name: request.name?.replace(/\s+/g, '_') ?? nameFrom(predictions),
    schema: path.relative(path.dirname(file), SCHEMA),
    predictions,
    labels,
    roles: guessRoles(columns, labelSource && (await columnFacts(warehouses, labelSource)), request),
    cadence: 'daily',
    reference: trailing(now.toISOString().slice(0, 10), 1),
    references: {},
  };
  const loaded = (): Model => parseConfig(draftText(draft), file, { env, webhooks: false }).models[0] as Model;

  const reader = new DayReader(warehouses, loaded(), undefined);
  const covered = await daysCovered(await reader.source(), now);
  if (!covered)
    throw new UserError(`Column "${draft.roles.time}" is empty. Name the time of a prediction with --time.`);
  const to = later(covered.from, earlier(covered.to, lastCompleteDay(now, loaded())));
  draft.reference = guessReference({ from: covered.from, to });
  const recent = await recentBatches(reader, to);
  draft.cadence = guessCadence(recent.map(({ day }) => day));

  const notes: string[] = [];
  try {
    const model = loaded();
    const built = await buildReferences(warehouses, model, model.reference, { now, matureThrough: undefined });
    draft.ranking = built[0]?.layout.ranking;
    const newer = (recent.at(-1)?.versions ?? []).filter((version) => !built.some((one) => one.version === version));
    for (const version of newer) {
      const span = guessVersionReference(
        recent.filter(({ versions }) => versions.includes(version)).map(({ day }) => day),
      );
      if (span && version) draft.references[version] = span;
      else notes.push(`Version "${version}" has no reference yet, so it inherits that of the version before it.`);
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    notes.push(`The features are not ranked. ${error.message}`);
  }
  return { text: draftText(draft), draft, covered: { from: covered.from, to }, notes };
}
