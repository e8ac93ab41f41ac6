import type { Environment } from '../config/environment.js';
import type { Store } from './store.js';

const EMBEDDED_FOLDER = '.driftwatch';

export async function openStore(env: Environment, lends = false): Promise<Store> {
  if (env.DATABASE_URL) return (await import('./postgres-store.js')).openPostgresStore(env.DATABASE_URL);
  return (await import('./embedded-store.js')).openEmbeddedStore(EMBEDDED_FOLDER, lends);
}
