import { allFinished } from '../plumbing/all-finished.js';
import { cached } from '../plumbing/memo.js';
import type { Layout } from '../profile/layout.js';
import {
  type ColumnProfile,
  columnAt,
  emptyProfile,
  mergeProfiles,
  type Profile,
  type Sample,
} from '../profile/profile.js';
import { refineCounts } from '../profile/thinning.js';
import { addAt, at } from '../stats/arrays.js';
import { type Vector, vectorTotal } from '../stats/vectors.js';
import { edgesAt } from './bin-sql.js';
import type { Inspected } from './inspect.js';
import { eachBin, parseList, readSample } from './payloads.js';
import { groupsPerDay, type Selection } from './rows.js';
import { type Answer, ScanPlan } from './scan-plan.js';
import { withPoorDrawsRecounted, withUnfairRedrawn } from './second-draws.js';
import { chunks } from './sql-text.js';
import type { Totals } from './totals.js';

/** One day, or one segment group of it. */
export interface Cell {
  profile: Profile;
  totals: Totals;
}

export interface Scan {
  cells: Cell[];
  /** By day. */
  samples: (Sample | undefined)[];
}

function readCell(source: Inspected, layout: Layout, plan: ScanPlan, answers: Answer[], profile: Profile): Cell {
  const summed = answers.find(([part]) => part === 'totals')?.[3];
  const totals = plan.summing.read(summed === undefined ? [] : parseList(summed).map(Number));
  const nameOf = (index: number): string => layout.columns[index]?.name as string;
  layout.columns.forEach(({ name }, index) => {
    columnAt(profile, index).sum = totals.sums[name] ?? 0;
  });
  for (const index of plan.categories) if (!source.lost.has(nameOf(index))) totals.sums[nameOf(index)] = 0;

  const coarse = new Map<ColumnProfile, { index: number; counts: Vector }>();
  for (const [part, , col, payload, example, hashes] of answers.filter(([part]) => part !== 'totals')) {
    const index = Number(col);
    const column = columnAt(profile, index);
    const edges = part === 'buckets' ? plan.coarse.get(index) : undefined;
    const counts = edges ? new Float64Array(edges.length + 1) : column.counts;
    eachBin(payload, counts.length, (bin, rows) => addAt(counts, bin, rows));
    if (edges) coarse.set(column, { index, counts });
    if (part === 'categories') totals.sums[nameOf(index)] = Number(hashes);
    if (example !== null) column.example = String(example);
  }
  for (const [column, { index, counts }] of coarse)
    column.counts = refineCounts(edgesAt(layout, index), plan.coarse.get(index) as number[], counts, column.counts);

  layout.columns.forEach(({ name, bins }, index) => {
    if (bins.type === 'numeric' && Object.hasOwn(totals.sums, name))
      totals.values[name] = vectorTotal(columnAt(profile, index).counts);
  });
  profile.offSum = totals.offSum;
  profile.outcomes &&= { ...profile.outcomes, ...totals.outcomes };
  return { profile, totals };
}

/** Counts the selected columns into one profile for each cell. `dayRows` says how many rows each day has. */
export async function scan(source: Inspected, layout: Layout, selection: Selection, dayRows: number[]): Promise<Scan> {
  const plan = new ScanPlan(source, layout, selection, dayRows);

  async function run(statements: string[]): Promise<Scan> {
    const drawn = (await allFinished(statements.map((sql) => source.engine.query(sql)))).flat() as Answer[];
    const answers = await withPoorDrawsRecounted(source, layout, plan, drawn);
    const profiles = Array.from({ length: dayRows.length * groupsPerDay(selection) }, () => ({
      ...emptyProfile(layout),
      lost: [...source.lost.keys()],
      outcomes: selection.labels ? { labelled: 0, invalid: 0, label: 0 } : undefined,
    }));
    const samples: Scan['samples'] = [];
    const byCell = new Map<number, Answer[]>();
    for (const answer of answers) {
      const [part, cell, col, payload] = answer;
      if (part === 'sample') samples[Number(cell)] = readSample(layout, layout.sampled, payload);
      else if (part === 'buckets' && Number(col) < layout.outputs)
        plan.scores.add(profiles, Number(cell), Number(col), payload);
      else cached(byCell, Number(cell), () => []).push(answer);
    }
    const cells = profiles.map((profile, cell) => readCell(source, layout, plan, byCell.get(cell) ?? [], profile));
    return { samples, cells };
  }

  const first = await run(plan.split());
  // Rows that arrive between two statements would read as missing values in the columns of one.
  const agrees = first.cells.every(({ profile, totals }) => profile.rows === totals.rows);
  const { cells, samples } = agrees ? first : await run([plan.whole()]);
  const days = chunks(cells, groupsPerDay(selection)).map((groups, day) => ({
    profile: mergeProfiles(
      layout,
      groups.map(({ profile }) => profile),
    ),
    sample: samples[day],
    counted: at(dayRows, day),
  }));
  return { cells, samples: await withUnfairRedrawn(source, layout, plan, days) };
}
