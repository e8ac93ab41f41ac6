/**
 * Long runs of numbers are all of this one type. A loop that sees several kinds of array runs ten times slower, which
 * is also why hot loops index directly and do not call `at`.
 */
export type Vector = Float64Array;

export function vectorTotal(values: Vector): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index] as number;
  return sum;
}

export function addInto(sums: Vector, values: Vector): void {
  for (let index = 0; index < values.length; index++) sums[index] = (sums[index] as number) + (values[index] as number);
}

export function dot(a: Vector, b: Vector): number {
  // Two running sums let the processor work on both at once.
  let even = 0;
  let odd = 0;
  const last = a.length - 1;
  for (let index = 0; index < last; index += 2) {
    even += (a[index] as number) * (b[index] as number);
    odd += (a[index + 1] as number) * (b[index + 1] as number);
  }
  return even + odd + (last % 2 === 0 ? (a[last] as number) * (b[last] as number) : 0);
}

/** Vectors of zeros in one block of memory, since each block costs an allocation and work for the collector. */
export function vectors(count: number, length: number): Vector[] {
  const block = new Float64Array(count * length);
  return Array.from({ length: count }, (_, index) => block.subarray(index * length, (index + 1) * length));
}

/** Several arrays end to end, in a new one of the kind given. */
export function joined<Kind extends Vector | Int16Array>(
  kind: new (length: number) => Kind,
  parts: readonly ArrayLike<number>[],
): Kind {
  const whole = new kind(parts.reduce((length, part) => length + part.length, 0));
  let start = 0;
  for (const part of parts) {
    whole.set(part, start);
    start += part.length;
  }
  return whole;
}
