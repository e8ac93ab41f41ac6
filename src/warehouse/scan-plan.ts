import { LIMITS } from '../config/limits.js';
import { binsAt, type Layout, type NumericBins } from '../profile/layout.js';
import { exactEdges } from '../profile/thinning.js';
import { at, total } from '../stats/arrays.js';
import { binning, edgesAt } from './bin-sql.js';
import { categoryCountsSql, combinationsSql, packsOf } from './category-sql.js';
import type { Inspected } from './inspect.js';
import { listSql } from './payloads.js';
import { isOneCell, rowsSql, type Selection } from './rows.js';
import { lotSql, lotsUnder, sampleSql } from './sample-sql.js';
import { ScoreCounts } from './score-counts.js';
import { chunks } from './sql-text.js';
import { Summing } from './totals.js';

// With the deciles exact, this many rows place the finer edges within about 0.003 of their true shares.
const THINNED_ROWS = 15_000;
const PACKS_PER_PASS = 16;
// From this many values, a scan is worth sharing between two connections.
const SPLIT_FROM_VALUES = 400_000;

/** Such a day is to be scanned by itself. */
export const isThinned = ({ engine }: Inspected, rows: number): boolean =>
  engine.dialect.thinsLargeDays === true && rows >= 4 * THINNED_ROWS;

/** What a row of a scan's answer holds. */
type Part = 'totals' | 'categories' | 'buckets' | 'thinned' | 'sample';
export type Answer = [part: Part, cell: unknown, col: unknown, payload: unknown, example: unknown, hashes: unknown];

/** The SQL that counts some days of one model version. `dayRows` says how many rows each has. */
export class ScanPlan {
  readonly scores: ScoreCounts;
  readonly summing: Summing;
  /** For each numeric feature of a large day, the edges that all its rows are counted at. */
  readonly coarse = new Map<number, number[]>();
  readonly thinnedShare: number;
  readonly categories: number[];
  private readonly numbers: number[];

  constructor(
    private readonly source: Inspected,
    private readonly layout: Layout,
    private readonly selection: Selection,
    private readonly dayRows: number[],
  ) {
    const { columns } = selection;
    const having = (type: string): number[] => columns.filter((index) => binsAt(layout, index).type === type);
    this.categories = having('categorical');
    this.numbers = having('numeric').filter((index) => index >= layout.outputs);
    this.scores = new ScoreCounts(source);
    this.summing = new Summing(source, selection, true);
    this.thinnedShare = THINNED_ROWS / at(dayRows, 0);
    if (dayRows.length > 1 || !isThinned(source, at(dayRows, 0))) return;
    for (const index of this.numbers) {
      const feature = source.model.features.find(({ name }) => name === layout.columns[index]?.name);
      const edges = exactEdges(binsAt(layout, index) as NumericBins, feature?.range);
      if (edges.length < edgesAt(layout, index).length) this.coarse.set(index, edges);
    }
  }

  /** All of the scan, as one statement and so from one state of the table. */
  whole(): string {
    return this.statement(this.summedHalf(), this.bucketedHalf());
  }

  /** The same work in two statements, where that is faster. The one with the totals is to be sent first. */
  split(): string[] {
    const isLarge = total(this.dayRows) * this.selection.columns.length >= SPLIT_FROM_VALUES;
    if (!isLarge || this.selection.reused) return [this.whole()];
    return [this.statement(this.summedHalf()), this.statement(this.bucketedHalf())];
  }

  /** The fine bins of some thinned features, from every row. */
  recount(columns: number[]): string {
    const rows = rowsSql(this.source, { ...this.selection, columns, labels: false, reused: false });
    return `${rows}\n${this.fineParts('r', columns).join('\nunion all\n')}`;
  }

  /** The samples again, where rows that are alike have made one unfair. */
  redraw(): string {
    const rows = rowsSql(this.source, { ...this.selection, columns: this.layout.sampled, reused: false });
    return `${rows}\n${this.samplePart('r', true)}`;
  }

