/** The smallest double above `value`. A bin from a value to this holds that value alone. */
export function nextUp(value: number): number {
  if (value === 0) return Number.MIN_VALUE;
  const double = Float64Array.of(value);
  const bits = new BigInt64Array(double.buffer);
  bits[0] = (bits[0] as bigint) + (value > 0 ? 1n : -1n);
  return double[0] as number;
}

export const nextDown = (value: number): number => -nextUp(-value);
