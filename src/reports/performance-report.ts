import type { Account } from '../account/account.js';
import { measurePerformance, type Performance } from '../account/metrics.js';
import type { Measure } from '../account/readings.js';
import type { Model } from '../config/model.js';
import { earlier, later, type Span } from '../days/days.js';
import { loadOnTrust } from '../history/load-timeline.js';
import { splitBy } from '../history/scan-by-column.js';
import type { RunOptions, Sources } from '../history/sources.js';
import type { Check } from '../measures/check.js';

/** Every metric over any span, or else over the account's own spans, in each value of the column `by`. */
export async function performanceReport(
  sources: Sources,
  model: Model,
  { measures }: Account,
  { span, by, ...options }: RunOptions & { span?: Span; by?: string },
): Promise<Performance> {
  const spans: Span[] = span
    ? [span]
    : [measures.estimated, measures.realised, measures.gap].flatMap((one) => one ?? []);
  if (!model.labels || spans.length === 0) return { metrics: [], leftOut: [] };
  const whole = { from: spans.map(({ from }) => from).reduce(earlier), to: spans.map(({ to }) => to).reduce(later) };
  const { timeline } = await loadOnTrust(sources, model, whole, options);
  const spanOf = ({ id, needsMatureLabels }: Check): Span | undefined => {
    if (!span) return measures[id as Measure];
    const to = needsMatureLabels ? earlier(span.to, timeline.matureThrough ?? '') : span.to;
    return to >= span.from ? { from: span.from, to } : undefined;
  };
  return measurePerformance(await splitBy(sources, timeline, by, whole, options), spanOf, by);
}
