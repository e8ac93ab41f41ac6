/** Three significant digits, without an exponent for everyday sizes. */
export function short(value: number): string {
  return String(Math.abs(value) >= 1000 && Math.abs(value) < 1e15 ? Math.round(value) : Number(value.toPrecision(3)));
}

export const percent = (share: number): string => `${short(100 * share)}%`;
