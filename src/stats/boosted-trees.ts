/** Every column holds whole numbers under this. */
export const LEVELS = 64;

const DEPTH = 6;
const LEARNING_RATE = 0.15;
const FEWEST_IN_LEAF = 20;
// A split must explain this many rows' worth of variance.
const LEAST_GAIN = 3;
const NODES = 2 ** DEPTH;

/** A complete tree. Node `n` has the children `2n` and `2n + 1`, and a row goes right if its value is above the cut. */
export interface Tree {
  columns: Uint8Array;
  cuts: Uint8Array;
  leaves: Float64Array;
}

/** Chooses the split of every node at one depth that most reduces the squared error. */
function splitLevel(
  tree: Tree,
  first: number,
  columns: Uint8Array[],
  nodes: Uint8Array,
  residuals: Float64Array,
  leastGain: number,
): void {
  const gains = new Float64Array(first).fill(leastGain);
  const [rows, sums] = [new Float64Array(first * LEVELS), new Float64Array(first * LEVELS)];
  columns.forEach((values, column) => {
    rows.fill(0);
    sums.fill(0);
    for (let row = 0; row < nodes.length; row++) {
      const slot = ((nodes[row] as number) - first) * LEVELS + (values[row] as number);
      rows[slot] = (rows[slot] as number) + 1;
      sums[slot] = (sums[slot] as number) + (residuals[row] as number);
    }
    for (let node = 0; node < first; node++) {
      const [start, end] = [node * LEVELS, (node + 1) * LEVELS - 1];
      for (let slot = start + 1; slot <= end; slot++) {
        rows[slot] = (rows[slot] as number) + (rows[slot - 1] as number);
        sums[slot] = (sums[slot] as number) + (sums[slot - 1] as number);
      }
      const [allRows, allSum] = [rows[end] as number, sums[end] as number];
      for (let slot = start; slot < end; slot++) {
        const left = rows[slot] as number;
        const sum = sums[slot] as number;
        if (left < FEWEST_IN_LEAF || allRows - left < FEWEST_IN_LEAF) continue;
        const gain = (sum * sum) / left + (allSum - sum) ** 2 / (allRows - left) - (allSum * allSum) / allRows;
        if (gain <= (gains[node] as number)) continue;
        gains[node] = gain;
        tree.columns[first + node] = column;
        tree.cuts[first + node] = slot - start;
      }
    }
  });
}

function descend({ columns: chosen, cuts }: Tree, columns: Uint8Array[], nodes: Uint8Array): void {
  for (let row = 0; row < nodes.length; row++) {
    const node = nodes[row] as number;
    const value = (columns[chosen[node] as number] as Uint8Array)[row] as number;
    nodes[row] = 2 * node + Number(value > (cuts[node] as number));
  }
}

function addLeaves({ leaves }: Tree, nodes: Uint8Array, values: Float64Array, sign: number): void {
  for (let row = 0; row < nodes.length; row++)
    values[row] = (values[row] as number) + sign * (leaves[(nodes[row] as number) - NODES] as number);
}

/**
 * Gradient boosting for squared error, on binned columns. It stops early once no split gains enough.
 * `residuals` is left holding what the trees do not explain.
 */
export function boostTrees(columns: Uint8Array[], residuals: Float64Array, most: number): Tree[] {
  const trees: Tree[] = [];
  while (trees.length < most) {
    const tree = {
      columns: new Uint8Array(NODES),
      cuts: new Uint8Array(NODES).fill(LEVELS),
      leaves: new Float64Array(NODES),
    };
    const nodes = new Uint8Array(residuals.length).fill(1);
    const leastGain = (LEAST_GAIN * residuals.reduce((sum, value) => sum + value * value, 0)) / residuals.length;
    for (let first = 1; first < NODES; first *= 2) {
      splitLevel(tree, first, columns, nodes, residuals, leastGain);
      descend(tree, columns, nodes);
    }
    if (tree.cuts.every((cut) => cut === LEVELS)) break;
    const rows = new Float64Array(NODES);
    nodes.forEach((node, row) => {
      rows[node - NODES] = (rows[node - NODES] as number) + 1;
      tree.leaves[node - NODES] = (tree.leaves[node - NODES] as number) + (residuals[row] as number);
    });
    tree.leaves = tree.leaves.map((sum, leaf) => (LEARNING_RATE * sum) / Math.max(1, rows[leaf] as number));
    addLeaves(tree, nodes, residuals, -1);
    trees.push(tree);
  }
  return trees;
}

/** Adds what the trees predict to `values`. */
export function applyTrees(trees: Tree[], columns: Uint8Array[], values: Float64Array): Float64Array {
  const nodes = new Uint8Array(values.length);
  for (const tree of trees) {
    nodes.fill(1);
    for (let depth = 0; depth < DEPTH; depth++) descend(tree, columns, nodes);
    addLeaves(tree, nodes, values, 1);
  }
  return values;
}
