import { at } from '../stats/arrays.js';
import { type Vector, vectorTotal } from '../stats/vectors.js';
import { binOf } from './bins.js';
import { rangeEdges } from './edges.js';
import type { NumericBins } from './layout.js';

const FEWEST_DRAWN = 1000;

/** The edges at which counts must be exact, because an alert rests on them. */
export function exactEdges({ edges, psiEdges, usual }: NumericBins, range: [number, number] | undefined): number[] {
  const needed = new Set([...psiEdges, ...usual, ...(range ? rangeEdges(range) : [])]);
  return edges.filter((edge) => needed.has(edge));
}

/** Whether the drawn rows hold too few values other than zero to stand for all of them. */
export const isTooSparse = (edges: number[], thinned: Vector): boolean =>
  vectorTotal(thinned) - at(thinned, binOf(edges, 0)) < FEWEST_DRAWN;

/** The thinned rows in each coarse bin. */
export function coarseCounts(edges: number[], coarseEdges: number[], thinned: Vector): Vector {
  const starts = [0, ...coarseEdges.map((edge) => binOf(edges, edge))];
  return new Float64Array(starts.map((start, bin) => vectorTotal(thinned.subarray(start, starts[bin + 1]))));
}

/** Shares each coarse bin's exact rows among its fine bins as the `thinned` rows fell. */
export function refineCounts(edges: number[], coarseEdges: number[], coarse: Vector, thinned: Vector): Vector {
  const counts = new Float64Array(edges.length + 1);
  const starts = [0, ...coarseEdges.map((edge) => binOf(edges, edge)), counts.length];
  coarse.forEach((rows, bin) => {
    const [start, end] = [at(starts, bin), at(starts, bin + 1)];
    const drawn = vectorTotal(thinned.subarray(start, end));
    // Rows too few to be drawn go next to the rest of the distribution.
    if (drawn === 0) counts[bin < coarse.length / 2 ? end - 1 : start] = rows;
    let [passed, given] = [0, 0];
    for (let fine = start; fine < end && drawn > 0; fine++) {
      passed += at(thinned, fine);
      counts[fine] = Math.round((rows * passed) / drawn) - given;
      given += at(counts, fine);
    }
  });
  return counts;
}
