import type { Sample } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import type { WeightedDay } from './task.js';

/** How many equally weighted rows some weighted days are worth (Kish). */
export function effectiveRows(days: WeightedDay[]): number {
  const weighted = (power: number): number =>
    total(days.map(({ profile, weight }) => weight ** power * (profile.outcomes?.labelled ?? 0)));
  return weighted(1) ** 2 / weighted(2);
}

/** Rows of the days' samples that have a score and a label. Each day gives in proportion to its weight, so they count alike. */
export class TrainingRows {
  readonly count: number;
  private readonly drawn: { sample: Sample; rows: number[] }[];

  constructor(days: WeightedDay[], output: number, most: number) {
    const sampled = days.flatMap(({ profile: { sample }, weight }) =>
      sample ? { sample, wanted: weight * sample.outcome.length } : [],
    );
    const heaviest = Math.max(...days.map(({ weight }) => weight));
    const kept = Math.min(1 / heaviest, most / total(sampled.map(({ wanted }) => wanted)));
    this.drawn = sampled.map(({ sample, wanted }) => {
      const bins = sample.bins[output] as number[];
      const rows: number[] = [];
      for (let place = 0; place < bins.length; place += Math.max(1, bins.length / (kept * wanted))) {
        const row = Math.floor(place);
        if (sample.outcome[row] !== null && (bins[row] as number) >= 0) rows.push(row);
      }
      return { sample, rows };
    });
    this.count = total(this.drawn.map(({ rows }) => rows.length));
  }

  /** Gathers one value for each drawn row from an array that each sample has. */
  gather<Column extends Uint8Array | Float64Array>(
    into: Column,
    from: (sample: Sample) => ArrayLike<number | null>,
  ): Column {
    let next = 0;
    for (const { sample, rows } of this.drawn) {
      const values = from(sample);
      for (const row of rows) into[next++] = values[row] as number;
    }
    return into;
  }
}
