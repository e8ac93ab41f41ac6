import { UserError } from '../config/errors.js';
import type { Source } from '../config/model.js';

/** `float` covers every numeric type that can hold a fraction. */
export type ColumnKind =
  'integer' | 'float' | 'boolean' | 'text' | 'uuid' | 'date' | 'timestamp' | 'timestamptz' | 'interval' | 'other';

export interface Column {
  name: string;
  kind: ColumnKind;
}

export type ColumnUse = 'number' | 'time' | 'key' | 'label' | 'category' | 'text';

/** What the columns of a source are for. Text files have no types of their own, and take them from this. */
export interface Reading {
  uses: [column: string, use: ColumnUse][];
  /** Other columns have their types guessed if this SQL names them, or if it is absent. */
  sql?: string;
  zones: Zones;
}

export interface Zones {
  /** Where days are cut. */
  days: string;
  /** Where a time without a zone was read off the clock. */
  clock: string;
}

export interface Binning {
  /** The number that identifies this column in the output. */
  index: number;
  value: string;
  edges: number[];
}

/** Columns to count for each value of one whole-number expression. */
export interface Counting {
  cell: string;
  columns: Binning[];
}

export const DRAW_RANGE = 2 ** 48;

/** The SQL that differs between engines. Every argument that is a string is an SQL expression unless it says so. */
export interface Dialect {
  /** The type names of a double and of text. */
  double: string;
  text: string;
  /** Each follows `as` in a `with` clause: to compute its rows once, or again wherever they are read. */
  materialized: string;
  inlined: string;
  /** Ends a subquery whose columns are to be computed once, however often the query round it reads them. */
  fence: string;
  /** How many rows of a narrow table one statement should cover. An engine that spreads one over its cores wants many. */
  rowsPerStatement: number;
  /** Few bins cost this engine much less than many, so a large day's finest bins are counted on part of its rows. */
  thinsLargeDays?: true;
  /** A string literal. */
  quote(value: string): string;
  /** A number that is not whole, as text such as 1.5. */
  spellFraction(number: string): string;
  /** The double that a text spells, or null. */
  parseNumber(text: string): string;
  /** Read ISO 8601 text that has no zone, and text that has one. */
  parseTimestamp(text: string): string;
  parseInstant(text: string): string;
  matches(text: string, pattern: string): string;
  /** The instant at which clocks in `zone`, which is a name, showed a zoneless timestamp. */
  inZone(timestamp: string, zone: string): string;
  epochSeconds(instant: string): string;
  fromEpochSeconds(seconds: string): string;
  /** MD5 in lower-case hexadecimal. */
  md5(text: string): string;
  /** Any cheap hash, as a number that can be summed. */
  hash(text: string): string;
  /** A hash of 64 bits, which is cheaper to sort than text. */
  longHash(text: string): string;
  /** A whole number spread evenly from 0 up to `DRAW_RANGE`, which follows from two or more doubles, none null. */
  draw(numbers: string[]): string;
  /** Absent where `init` does not look inside JSON. Its values are then picked out with `->` and `->>`. */
  json?: {
    from(column: { sql: string; kind: ColumnKind }): string;
    /** A query that gives each key `k` of each row's object, and its JSON type `t`, such as number. */
    entries(object: string, relation: string): string;
  };
  /** Aggregates text with commas between. */
  list(text: string): string;
  /** How many of the ascending edges are at or below a value. Null for null. */
  bucket(value: string, edges: number[]): string;
  /**
   * Queries over a relation that give the columns `cell, col, payload`. The payload lists bucket,rows pairs for
   * one value of `cell` and one column. Null values are counted in the first or the last bucket.
   */
  histograms(relation: string, countings: Counting[]): string[];
}

/** The engine understood the connection but refused the statement, as it would again. */
export class RejectedSql extends UserError {}

export interface Engine {
  dialect: Dialect;
  /** What to put after `from`, without an alias. */
  relation(source: Source, reading: Reading): Promise<string>;
  /** The columns that a query would return. */
  describe(sql: string): Promise<Column[]>;
  /** Runs read-only, within the timeout. Numbers may come back as text or bigint. */
  query(sql: string): Promise<unknown[][]>;
  /** Whether an index or partitions can find the rows that meet a condition. Absent where the engine cannot say. */
  narrows?(relation: string, condition: string): Promise<boolean>;
  close(): Promise<void>;
}
