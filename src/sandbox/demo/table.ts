import { DuckDBInstance } from '@duckdb/node-api';
import { standardQuote } from '../../warehouse/sql-text.js';

export interface Table {
  /** Names and SQL types. */
  columns: string;
  rows: (string | number | null)[][];
}

export async function writeParquet(file: string, { columns, rows }: Table): Promise<void> {
  const instance = await DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  try {
    await connection.run(`create table generated_rows (${columns})`);
    const appender = await connection.createAppender('generated_rows');
    for (const row of rows) {
      for (const value of row) {
        if (value === null) appender.appendNull();
        else if (typeof value === 'string') appender.appendVarchar(value);
        else appender.appendDouble(value);
      }
      appender.endRow();
    }
    appender.closeSync();
    await connection.run(`copy generated_rows to ${standardQuote(file)} (format parquet)`);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
