import { stringify } from 'csv-stringify/sync';
import type { TaskName } from '../../config/catalog.js';
import type { Span } from '../../days/days.js';
import type { Evidence } from '../../reviews/evidence.js';
import type { AuditCheck, AuditEntry } from '../../store/audit-log.js';
import { loadRenderer, type Renderer } from './render.js';

export interface AuditRecord {
  model: string;
  exportedAt: string;
  /** Of the whole log, since one model's entries are chained through the others'. */
  check: AuditCheck;
  entries: AuditEntry[];
  /** The days, in UTC, that `entries` were kept to. */
  range?: Partial<Span>;
  /** The earlier entries that set the thresholds and references in force when the range began. */
  inForce?: AuditEntry[];
  /** These come from the whole log, since the model may have left the configuration. */
  task?: TaskName;
  people?: Record<string, string>;
}

interface Line extends Pick<AuditEntry, 'seq' | 'at' | 'kind' | 'hash'> {
  who: string;
  what: string;
  why: string;
  /** What was known then. */
  evidence: string[];
}

const TOPICS = {
  decisions: ['review', 'pipeline'],
  responses: ['incident', 'signal'],
  plans: ['plan'],
  thresholds: ['threshold'],
  references: ['reference', 'version'],
};

// A spreadsheet set to another separator starts a new cell after it, even inside quotes.
const FORMULA_START = /(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

const rendererFor = ({ people = {}, task }: AuditRecord): Renderer =>
  loadRenderer(new Map(Object.entries(people)), task);

function lineOf(render: Renderer, entry: AuditEntry): Line {
  const { seq, at, kind, hash, reason, detail } = entry;
  const { findings = [], measures = [] } = (detail.evidence ?? {}) as Partial<Evidence>;
  const shown = [...findings.map(({ latest }) => latest), ...measures].map((result) => render.text('reading', result));
  return {
    seq,
    at,
    kind,
    hash,
    who: render.text('audit-who', entry),
    what: render.text('audit-what', { ...detail, kind }),
    why: reason ?? render.text('audit-why', { ...detail, kind }),
    evidence: [...new Set(shown)],
  };
}

export function auditHtml(record: AuditRecord): string {
  const render = rendererFor(record);
  const lines = record.entries.map((entry) => ({ ...lineOf(render, entry), byPerson: entry.actor !== undefined }));
  const isAbout = (topics: string[], { kind }: Line): boolean => topics.includes(kind.split('.')[0] as string);
  const about = (topics: string[]): typeof lines => lines.filter((line) => isAbout(topics, line));
  const runs = lines.filter((line) => !isAbout(Object.values(TOPICS).flat(), line));
  return render.html('audit', {
    ...record,
    inForce: record.inForce?.map((entry) => lineOf(render, entry)),
    first: lines[0],
    last: lines.at(-1),
    decisions: about(TOPICS.decisions),
    responses: about(TOPICS.responses),
    thresholds: about(TOPICS.thresholds).filter(({ byPerson }) => byPerson),
    defaults: about(TOPICS.thresholds).filter(({ byPerson }) => !byPerson),
    plans: about(TOPICS.plans),
    references: about(TOPICS.references),
    irregular: runs.filter(({ kind }) => kind !== 'run.done'),
    runs: runs.filter(({ kind }) => kind === 'run.done'),
  });
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. The JSON export has the exact text. */
export function auditCsv(record: AuditRecord): string {
  const { model, entries } = record;
  const render = rendererFor(record);
  const rows = entries.map((entry) => {
    const line = lineOf(render, entry);
    return { ...line, entry: line.seq, model, evidence: line.evidence.join('\n') };
  });
  return stringify(rows, {
    columns: ['entry', 'at', 'model', 'kind', 'who', 'what', 'why', 'evidence', 'hash'],
    header: true,
    bom: true,
    quoted_string: true,
    record_delimiter: 'windows',
    cast: { string: (text) => text.replace(FORMULA_START, "'") },
  });
}
