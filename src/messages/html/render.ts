import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import Handlebars from 'handlebars';
import type { TaskName } from '../../config/catalog.js';
import { helpersFor } from '../helpers.js';
import { forTask, loadWording, unescaped } from '../wording.js';

const FOLDER = new URL('../../../templates/html/', import.meta.url);

// The bot's other helpers write Slack's markup.
const PLAIN_HELPERS = new Set(
  'is given count list readable pastLimit metric date number percent measure apart'.split(' '),
);

const wording = loadWording();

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
    health: (state: string) => words(`health.${state}`, {}),
    person: (id: string) => (names.has(id) ? `${names.get(id)} (${id})` : id),
    instant: (at: unknown) => `${String(at).slice(0, 10)} ${String(at).slice(11, 16)} UTC`,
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
