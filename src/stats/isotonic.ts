import { at, type Numbers } from './arrays.js';

interface Block {
  first: number;
  last: number;
  weight: number;
  sum: number;
}

/**
 * The non-decreasing fit to `sums / weights` over ascending `places`, by pooling adjacent violators. It is flat inside
 * a pool, linear between pools and level beyond the ends, so places without weight get a value too.
 */
export function isotonic(places: Numbers, weights: Numbers, sums: Numbers): Float64Array {
  const blocks: Block[] = [];
  const level = (block: Block): number => block.sum / block.weight;
  for (let index = 0; index < places.length; index++) {
    if (at(weights, index) <= 0) continue;
    const block = { first: index, last: index, weight: at(weights, index), sum: at(sums, index) };
    for (let previous = blocks.at(-1); previous && level(previous) >= level(block); previous = blocks.at(-1)) {
      block.first = previous.first;
      block.weight += previous.weight;
      block.sum += previous.sum;
      blocks.pop();
    }
    blocks.push(block);
  }
  const fitted = new Float64Array(places.length);
  blocks.forEach((block, position) => {
    const next = blocks[position + 1];
    fitted.fill(level(block), position === 0 ? 0 : block.first, next ? block.last + 1 : places.length);
    if (!next) return;
    const width = at(places, next.first) - at(places, block.last);
    for (let index = block.last + 1; index < next.first; index++) {
      const along = width > 0 ? (at(places, index) - at(places, block.last)) / width : 0;
      fitted[index] = level(block) + along * (level(next) - level(block));
    }
  });
  return fitted;
}
