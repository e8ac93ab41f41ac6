/**
 * How far `count` of `rows` is from a share, as a signed number of standard deviations. It comes from the likelihood
 * ratio, which unlike the usual standard error holds for shares near 0 and for few rows.
 */
export function shareSurprise(count: number, rows: number, referenceCount: number, referenceRows: number): number {
  const pooled = (count + referenceCount) / (rows + referenceRows);
  const term = (observed: number, expected: number): number =>
    observed > 0 ? observed * Math.log(observed / expected) : 0;
  const deviance = (hits: number, of: number): number => term(hits, of * pooled) + term(of - hits, of * (1 - pooled));
  const size = Math.sqrt(Math.max(0, 2 * (deviance(count, rows) + deviance(referenceCount, referenceRows))));
  return count / rows >= pooled ? size : -size;
}
