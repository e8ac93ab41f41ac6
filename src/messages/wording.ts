import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import Handlebars from 'handlebars';
import type { TaskName } from '../config/catalog.js';
import { messageOf, suggest, UserError } from '../config/errors.js';
import { helpersFor, type Render } from './helpers.js';

/** Renders the part `file.name` of templates/ as Slack mrkdwn, with every value in `data` escaped. */
export type Say = (name: string, data?: object) => string;

/** For the words that depend on what a model predicts. A `task` in the data reaches every part inside as `@task`. */
export function forTask(say: Say, task: TaskName | undefined): Say {
  return (name, data) => say(name, { task, ...data });
}

type Parts = Map<string, hbs.AST.Program>;

const BUILT_IN = fileURLToPath(new URL('../../templates', import.meta.url));

// Handlebars escapes for HTML. Slack decodes only &amp;, &lt; and &gt;, so the other four are put back.
const NOT_FOR_SLACK: Record<string, string> = { '&quot;': '"', '&#x27;': "'", '&#x60;': '`', '&#x3D;': '=' };

/** For the places where Slack takes no markup: headers, buttons, labels, table cells and charts. */
export const unescaped = (mrkdwn: string): string =>
  mrkdwn.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

function nodesOf<Node extends hbs.AST.Node>(value: unknown, type: Node['type']): Node[] {
  if (typeof value !== 'object' || value === null) return [];
  const inside = Object.values(value).flatMap((child) => nodesOf<Node>(child, type));
  return 'type' in value && value.type === type ? [value as Node, ...inside] : inside;
}

const namesIn = (program: hbs.AST.Program): string[] =>
  nodesOf<hbs.AST.PathExpression>(program, 'PathExpression').flatMap(({ parts, data }) => (data ? [] : parts));

function readParts(folder: string): Parts {
  const parts: Parts = new Map();
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.hbs'))) {
    try {
      const tree = Handlebars.parseWithoutProcessing(readFileSync(path.join(folder, file), 'utf8'));
      const blocks = nodesOf<hbs.AST.BlockStatement>(tree, 'DecoratorBlock' as 'BlockStatement');
      if (blocks.length === 0) throw new Error('it has no parts. Wrap each in {{#*inline "name"}} and {{/inline}}');
      for (const { params, program } of blocks) {
        parts.set(`${path.parse(file).name}.${(params[0] as hbs.AST.StringLiteral).value}`, program);
      }
    } catch (error) {
      throw new UserError(`The template ${path.join(folder, file)} is broken: ${messageOf(error)}.`);
    }
  }
  return parts;
}

/** A misspelt name would render as nothing, so an override may use only names that the built-in templates use. */
function problemWithOverride(
  name: string,
  program: hbs.AST.Program,
  builtIn: Parts,
  known: string[],
): string | undefined {
  const names = [...builtIn.keys()];
  if (!builtIn.has(name)) return `is not a part. ${suggest(name, names)}`;
  const unknown = namesIn(program).find((used) => !known.includes(used));
  if (unknown) return `uses "${unknown}", which is not known. ${suggest(unknown, known)}`;
  if (nodesOf(program, 'PartialStatement').length > 0) return 'uses {{> …}}. Write {{part "file.name"}}.';
  for (const { escaped, path: called, params } of nodesOf<hbs.AST.MustacheStatement>(program, 'MustacheStatement')) {
    if (!escaped) return 'turns escaping off, which would let data ping the channel. Use two braces.';
    const wanted = (params[0] as hbs.AST.StringLiteral | undefined)?.value ?? '';
    const isPart = (called as hbs.AST.PathExpression).original === 'part';
    if (isPart && !names.some((other) => other === wanted || other.startsWith(`${wanted}.`))) {
      return `asks for "${wanted}", which is not a part. ${suggest(wanted, names)}`;
    }
  }
  return undefined;
}

/** Parts found in the folder `overrides` replace the built-in ones of the same file and name. */
export function loadWording(overrides?: string, timezone?: string): Say {
  if (overrides && !statSync(overrides, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`DRIFTWATCH_TEMPLATES names ${overrides}, which is not a folder.`);
  }
  const templates = new Map<string, Handlebars.TemplateDelegate>();
  const render: Render = (name, data, task) => {
    const template = templates.get(name);
    if (!template) throw new Error(`There is no template part ${name}.`);
    return template(data, { data: { task: (data as { task?: TaskName }).task ?? task } }).trim();
  };
  const helpers = helpersFor(render, timezone);
  const engine = Handlebars.create();
  engine.registerHelper(helpers);
  const options = {
    knownHelpersOnly: true,
    knownHelpers: Object.fromEntries(Object.keys(helpers).map((name) => [name, true])),
  };

  const builtIn = readParts(BUILT_IN);
  const known = [...new Set([...Object.keys(helpers), ...[...builtIn.values()].flatMap(namesIn)])];
  for (const [name, program] of builtIn) templates.set(name, engine.compile(program, options));
  for (const [name, program] of overrides ? readParts(overrides) : []) {
    let problem = problemWithOverride(name, program, builtIn, known);
    try {
      engine.precompile(structuredClone(program), { ...options });
    } catch (error) {
      problem ??= `is broken: ${messageOf(error)}.`;
    }
    if (problem) throw new UserError(`In ${overrides}, the template ${name} ${problem}`);
    templates.set(name, engine.compile(program, options));
  }
  return (name, data = {}) =>
    render(name, data).replace(/&(quot|#x27|#x60|#x3D);/g, (entity) => NOT_FOR_SLACK[entity] as string);
}
