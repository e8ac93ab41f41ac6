/** Left-closed bins: bin `i` runs from `edges[i - 1]` up to `edges[i]`, and the two outer bins are open. */
export interface NumericBins {
  type: 'numeric';
  edges: number[];
  /** The edges that PSI uses, all of which are in `edges`. */
  psiEdges: number[];
  /** The middle 99.8% of the reference, as a left-closed pair of edges. */
  usual: [number, number];
}

/** Levels are matched by a salted hash. One has a `name` only if enough rows hold it and it is not sensitive. */
export interface Level {
  key: string;
  name?: string;
}

/** One bin for each level, most frequent first, and a last one for every other value. */
export interface CategoryBins {
  type: 'categorical';
  levels: Level[];
}

export type Bins = NumericBins | CategoryBins;

/** How a reference, and every day judged against it, is counted. Bins never change once frozen, and columns are only added. */
export interface Layout {
  salt: string;
  /** The model's outputs come first, then its features. Profiles list their columns in the same order. */
  columns: { name: string; key?: string; bins: Bins }[];
  outputs: number;
  /** The outputs are probabilities. */
  probabilities: boolean;
  /** Feature names, by how strongly the score depended on them in the reference. */
  ranking: string[];
  /** The columns in the daily sample: every output, then the leading features. */
  sampled: number[];
  /** Each segment has one group for each value, and a last one for the rest. */
  segments: { column: string; key?: string; values: string[] }[];
}

/** Values of this size or more are missing, as infinities are. Their fourth powers would overflow a sum. */
export const LARGEST_VALUE = 1e60;

/** A feature's key identifies its definition. An output has none, and goes by its name. */
export const keyOf = ({ name, key }: { name: string; key?: string }): string => key ?? name;

export const binCount = (bins: Bins): number => (bins.type === 'numeric' ? bins.edges : bins.levels).length + 1;

export function binsAt(layout: Layout, column: number): Bins {
  return (layout.columns[column] as Layout['columns'][number]).bins;
}

export const outputBins = (layout: Layout, output: number): NumericBins => binsAt(layout, output) as NumericBins;

/** Segments count features in PSI's bins alone, which keeps twenty of them about as small as one whole profile. */
export function segmentLayout(layout: Layout): Layout {
  const columns = layout.columns.map(({ bins, ...column }, index) => ({
    ...column,
    bins: bins.type === 'numeric' && index >= layout.outputs ? { ...bins, edges: bins.psiEdges } : bins,
  }));
  return { ...layout, columns, sampled: [], segments: [] };
}
