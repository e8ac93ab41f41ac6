import path from 'node:path';
import { suggest, UserError } from '../config/errors.js';
import type { DateOrder, FileSource, Model, Source } from '../config/model.js';
import { isWarehouseAddress, warehouseSettings } from '../config/resolve-sources.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { type ColumnFacts, openSource } from './column-facts.js';
import { type Drafting, draftModel, type Located } from './draft-model.js';
import { type Draft, type DraftSource, draftText } from './draft-text.js';
import { labelsBeside } from './find-labels.js';
import { hasOwnLabel } from './guess-roles.js';
import { withImportances } from './importances.js';
import { factsWithJson } from './json-keys.js';
import { existingModels, sharedText, textWithModels } from './many-models-text.js';
import { type LoggedModel, type LogPart, liveRows, modelsIn } from './shared-log.js';

export interface DraftRequest extends Drafting {
  /** Each is a table or a file. */
  predictions: string;
  labels?: string;
  /** In a log of several models, the one to draft. */
  name?: string;
  decimal?: FileSource['decimal'];
  dateOrder?: DateOrder;
  /** A file of the features' importances. */
  importances?: string;
  /** The text of a configuration to add to. */
  existing?: string;
}

type Part = LogPart & Partial<LoggedModel> & { name: string };

const FILE_NAME = /[/\\*]|\.(csv|tsv|txt|parquet|jsonl?|ndjson|gz|zst|xlsx?)$/i;

function locate(given: string, { env, file, decimal, dateOrder }: DraftRequest): Located {
  if (given.includes('://')) throw new UserError('Name a table or a local file. An address belongs in WAREHOUSE_URL.');
  if (FILE_NAME.test(given)) {
    const written = path.isAbsolute(given) ? given : path.relative(path.dirname(file), given);
    return {
      source: { kind: 'file', file: path.resolve(given), decimal, dateOrder },
      written: { file: written, decimal, date_order: dateOrder },
    };
  }
  const url = env.WAREHOUSE_URL ?? '';
  if (!isWarehouseAddress(url))
    throw new UserError(`To read the table ${given}, set WAREHOUSE_URL to a postgres:// or trino:// address.`);
  return {
    source: { kind: 'table', table: given, warehouse: warehouseSettings('main', url) },
    written: { table: given },
  };
}

const narrowed = ({ source, written }: Located, where: string | undefined): Located => ({
  source: { ...source, where },
  written: { ...written, where },
});

function nameFrom(source: DraftSource): string {
  const base = 'table' in source ? source.table.split('.').at(-1) : path.basename(source.file).split('.')[0];
  const words = (base ?? '')
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => !/^(predictions?|preds?|scores?|logs?|)$/i.test(word));
  return words.join('_').toLowerCase() || 'model';
}

const placeOf = (source: Source): string =>
  source.kind === 'file' ? source.file : source.kind === 'table' ? source.table : source.sql;

/** Those of `parts` that the user asked for and the configuration lacks. */
function wanted(parts: Part[], log: Source, request: DraftRequest, existing: Model[]): Part[] {
  const { name, file } = request;
  const asked = parts.filter((part) => name === undefined || parts.length === 1 || part.name === name);
  const names = parts.map((part) => part.name);
  if (asked.length === 0)
    throw new UserError(`${request.predictions} holds no model "${name}". ${suggest(name ?? '', names)}`);
  const twinOf = (part: Part): Model | undefined =>
    existing.find(({ name: its, predictions: { source } }) => {
      const hasSameRows = placeOf(source) === placeOf(log) && (source.where ?? '').includes(part.condition ?? '');
      return its === part.name || (name === undefined && hasSameRows);
    });
  const fresh = asked.filter((part) => !twinOf(part));
  if (fresh.length > 0) return fresh;
  if (asked.length > 1) throw new UserError(`Every model of ${request.predictions} already exists in ${file}.`);
  throw new UserError(
    `The model ${twinOf(asked[0] as Part)?.name} already exists in ${file}. Remove it there to draft it again, or give another --name.`,
  );
}

