/** Runs statements, alone or inside a transaction. `date` columns come back as days and `bigint` ones as numbers. */
export interface Sql {
  query<Row = Record<string, unknown>>(text: string, params?: unknown[]): Promise<Row[]>;
}

export interface Store extends Sql {
  /** With the embedded store, a query outside `sql` waits for the transaction to end: never await one inside it. */
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

const [INT8, DATE] = [20, 1082];

export const COLUMN_PARSERS: Record<number, (text: string) => unknown> = { [INT8]: Number, [DATE]: String };
