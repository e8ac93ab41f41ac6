import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import Handlebars from 'handlebars';
import type { TaskName } from '../../config/catalog.js';
import type { DatedSpan } from '../../days/days.js';
import { formatDate, formatSpan } from '../format.js';
import { helpersFor } from '../helpers.js';
import { forTask, loadWording, unescaped } from '../wording.js';

const FOLDER = new URL('../../../templates/html/', import.meta.url);

// The bot's other helpers write Slack's markup.
const PLAIN_HELPERS = new Set(
  'is given count list readable expectation metric date month number percent money measure apart'.split(' '),
);

const wording = loadWording();

/** A document is read long after it is made, so its dates always have their year. */
function withYear(span: DatedSpan, joiner?: unknown): string {
  const text = formatSpan(span).replace(/ ?– ?/, (dash) => (typeof joiner === 'string' ? ` ${joiner} ` : dash));
  return /\d{4}$/.test(text) ? text : `${text} ${(span.batches ?? span).to.slice(0, 4)}`;
}

export interface Renderer {
  /** Every value is escaped, but for the charts. */
  html(name: string, data: object): string;
  /** One line of plain text, for a caller that does its own escaping. */
  text(name: string, data: object): string;
}

/** Renders templates/html/. They call the bot's own wording with `{{say "file.part" data}}`, which gives plain text. */
export function loadRenderer(names: Map<string, string>, task?: TaskName): Renderer {
  const say = forTask(wording, task);
  const words = (name: string, data: object): string => unescaped(say(name, data)).replaceAll('`', '');
  const helpers = {
    ...Object.fromEntries(Object.entries(helpersFor(words)).filter(([name]) => PLAIN_HELPERS.has(name))),
    say: words,
    /** `(named "now" state)` is the name of a part, such as `now.ok`. */
    named: (...args: unknown[]) => args.slice(0, -1).join('.'),
    dates: withYear,
    isOneDate: (span: DatedSpan) => !formatSpan(span).includes('–'),
    person: (id: string) => (names.has(id) ? `${names.get(id)} (${id})` : id),
    instant: (at: unknown) => `${formatDate(String(at).slice(0, 10))}, ${String(at).slice(11, 16)} UTC`,
  } as Record<string, Handlebars.HelperDelegate>;

  const renderer = (options: CompileOptions): Renderer['html'] => {
    const engine = Handlebars.create();
    engine.registerHelper(helpers);
    for (const file of readdirSync(FOLDER)) {
      const source = readFileSync(new URL(file, FOLDER), 'utf8');
      engine.registerPartial(path.parse(file).name, engine.compile(source, { ...options, preventIndent: true }));
    }
    return (name, data) => (engine.partials[name] as Handlebars.TemplateDelegate)(data);
  };
  const text = renderer({ noEscape: true });
  return { html: renderer({}), text: (name, data) => text(name, data).replace(/\s+/g, ' ').trim() };
}
