import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { whereWritten, withDefaults } from './defaults.js';
import { type Environment, type Substitution, substitute } from './environment.js';
import { messageOf, UserError } from './errors.js';
import { LIMITS } from './limits.js';
import type { Config } from './model.js';
import { parseYaml } from './parse-yaml.js';
import { defaultFix, lineOf, type Path, type Problem, problemsOf, type Report } from './problems.js';
import { resolveModels } from './resolve-model.js';
import { resolveRoutes } from './resolve-routes.js';
import { configSchema } from './schema.js';
import { secretsOf, withoutVariables } from './secrets.js';

export interface LoadOptions {
  env: Environment;
  /** Commands that never send run without the secrets of webhooks and routes, and get neither. */
  webhooks: boolean;
  /** Nothing will be connected to, so a variable that only says where or who may be unset. */
  offline?: boolean;
}

const PROBLEMS_SHOWN = 20;
const SHORTEST_HASH_SECRET = 16;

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

/** A path such as models.churn.review.webhook or routes.oncall.pagerduty, or one inside it. */
const isInWebhook = ([top, , section, key]: Path): boolean =>
  top === 'routes' ? section !== 'channel' : section === 'review' && key === 'webhook';

/** `file` names the text in errors, and relative paths in it start from that file's folder. */
export function parseConfig(text: string, file: string, { env, webhooks, offline }: LoadOptions): Config {
  const { document, lines } = parseYaml(text, file);
  const problems: Problem[] = [];
  const report: Report = (at, problem, fix) => problems.push({ path: at, problem, fix });
  const reportUnset: Report = (at, problem, fix) => {
    if (webhooks || !isInWebhook(at)) report(at, problem, fix);
  };
  let written: unknown;
  let made: Substitution[] = [];
  const refusal = (): UserError => {
    const described = problems.slice(0, PROBLEMS_SHOWN).map((found) => {
      const { path: inModel, problem, fix } = withoutVariables(found, made, env);
      const at = whereWritten(written, inModel);
      return `${file}:${lineOf(document, lines, at)}: ${at.map(String).join('.') || 'the configuration'} ${problem}. ${fix}`;
    });
    return new UserError([...new Set(described)].join('\n'));
  };

  let values: unknown;
  try {
    written = document.toJS({ maxAliasCount: -1 });
    ({ values, made } = substitute(withDefaults(written, report), env, reportUnset, offline));
  } catch (error) {
    throw new UserError(`${file}: ${messageOf(error)}. Check its anchors (&name) and aliases (*name).`);
  }
  if (problems.length > 0) throw refusal();
  const parsed = configSchema.safeParse(values, { error: defaultFix, reportInput: true, jitless: true });
  if (!parsed.success) {
    problems.push(...problemsOf(parsed.error.issues));
    throw refusal();
  }
  const hashSecret = env.HASH_SECRET;
  if (hashSecret && hashSecret.length < SHORTEST_HASH_SECRET)
    throw new UserError(`HASH_SECRET could be guessed. Give it ${SHORTEST_HASH_SECRET} or more random characters.`);
  const models = resolveModels(parsed.data, { folder: path.dirname(path.resolve(file)), webhooks, hashSecret }, report);
  const routes = resolveRoutes(parsed.data, webhooks, report);
  if (problems.length > 0) throw refusal();
  const { timezone, digest, schedule } = parsed.data;
  const secrets = [...secretsOf(parsed.data, env, made), ...models.flatMap(({ hashKey }) => hashKey ?? [])];
  const { DRIFTWATCH_COMMIT: commit, DRIFTWATCH_AUTHOR: author } = env;
  return {
    timezone,
    digest,
    schedule,
    models,
    routes,
    secrets,
    origin: commit || author ? { commit, author } : undefined,
  };
}
