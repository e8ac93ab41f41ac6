import { loadConfig } from '../config/load.js';
import { type Config, type Model, modelNamed } from '../config/model.js';
import { redactError } from '../config/secrets.js';
import type { RunOptions, Sources } from '../history/sources.js';
import { openStore } from '../store/open-store.js';
import { openWarehouses } from '../warehouse/warehouses.js';
import { printSql } from './output.js';
import { progressLine } from './progress.js';

export interface Session extends RunOptions {
  config: Config;
  sources: Sources;
}

export interface SessionOptions {
  /** The command calls the retrain webhook, and so needs its secrets. */
  webhooks?: boolean;
  /** The command runs for long, so others may use the embedded store through it. */
  lends?: boolean;
  showSql?: boolean;
}

/** Opens the configuration, the store and the warehouses for one command, and closes them after it. */
export async function withSession<T>(
  { webhooks = false, lends, showSql }: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const config = loadConfig({ env: process.env, webhooks });
  const progress = progressLine(process.stderr);
  const warehouses = openWarehouses({ onSql: showSql ? printSql : undefined });
  try {
    const store = await openStore(process.env, lends);
    return await work({ config, sources: { store, warehouses }, now: new Date(), onProgress: progress.show }).finally(
      () => store.close(),
    );
  } catch (error) {
    throw redactError(error, config.secrets);
  } finally {
    progress.clear();
    await warehouses.close();
  }
}

/** A session for a command that names one model. */
export function withModel<T>(
  name: string,
  options: SessionOptions,
  work: (model: Model, session: Session) => Promise<T>,
): Promise<T> {
  return withSession(options, (session) => work(modelNamed(session.config, name), session));
}