  private samplePart(relation: string, separatesTwins: boolean): string {
    const { source, layout, selection, dayRows: rows } = this;
    const request = {
      ...selection,
      relation,
      columns: layout.sampled,
      rows,
      most: LIMITS.sampleRowsPerDay,
      separatesTwins,
    };
    return this.part('sample', sampleSql(source, layout, request));
  }

  private fineParts(relation: string, indexes: number[]): string[] {
    const columns = indexes.map((index) => binning(index, edgesAt(this.layout, index)));
    const queries = this.source.engine.dialect.histograms(relation, [{ cell: 'cell', columns }]);
    return queries.map((sql) => this.part('thinned', sql));
  }

  private statement(...halves: Half[]): string {
    const { source, layout, selection } = this;
    const columns = [...selection.columns, ...layout.sampled];
    const rows = rowsSql(source, { ...selection, columns, extra: this.summing.extra });
    const relations = [rows, ...halves.flatMap((half) => half.relations)];
    return `${relations.join(',\n')}\n${halves.flatMap((half) => half.parts).join('\nunion all\n')}`;
  }

  private part(name: Part, sql: string): string {
    const { text, double } = this.source.engine.dialect;
    const rest = name === 'categories' ? 'example, hashes' : `cast(null as ${text}), cast(null as ${double})`;
    return `select '${name}', cell, col, payload, ${rest} from (${sql}) part`;
  }

  /** Totals, categories and the sample. The totals ride on the pass that counts the first categories. */
  private summedHalf(): Half {
    const { source, layout, selection, summing } = this;
    const { dialect } = source.engine;
    const oneCell = isOneCell(selection);
    const [first = [], ...others] = packsOf(layout, this.categories);
    const sums = summing.aggregates.map((sql, place) => `${sql} as s${place}`);
    const added = sums.map((_, place) => `cast(sum(s${place}) as ${dialect.double})`);
    const relations = [
      `summed as ${dialect.materialized} (${combinationsSql(summing.relation, [first], oneCell, sums)})`,
    ];
    const parts = [
      this.part('totals', `select cell, 0 as col, ${listSql(dialect, added)} as payload from summed group by 1`),
    ];
    if (first.length > 0) parts.push(this.part('categories', categoryCountsSql(source, layout, 'summed', [first])));
    for (const packs of chunks(others, PACKS_PER_PASS)) {
      const combinations = `(${combinationsSql('r', packs, oneCell)})`;
      parts.push(this.part('categories', categoryCountsSql(source, layout, combinations, packs)));
    }

    const thins = this.coarse.size > 0;
    if (thins) {
      // The sample is the rows with the lowest lots, so these hold it.
      const lot = lotSql(
        source,
        layout,
        selection.span.from,
        layout.sampled.length > 0 ? layout.sampled : selection.columns,
      );
      relations.push(
        `thinned as ${dialect.materialized} (select * from r where ${lot} < ${lotsUnder(this.thinnedShare)})`,
      );
      parts.push(...this.fineParts('thinned', [...this.coarse.keys()]));
    }
    if (layout.sampled.length > 0) parts.push(this.samplePart(thins ? 'thinned' : 'r', false));
    return { relations, parts };
  }

  /** The counts of the outputs and the numeric features. */
  private bucketedHalf(): Half {
    const { layout, selection, scores } = this;
    const { relation, counting } = scores.counting(layout, selection.labels ?? false);
    const columns = this.numbers.map((index) => binning(index, this.coarse.get(index) ?? edgesAt(layout, index)));
    const queries = this.source.engine.dialect.histograms(relation, [counting, { cell: 'cell', columns }]);
    return { relations: [], parts: queries.map((sql) => this.part('buckets', sql)) };
  }
}

interface Half {
  /** Further entries of the `with` clause. */
  relations: string[];
  parts: string[];
}
