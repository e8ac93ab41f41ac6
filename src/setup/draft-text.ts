import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import type { Settings } from '../config/defaults.js';
import type { Cadence } from '../config/model.js';
import type { Span } from '../days/days.js';
import type { Roles } from './guess-roles.js';

/** Slack ids that let a draft load until the real ones are known. */
export const PLACEHOLDERS = { channel: 'C0000000000', owner: 'U0000000000' };

export type DraftSource = ({ table: string } | { file: string; decimal?: string; date_order?: string }) & {
  where?: string;
};

export interface Draft {
  name: string;
  predictions: DraftSource;
  labels?: DraftSource;
  roles: Roles;
  delayDays: number;
  cadence: Cadence;
  /** The complete days that have rows. */
  covered: Span;
  reference: Span;
  /** For model versions that began after the reference. */
  references: Record<string, Span>;
  /** Without it, the features are in the source's order. */
  ranking?: string[];
  /** What could not be guessed. */
  notes: string[];
}

const SCHEMA = fileURLToPath(new URL('../../driftwatch.schema.json', import.meta.url));
const COMMENT_COLUMN = 44;

const inline = (value: unknown): string =>
  stringify(value, {
    collectionStyle: 'flow',
    lineWidth: 0,
    blockQuote: false,
    aliasDuplicateObjects: false,
    doubleQuotedAsJSON: true,
    defaultStringType: typeof value === 'string' && /[\r\n]/.test(value) ? 'QUOTE_DOUBLE' : 'PLAIN',
  }).trim();

export function line(depth: number, key: string, value?: unknown, comment?: string): string {
  const text = `${'  '.repeat(depth)}${inline(key)}:${value === undefined ? '' : ` ${inline(value)}`}`;
  return comment ? `${text.padEnd(COMMENT_COLUMN)} # ${comment}` : text;
}

const NOTES: Record<string, string> = {
  id: 'repeats within a day are retries, and the latest wins',
  time: 'read as UTC if it has no zone; time_zone changes that',
  version: 'a version without a reference of its own inherits the one before it',
  event_time: 'the table lists positives only',
  delay: 'EDIT: how long until an outcome is known',
};

const entries = (values: object): string[] =>
  Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : line(3, key, value, NOTES[key])));

/** A model's keys as the configuration has them, without any that are unset. */
export function settingsOf(draft: Draft): Settings {
  const { task, columns, id, time, score, prediction, version, labels, features } = draft.roles;
  const { ranking = [], references } = draft;
  const join = labels?.join?.length === 1 ? labels.join[0] : labels?.join;
  const ordered = features.toSorted((a, b) => ranking.indexOf(a.name) - ranking.indexOf(b.name));
  const listed = ordered.map(({ name, ...keys }) => [
    name,
    (keys.sql ?? keys.importance) === undefined ? keys.type : keys,
  ]);
  const settings = {
    task,
    cadence: draft.cadence,
    predictions: { ...draft.predictions, columns, id, time, score, prediction, version },
    labels: labels && {
      ...draft.labels,
      ...labels,
      join: join === id ? undefined : join,
      delay: `${draft.delayDays}d`,
    },
    reference: draft.reference,
    references: Object.keys(references).length > 0 ? references : undefined,
    features: listed.length > 0 ? Object.fromEntries(listed) : undefined,
  };
  return JSON.parse(JSON.stringify(settings));
}

function labelLines({ labels }: Settings): string[] {
  if (!labels) return ['    # Add "labels" to have performance estimated and measured.'];
  return [line(2, 'labels'), ...entries(labels)];
}

function referenceLines({ reference, references }: Draft): string[] {
  const later = Object.entries(references).map(([version, span]) =>
    line(3, version, span, 'EDIT: a period when this version worked'),
  );
  return [
    line(2, 'reference', reference, 'EDIT: a period when the model worked; never its training data'),
    ...(later.length > 0 ? [line(2, 'references'), ...later] : []),
  ];
}

function leftOutLines({ name, why, sql }: Roles['leftOut'][number]): string[] {
  const example = sql ? [`      # KEY: { type: numeric, sql: ${JSON.stringify(sql)} }`] : [];
  return [`      # ${JSON.stringify(name)} is left out: ${why}.`, ...example];
}

function featureLines({ roles: { features, leftOut }, ranking }: Draft, settings: Settings): string[] {
  return [
    features.length > 0
      ? line(2, 'features', undefined, ranking && 'most influence on the score first')
      : '    # features:',
    ...Object.entries(settings.features ?? {}).map(([name, type]) => line(3, name, type)),
    ...leftOut.flatMap(leftOutLines),
    '      # Write { type: categorical, sensitive: true } for a feature whose values must never be shown.',
  ];
}

export const WAREHOUSE_LINES = ['warehouses:', `  main: \${WAREHOUSE_URL}`];
export const readsTable = (drafts: Draft[]): boolean => drafts.some(({ predictions }) => 'table' in predictions);

/** `file` is where the text will be saved. */
export const headLines = (drafts: Draft[], file: string): string[] => [
  `# yaml-language-server: $schema=${path.relative(path.dirname(file), SCHEMA)}`,
  '# Roles and types are guesses. Change the lines marked EDIT, then run "driftwatch doctor".',
  line(0, 'timezone', 'UTC', 'days and weeks are cut here'),
  line(0, 'channel', PLACEHOLDERS.channel, "EDIT: the Slack channel's id"),
  ...(readsTable(drafts) ? WAREHOUSE_LINES : []),
];

export function draftText(draft: Draft, file: string): string {
  const { task, prediction } = draft.roles;
  const settings = settingsOf(draft);
  const cutoff =
    task === 'binary' && !prediction ? [line(3, 'cutoff', 0.5, 'EDIT: the score from which you act on a row')] : [];
  return [
    ...headLines([draft], file),
    line(0, 'models'),
    line(1, draft.name),
    line(2, 'task', task),
    line(2, 'owner', PLACEHOLDERS.owner, "EDIT: the model owner's Slack member id"),
    line(2, 'cadence', draft.cadence, 'when a batch is expected'),
    line(2, 'predictions'),
    ...entries(settings.predictions as Settings),
    ...cutoff,
    ...labelLines(settings),
    ...referenceLines(draft),
    ...featureLines(draft, settings),
    '    # To break results down by a column, such as a region:',
    '    # segments: [COLUMN]',
    '    # Built-in limits apply until you add your own. Each of yours needs your reason and your action.',
    '    # thresholds:',
    '    #   - check: psi',
    '    #     above: 0.2',
    '    #     why:',
    '    #     action:',
    '',
  ].join('\n');
}
