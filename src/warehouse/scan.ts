import { LIMITS } from '../config/limits.js';
import { spanLength } from '../profile/days.js';
import { binsAt, type Layout, type NumericBins } from '../profile/layout.js';
import { columnAt, type DayProfile, emptyProfile } from '../profile/profile.js';
import { exactEdges, refineCounts } from '../profile/thinning.js';
import { addAt, at, zeros } from '../stats/arrays.js';
import { markConstants } from './constants.js';
import { binning, categorySql, edgesAt, sampleSql } from './count-sql.js';
import { literal } from './fields.js';
import type { Inspected } from './inspect.js';
import { eachBin, readSample } from './payloads.js';
import { columnRoles, groupsPerDay, isOneCell, rowsSql, type Selection } from './rows.js';
import { ScoreCounts } from './score-counts.js';
import type { Totals } from './totals.js';

// With the deciles exact, this many rows place the finer edges within about 0.003 of their true shares.
const THINNED_ROWS = 15_000;
const THIN_FROM_ROWS = 4 * THINNED_ROWS;

/** For each numeric feature of a large day: the edges that all its rows are counted at, and those counts. */
type Coarse = Map<number, { edges: number[]; counts: number[] }>;

function coarseBins({ model, engine }: Inspected, layout: Layout, selection: Selection, rows: number): Coarse {
  const coarse: Coarse = new Map();
  if (!engine.dialect.thinsLargeDays || !isOneCell(selection) || rows < THIN_FROM_ROWS) return coarse;
  for (const index of selection.columns.filter(
    (column) => column >= layout.outputs && binsAt(layout, column).type === 'numeric',
  )) {
    const feature = model.features.find(({ name }) => name === layout.columns[index]?.name);
    const edges = exactEdges(binsAt(layout, index) as NumericBins, feature?.range);
    coarse.set(index, { edges, counts: zeros(edges.length + 1) });
  }
  return coarse;
}

/** Rows of `part, cell, col, payload, example`. */
function scanSql(source: Inspected, layout: Layout, selection: Selection, rows: number[], coarse: Coarse): string {
  const { dialect } = source.engine;
  const labels = selection.labels ?? false;
  const features = selection.columns.filter((index) => index >= layout.outputs);
  const having = (type: string): number[] => features.filter((index) => binsAt(layout, index).type === type);
  const counted = having('numeric').map((index) => binning(index, coarse.get(index)?.edges ?? edgesAt(layout, index)));
  const fine = [...coarse.keys()].map((index) => binning(index, edgesAt(layout, index)));
  const isThinned = coarse.size > 0;
  const drawn = isThinned ? { relation: 'thinned', rows: [THINNED_ROWS] } : { relation: 'r', rows };
  const sample = { ...drawn, columns: layout.sampled, labels, most: LIMITS.sampleRowsPerDay };
  const part = (name: string, queries: string[], example = `cast(null as ${dialect.text})`): string[] =>
    queries.map((sql) => `select '${name}', cell, col, payload, ${example} from (${sql}) part`);
  const parts = [
    ...part(
      'counts',
      dialect.histograms('r', [new ScoreCounts(source).counting(layout, labels), { cell: 'cell', columns: counted }]),
    ),
    ...part('counts', categorySql(source, layout, having('categorical'), isOneCell(selection)), 'example'),
    ...part('thinned', dialect.histograms('thinned', [{ cell: 'cell', columns: fine }])),
    ...part('sample', layout.sampled.length > 0 ? [sampleSql(source, layout, sample)] : []),
  ];
  const thinned = `,\nthinned as ${dialect.materialized} (select * from r where random() < ${literal(dialect, THINNED_ROWS / (at(rows, 0) || 1))})`;
  const relations = rowsSql(source, { ...selection, columns: [...selection.columns, ...layout.sampled] });
  return `${relations}${isThinned ? thinned : ''}\n${parts.join('\nunion all\n')}`;
}

/** Counts the selected columns into one profile for each cell, in a single statement. `totals` are by cell. */
export async function scan(
  source: Inspected,
  layout: Layout,
  selection: Selection,
  totals: (Totals | undefined)[],
): Promise<DayProfile[]> {
  const profiles = Array.from(
    { length: spanLength(selection.span) * groupsPerDay(selection) },
    (_, cell): DayProfile => ({
      ...emptyProfile(layout),
      offSum: totals[cell]?.offSum ?? 0,
      lost: [...source.lost.keys()],
      outcomes: selection.labels ? { labelled: 0, invalid: 0, label: 0, ...totals[cell]?.outcomes } : undefined,
    }),
  );
  const summedRows = profiles.map((_, cell) => totals[cell]?.rows ?? 0);
  const coarse = coarseBins(source, layout, selection, at(summedRows, 0));
  const scores = new ScoreCounts(source);
  for (const [part, cell, col, payload, example] of await source.engine.query(
    scanSql(source, layout, selection, summedRows, coarse),
  )) {
    const [profile, index] = [profiles[Number(cell)] as DayProfile, Number(col)];
    if (part === 'sample') profile.sample = readSample(layout, layout.sampled, payload);
    else if (index < layout.outputs) scores.add(profiles, Number(cell), index, payload);
    else {
      const column = columnAt(profile, index);
      const { counts } = (part === 'counts' && coarse.get(index)) || column;
      eachBin(payload, counts.length, (bin, rows) => addAt(counts, bin, rows));
      if (example !== null) column.example = String(example);
    }
  }
  for (const [index, { edges, counts }] of coarse) {
    const column = columnAt(profiles[0] as DayProfile, index);
    column.counts = refineCounts(edgesAt(layout, index), edges, counts, column.counts);
  }
  const roles = columnRoles(source.model);
  profiles.forEach(({ rows, columns }, cell) => {
    // Rows can arrive between the totals and the scan. Scaling keeps the means right until the next check rescans the day.
    const scale = rows / (at(summedRows, cell) || 1);
    roles.forEach(({ name, numeric }, index) => {
      if (numeric) (columns[index] as DayProfile['columns'][number]).sum = scale * (totals[cell]?.sums[name] ?? 0);
    });
  });
  await markConstants(source, layout, selection, profiles);
  return profiles;
}
