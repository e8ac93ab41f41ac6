import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { type Document, LineCounter, parseDocument } from 'yaml';
import { type Environment, substitute } from './environment.js';
import { messageOf, UserError } from './errors.js';
import { LIMITS } from './limits.js';
import type { Config } from './model.js';
import { defaultFix, lineOf, type Path, type Problem, problemsOf, type Report } from './problems.js';
import { resolveModels } from './resolve-model.js';
import { configSchema } from './schema.js';
import { secretsOf } from './secrets.js';

export interface LoadOptions {
  env: Environment;
  /** Commands that never call the retrain webhook run without its secrets, and get no webhook. */
  webhooks: boolean;
}

const PROBLEMS_SHOWN = 20;

export const configFile = (env: Environment): string => env.DRIFTWATCH_CONFIG || 'driftwatch.yaml';

export function loadConfig(options: LoadOptions): Config {
  const file = configFile(options.env);
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found?.isFile()) {
    throw new UserError(`There is no file ${file}. Draft one with "driftwatch init", or set DRIFTWATCH_CONFIG.`);
  }
  if (found.size > LIMITS.configBytes) {
    throw new UserError(
      `${file} is larger than the limit of ${LIMITS.configBytes / 1e6} MB. Split its models over two bots.`,
    );
  }
  return parseConfig(readFileSync(file, 'utf8'), file, options);
}

function parseYaml(text: string, file: string): { document: Document; lines: LineCounter } {
  const written = text.split(/\r\n?|\n/);
  const garbled = written.findIndex((line) => line.includes('\0') || line.includes('\uFFFD'));
  if (garbled >= 0) throw new UserError(`${file}:${garbled + 1}: the file is not UTF-8 text. Save it as UTF-8.`);
  const lines = new LineCounter();
  const document = parseDocument(written.join('\n'), {
    lineCounter: lines,
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
  });
  const [syntax] = document.errors;
  if (syntax) {
    const { line } = lines.linePos(syntax.pos[0]);
    const fix = written[line - 1]?.includes('\u00A0')
      ? 'Replace the no-break spaces there with plain ones.'
      : 'Check the indentation there, and quote values that hold ": ", "#" or braces.';
    throw new UserError(`${file}:${line}: ${syntax.message}. ${fix}`);
  }
  return { document, lines };
}

/** A path such as models.churn.review.webhook, or one inside it. */
const isInWebhook = ([, , section, key]: Path): boolean => section === 'review' && key === 'webhook';

/** `file` names the text in errors, and relative paths in it start from that file's folder. */
export function parseConfig(text: string, file: string, { env, webhooks }: LoadOptions): Config {
  const { document, lines } = parseYaml(text, file);
  const problems: Problem[] = [];
  const report: Report = (at, problem, fix) => problems.push({ path: at, problem, fix });
  const reportUnset: Report = (at, problem, fix) => {
    if (webhooks || !isInWebhook(at)) report(at, problem, fix);
  };
  const refusal = (): UserError => {
    const described = problems.slice(0, PROBLEMS_SHOWN).map(({ path: at, problem, fix }) => {
      return `${file}:${lineOf(document, lines, at)}: ${at.map(String).join('.') || 'the configuration'} ${problem}. ${fix}`;
    });
    return new UserError(described.join('\n'));
  };

  let values: unknown;
  try {
    values = substitute(document.toJS({ maxAliasCount: 100 * LIMITS.models }), env, reportUnset);
  } catch (error) {
    throw new UserError(`${file}: ${messageOf(error)}. Check its anchors (&name) and aliases (*name).`);
  }
  if (problems.length > 0) throw refusal();
  const parsed = configSchema.safeParse(values, { error: defaultFix, reportInput: true, jitless: true });
  if (!parsed.success) {
    problems.push(...problemsOf(parsed.error.issues));
    throw refusal();
  }
  const models = resolveModels(parsed.data, { folder: path.dirname(path.resolve(file)), webhooks }, report);
  if (problems.length > 0) throw refusal();
  const { timezone, digest, schedule } = parsed.data;
  return { timezone, digest, schedule, models, secrets: secretsOf(parsed.data, env) };
}
