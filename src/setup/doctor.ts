import type { Environment } from '../config/environment.js';
import { configFile, loadConfig } from '../config/load.js';
import { redact } from '../config/secrets.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { checkModel } from './check-model.js';
import { checkRoutes } from './check-routes.js';
import { checkSlack } from './check-slack.js';
import { checkStore } from './check-store.js';
import { checkTemplates } from './check-templates.js';
import { examine, type Finding, ok } from './finding.js';

/** What only "serve" would otherwise find: the webhooks' variables, the routes and the user's wording. */
async function checkFiles(env: Environment): Promise<Finding[]> {
  const configuration = await examine('configuration', async () => {
    const config = loadConfig({ env, webhooks: true });
    return [ok('configuration', `${configFile(env)} loads.`), ...(await checkRoutes(config, env))];
  });
  return [...configuration, ...(await checkTemplates(env))];
}

/** Checks all that set-up can get wrong, and changes nothing. A configuration that does not load is thrown. */
export async function* diagnose(
  warehouses: Warehouses,
  env: Environment,
  now: Date,
  postTo?: string,
): AsyncGenerator<Finding> {
  const config = loadConfig({ env, webhooks: false });
  const checks = [
    () => checkFiles(env),
    ...config.models.map((model) => () => checkModel(warehouses, model, now)),
    async () => [await checkStore(env)],
    () => checkSlack(config, env, postTo),
  ];
  for (const check of checks)
    for (const finding of await check()) yield { ...finding, text: redact(finding.text, config.secrets) };
}
