import { UserError } from '../config/errors.js';
import { loadConfig } from '../config/load.js';
import type { Config } from '../config/model.js';
import { redact } from '../config/secrets.js';
import type { RunOptions, Sources } from '../monitor/sources.js';
import { openStore } from '../store/open-store.js';
import { openWarehouses } from '../warehouse/warehouses.js';
import { progressLine } from './progress.js';

export interface Session extends RunOptions {
  config: Config;
  sources: Sources;
}

export interface SessionOptions {
  /** The command calls the retrain webhook, and so needs its secrets. */
  webhooks?: boolean;
  showSql?: boolean;
}

/** Opens the configuration, the store and the warehouses for one command, and closes them after it. */
export async function withSession<T>(
  { webhooks = false, showSql }: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const config = loadConfig({ env: process.env, webhooks });
  const progress = progressLine(process.stderr);
  const warehouses = openWarehouses({ onSql: showSql ? (sql) => process.stderr.write(`${sql};\n\n`) : undefined });
  try {
    const store = await openStore(process.env);
    return await work({ config, sources: { store, warehouses }, now: new Date(), onProgress: progress.show }).finally(
      () => store.close(),
    );
  } catch (error) {
    throw error instanceof UserError ? new UserError(redact(error.message, config.secrets)) : error;
  } finally {
    progress.clear();
    await warehouses.close();
  }
}
