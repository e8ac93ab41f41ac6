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
  /** Why labels cannot be read. None are then asked for. */
  labelFailure?: string;
  onProgress?: (progress: Progress) => void;
}