/** Names that follow one another in time, such as xgboost and then lightgbm, are the versions of one model. */
function areSuccessive(drafts: Draft[]): boolean {
  const inOrder = drafts.toSorted((a, b) => a.covered.from.localeCompare(b.covered.from));
  return inOrder.slice(1).every(({ covered, roles }, at) => {
    const before = inOrder[at] as Draft;
    const isLater = covered.from >= before.covered.to && covered.from > before.covered.from;
    return isLater && roles.task === before.roles.task && !roles.version;
  });
}

/** Inspects a source through aggregates, and drafts a configuration that loads. `notes` say which models it could not draft. */
export async function draftConfig(
  warehouses: Warehouses,
  request: DraftRequest,
): Promise<{ text: string; drafts: Draft[]; notes: string[] }> {
  const log = locate(request.predictions, request);
  const given = request.labels === undefined ? undefined : locate(request.labels, request);
  if (given && given.source.kind !== log.source.kind)
    throw new UserError(
      'The labels cannot be joined to the predictions. Keep both in the warehouse, or both in files.',
    );
  const existing = existingModels(request);
  const all = await factsWithJson(warehouses, log.source);
  if (all.every(({ filled }) => filled === 0)) throw new UserError(`${request.predictions} has no rows to learn from.`);
  const live = await liveRows(warehouses, log.source, all);
  const models = await modelsIn(warehouses, log.source, all, live);
  const whole: Part = { ...live, name: request.name?.replace(/\s+/g, '_') ?? nameFrom(log.written) };

  async function labelsFor({ column, condition }: Part, columns: ColumnFacts[]): Promise<Located | undefined> {
    const looks = !given && log.source.kind === 'file' && !hasOwnLabel(columns, request);
    const beside = looks ? labelsBeside(request.predictions) : undefined;
    const labels = beside ? locate(beside, request) : given;
    if (!labels || !column || all.some(({ name, inJson }) => name === column && inJson)) return labels;
    return (await openSource(warehouses, labels.source)).described.find(column) ? narrowed(labels, condition) : labels;
  }

  async function draftPart(part: Part): Promise<Draft> {
    const { source, written } = narrowed(log, part.where);
    const facts = part.where ? await factsWithJson(warehouses, source) : all;
    // In a shared log, a column that is empty for one model is another's.
    const own = facts.filter(({ name, filled }) => !part.marks.includes(name) && (filled > 0 || part === whole));
    const columns =
      request.importances === undefined ? own : await withImportances(warehouses, own, request.importances);
    const [labels, labelsInDoubt] = [await labelsFor(part, columns), !given || part !== whole];
    return draftModel(warehouses, { name: part.name, predictions: written, columns, labels, labelsInDoubt }, request);
  }

  const parts = wanted(models.length > 0 ? models : [whole], log.source, request, existing);
  if (request.importances !== undefined && parts.length > 1)
    throw new UserError('Importances are of one model, and this log has several. Say which with --name.');
  let drafts: Draft[] = [];
  const notes: string[] = [];
  for (const part of parts) {
    try {
      drafts.push(await draftPart(part));
    } catch (error) {
      if (parts.length === 1 || !(error instanceof UserError)) throw error;
      notes.push(`${part.name} is left out. ${error.message} To draft it alone, add --name ${part.name}.`);
    }
  }
  if (drafts.length === 0) throw new UserError(notes.join('\n'));
  if (drafts.length === models.length && areSuccessive(drafts))
    drafts = await Promise.all(wanted([whole], log.source, request, existing).map(draftPart));
  if (request.existing !== undefined) return { text: textWithModels(request.existing, drafts, request), drafts, notes };
  const text = drafts.length > 1 ? sharedText(drafts, request.file) : draftText(drafts[0] as Draft, request.file);
  return { text, drafts, notes };
}
