import type { Store } from '../store/store.js';
import type { Warehouses } from '../warehouse/warehouses.js';

export interface Sources {
  store: Store;
  warehouses: Warehouses;
}

export interface Progress {
  doing: string;
  done: number;
  total: number;
}

export interface RunOptions {
  now: Date;
  onProgress?: (progress: Progress) => void;
}

/** Like `Promise.all`, but a failure waits for the rest, so that nothing is still running when the caller cleans up. */
export async function allFinished<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
