import type { Sample } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import type { Vector } from '../stats/vectors.js';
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
      const bins = sample.bins[output] as Int16Array;
      const rows: number[] = [];
      for (let place = 0; place < bins.length; place += Math.max(1, bins.length / (kept * wanted))) {
        const row = Math.floor(place);
        if (!Number.isNaN(sample.outcome[row]) && (bins[row] as number) >= 0) rows.push(row);
      }
      return { sample, rows };
    });
    this.count = total(this.drawn.map(({ rows }) => rows.length));
  }

  /** One value for each drawn row, from an array that each sample has. */
  values(from: (sample: Sample) => Vector | Int16Array): Vector {
    const into = new Float64Array(this.count);
    let next = 0;
    for (const { sample, rows } of this.drawn) {
      const values = from(sample);
      for (let place = 0; place < rows.length; place++) into[next++] = values[rows[place] as number] as number;
    }
    return into;
  }

  /** Like `values`. One loop for both would see three kinds of array, and be several times slower. */
  levels(from: (sample: Sample) => Uint8Array): Uint8Array {
    const into = new Uint8Array(this.count);
    let next = 0;
    for (const { sample, rows } of this.drawn) {
      const levels = from(sample);
      for (let place = 0; place < rows.length; place++) into[next++] = levels[rows[place] as number] as number;
    }
    return into;
  }
}
