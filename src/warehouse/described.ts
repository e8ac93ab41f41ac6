import { suggest, UserError } from '../config/errors.js';
import type { Source } from '../config/model.js';
import { type Column, type Engine, type Reading, RejectedSql } from './engine.js';
import type { Field } from './fields.js';
import { readingBeneath, shape } from './shaping.js';
import { identifier } from './sql-text.js';

const sourceName = (source: Source): string =>
  source.kind === 'sql' ? 'the SQL' : source.kind === 'table' ? `table ${source.table}` : source.file;

/** The columns that a source has, found by the names that users give them. */
export class Described {
  private constructor(
    readonly name: string,
    readonly relation: string,
    private readonly alias: string,
    readonly columns: Column[],
  ) {}

  static async of(engine: Engine, source: Source, alias: string, reading: Reading): Promise<Described> {
    const { where, columns: computed, ...place } = source;
    const relation = `${await engine.relation(place, readingBeneath(source, reading))} ${alias}`;
    const columns = await engine.describe(`select * from ${relation}`).catch((error: unknown) => {
      throw error instanceof RejectedSql
        ? new UserError(
            `Cannot read ${sourceName(source)}: ${error.message}. Check its names, whose letter case counts, and that SELECT is granted.`,
          )
        : error;
    });
    if (!where && !computed) return new Described(sourceName(source), relation, alias, columns);
    const shaped = await shape(engine, source, { name: sourceName(source), relation, alias, columns });
    return new Described(sourceName(source), shaped.relation, alias, shaped.columns);
  }

  /** An exact match, or else the only one that differs in letter case or surrounding spaces. */
  find(name: string): Field | undefined {
    const alike = this.columns.filter((column) => column.name.trim().toLowerCase() === name.trim().toLowerCase());
    const column = alike.length === 1 ? alike[0] : alike.find((candidate) => candidate.name === name);
    return column && { sql: `${this.alias}.${identifier(column.name)}`, kind: column.kind };
  }

  absence(name: string): string {
    return `There is no column "${name}" in ${this.name}. ${suggest(
      name,
      this.columns.map((column) => column.name),
    )}`;
  }

  require(name: string): Field {
    const field = this.find(name);
    if (!field) throw new UserError(this.absence(name));
    return field;
  }
}
