import { describe } from 'vitest';
import { conformance } from './conformance.js';
import { filePlace, postgresPlace, scratchFolder } from './tables.js';

describe('PostgreSQL', () => conformance(postgresPlace));

describe.each(['parquet', 'csv.gz', 'jsonl'])('DuckDB on %s', (extension) => {
  const folder = scratchFolder();
  conformance(() => filePlace(folder, extension), { propertyRuns: 3 });
});
