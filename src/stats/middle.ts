/** The median of a few numbers, which it sorts. A backtest takes a million, and the library's would copy each list. */
export function middle(values: number[]): number {
  for (let next = 1; next < values.length; next++) {
    const value = values[next] as number;
    let place = next;
    for (; place > 0 && (values[place - 1] as number) > value; place--) values[place] = values[place - 1] as number;
    values[place] = value;
  }
  const half = values.length >> 1;
  return values.length % 2 ? (values[half] as number) : ((values[half - 1] as number) + (values[half] as number)) / 2;
}

/** The mean of some numbers without the lowest and the highest `share` of them. It reorders them. */
export function middleMean(values: number[], share: number): number {
  const cut = Math.ceil(share * values.length - 0.5);
  middle(values);
  let sum = 0;
  for (let index = cut; index < values.length - cut; index++) sum += values[index] as number;
  return sum / (values.length - 2 * cut);
}
