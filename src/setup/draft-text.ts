import { stringify } from 'yaml';
import type { Cadence } from '../config/model.js';
import type { Span } from '../days/days.js';
import type { Roles } from './guess-roles.js';

/** Slack ids that let a draft load until the real ones are known. */
export const PLACEHOLDERS = { channel: 'C0000000000', owner: 'U0000000000' };

export type DraftSource = { table: string } | { file: string; decimal?: string; date_order?: string };

export interface Draft {
  name: string;
  schema: string;
  predictions: DraftSource;
  labels?: DraftSource;
  roles: Roles;
  cadence: Cadence;
  reference: Span;
  /** For model versions that began after the reference. */
  references: Record<string, Span>;
  /** Without it, the features are in the source's order. */
  ranking?: string[];
}

const COMMENT_COLUMN = 44;

const inline = (value: unknown): string =>
  stringify(value, {
    collectionStyle: 'flow',
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
    defaultStringType: typeof value === 'string' && /[\r\n]/.test(value) ? 'QUOTE_DOUBLE' : 'PLAIN',
  }).trim();

function line(depth: number, key: string, value?: unknown, comment?: string): string {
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

function labelLines({ roles: { labels }, labels: source }: Draft): string[] {
  if (!labels) return ['    # Add "labels" to have performance estimated and measured.'];
  const join = labels.join?.length === 1 ? labels.join[0] : labels.join;
  return [line(2, 'labels'), ...entries({ ...source, ...labels, join, delay: '30d' })];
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

function featureLines({ roles: { features, leftOut }, ranking }: Draft): string[] {
  const ordered = features.toSorted((a, b) => (ranking ? ranking.indexOf(a.name) - ranking.indexOf(b.name) : 0));
  return [
    features.length > 0
      ? line(2, 'features', undefined, ranking && 'most influence on the score first')
      : '    # features:',
    ...ordered.map(({ name, type }) => line(3, name, type)),
    ...leftOut.flatMap(leftOutLines),
    '      # Write { type: categorical, sensitive: true } for a feature whose values must never be shown.',
  ];
}

export function draftText(draft: Draft): string {
  const { task, id, time, score, prediction, version } = draft.roles;
  const cutoff =
    task === 'binary' && !prediction ? [line(3, 'cutoff', 0.5, 'EDIT: the score from which you act on a row')] : [];
  const warehouse = [draft.predictions, draft.labels].some((source) => source && 'table' in source);
  return [
    `# yaml-language-server: $schema=${draft.schema}`,
    '# Roles and types are guesses. Change the lines marked EDIT, then run "driftwatch doctor".',
    line(0, 'timezone', 'UTC', 'days and weeks are cut here'),
    line(0, 'channel', PLACEHOLDERS.channel, "EDIT: the Slack channel's id"),
    ...(warehouse ? [line(0, 'warehouses'), `  main: \${WAREHOUSE_URL}`] : []),
    line(0, 'models'),
    line(1, draft.name),
    line(2, 'task', task),
    line(2, 'owner', PLACEHOLDERS.owner, "EDIT: the model owner's Slack member id"),
    line(2, 'cadence', draft.cadence, 'when a batch is expected'),
    line(2, 'predictions'),
    ...entries({ ...draft.predictions, id, time, score, prediction, version }),
    ...cutoff,
    ...labelLines(draft),
    ...referenceLines(draft),
    ...featureLines(draft),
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
