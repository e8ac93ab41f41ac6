export type Numbers = ArrayLike<number>;

/** Reads an index that is known to exist. */
export const at = (values: Numbers, index: number): number => values[index] as number;

export function total(values: Numbers): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index] as number;
  return sum;
}

export function addAt(values: number[] | Float64Array, index: number, amount: number): void {
  values[index] = (values[index] as number) + amount;
}

export const zeros = (length: number): number[] => new Array<number>(length).fill(0);

export function shares(counts: Numbers): number[] {
  const rows = total(counts);
  return Array.from(counts, (count) => count / rows);
}

export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));
