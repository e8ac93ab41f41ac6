import type { Threshold } from '../config/model.js';
import type { ThresholdChange } from '../incidents/threshold-changes.js';
import type { Sql } from './store.js';

export interface ThresholdVersion {
  id: number;
  threshold: string;
  version: number;
  since: Date;
  /** Null once the threshold has been removed. */
  definition: Threshold | null;
}

/** Oldest first. */
export function thresholdHistory(sql: Sql, model: string): Promise<ThresholdVersion[]> {
  return sql.query(
    'select id, threshold, version, since, definition from threshold_versions where model = $1 order by id',
    [model],
  );
}

/** The latest version of each threshold in a history, by its id. */
export function latestVersions(history: ThresholdVersion[]): Map<string, ThresholdVersion> {
  return new Map(history.map((version) => [version.threshold, version]));
}

export async function addThresholdVersion(sql: Sql, model: string, change: ThresholdChange, now: Date): Promise<void> {
  await sql.query(
    'insert into threshold_versions (model, threshold, version, since, definition) values ($1, $2, $3, $4, $5)',
    [model, change.id, change.version, now, change.after ? JSON.stringify(change.after) : null],
  );
}
