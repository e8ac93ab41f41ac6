import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode } from 'yaml';
import { isSettings, type Settings } from '../config/defaults.js';
import { UserError } from '../config/errors.js';
import { parseConfig } from '../config/load.js';
import type { Model } from '../config/model.js';
import { parseYaml } from '../config/parse-yaml.js';
import type { Drafting } from './draft-model.js';
import { type Draft, headLines, line, PLACEHOLDERS, readsTable, settingsOf, WAREHOUSE_LINES } from './draft-text.js';

const IMPLIED: Settings = { task: 'binary', cadence: 'daily' };
const NOTES: Record<string, string> = {
  owner: "EDIT: the owner's Slack member id",
  predictions: 'EDIT: add cutoff where a binary model acts from a score other than 0.5',
  labels: 'EDIT: delay is how long until an outcome is known',
  reference: 'EDIT: a period when the model worked; never its training data',
};

/** The value that more than half have. */
const commonest = (values: unknown[]): unknown =>
  values.find((value) => 2 * values.filter((other) => isDeepStrictEqual(value, other)).length > values.length);

const byKey = (keys: string[], value: (key: string) => unknown): Settings =>
  Object.fromEntries([...new Set(keys)].map((key) => [key, value(key)]).filter(([, found]) => found !== undefined));

/** What most models have in common. Features stay with their model, where they are looked for. */
function commonTo(models: Settings[]): Settings {
  return byKey(['predictions', 'labels', 'reference'], (section) => {
    const parts = models.map((model) => model[section] as Settings | undefined);
    if (section === 'reference') return commonest(parts);
    const common = byKey(
      parts.flatMap((part) => Object.keys(part ?? {})),
      (key) => commonest(parts.map((part) => part?.[key])),
    );
    return Object.keys(common).length > 0 ? common : undefined;
  });
}

/** What must be written for `own` to result from these defaults. Nothing, if they already give it. */
function beyond(defaults: unknown, own: unknown): unknown {
  if (isDeepStrictEqual(defaults, own)) return undefined;
  if (!isSettings(defaults) || !isSettings(own)) return own ?? null;
  return byKey([...Object.keys(own), ...Object.keys(defaults)], (key) => beyond(defaults[key], own[key]));
}

function modelLines(name: string, own: Settings, defaults: Settings, alone: boolean): string[] {
  const keys = ['task', 'cadence', ...Object.keys(own), 'labels', 'references', 'features'];
  const written = byKey(keys, (key) => beyond(defaults[key] ?? IMPLIED[key], own[key]));
  return [
    line(1, name),
    ...Object.entries(written).flatMap(([key, value]) =>
      key === 'features' && alone && isSettings(value)
        ? [line(2, key), ...Object.entries(value).map(([feature, type]) => line(3, feature, type))]
        : line(2, key, value, Object.hasOwn(defaults, key) ? undefined : NOTES[key]),
    ),
  ];
}

/** A configuration of several models, with what they share said once. */
export function sharedText(drafts: Draft[], file: string): string {
  const models = drafts.map(settingsOf);
  const defaults = { owner: PLACEHOLDERS.owner, ...commonTo(models) };
  return [
    ...headLines(drafts, file),
    line(0, 'defaults'),
    ...Object.entries(defaults).map(([key, value]) => line(1, key, value, NOTES[key])),
    line(0, 'models'),
    ...drafts.flatMap(({ name }, at) => modelLines(name, models[at] as Settings, defaults, false)),
    '',
  ].join('\n');
}

export const existingModels = ({ existing, file, env }: Drafting & { existing?: string }): Model[] =>
  existing === undefined ? [] : parseConfig(existing, file, { env, webhooks: false, offline: true }).models;

/** The name under which a configuration has the warehouse of WAREHOUSE_URL. */
function warehouseIn(warehouses: Settings, { file, env }: Drafting): string {
  const isOurs = (given: unknown): boolean =>
    String(isSettings(given) ? given.url : given).replace(/\$\{(\w+)\}/g, (_, name) => env[name] ?? '') ===
    env.WAREHOUSE_URL;
  const name = Object.keys(warehouses).find((key) => isOurs(warehouses[key]));
  if (name === undefined)
    throw new UserError(`No warehouse in ${file} has the address in WAREHOUSE_URL. Add it there.`);
  return name;
}

/** Adds models after a configuration's last one. Every line that it has stays as it is. */
export function textWithModels(existing: string, drafts: Draft[], drafting: Drafting): string {
  const { document, lines } = parseYaml(existing, drafting.file);
  const models = document.get('models', true);
  const first = isMap(models) && !models.flow ? models.items[0]?.key : undefined;
  if (!isNode(first))
    throw new UserError(
      `Cannot add to ${drafting.file}, whose models are in braces. Name a new file in DRIFTWATCH_CONFIG.`,
    );
  const { channel, warehouses, defaults = {} } = document.toJS({ maxAliasCount: -1 });
  const warehouse = warehouses && readsTable(drafts) ? warehouseIn(warehouses, drafting) : undefined;
  const { line: start, col } = lines.linePos(first.range?.[0] ?? 0);
  const added = drafts.flatMap((draft) => {
    const own = settingsOf(draft);
    // A draft cannot guess these, so the defaults' stand where they apply.
    const { time_zone, cutoff } = defaults.predictions ?? {};
    const hasCutoff = draft.roles.task === 'binary' && !draft.roles.prediction;
    const settings = JSON.stringify({
      owner: defaults.owner ? undefined : PLACEHOLDERS.owner,
      channel: (channel ?? defaults.channel) ? undefined : PLACEHOLDERS.channel,
      warehouse: warehouse && Object.keys(warehouses).length > 1 ? warehouse : undefined,
      ...own,
      predictions: { ...(own.predictions as Settings), time_zone, cutoff: hasCutoff ? cutoff : undefined },
    });
    return modelLines(draft.name, JSON.parse(settings), defaults, drafts.length === 1);
  });

  const newline = existing.includes('\r\n') ? '\r\n' : '\n';
  const written = existing.replace(/\r?\n$/, '').split(/\r\n?|\n/);
  const next = written.findIndex((text, at) => at >= start && /^[^\s#]/.test(text));
  let end = next < 0 ? written.length : next;
  while (next >= 0 && /^(#|\s*$)/.test(written[end - 1] as string)) end--;
  written.splice(end, 0, ...added.map((text) => ' '.repeat(col - 1) + text.slice(2)));
  const text = [...written, ...(!warehouses && readsTable(drafts) ? WAREHOUSE_LINES : []), ''].join(newline);
  existingModels({ ...drafting, existing: text });
  return text;
}
