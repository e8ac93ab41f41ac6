import { UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import { earlier, lastCompleteDay, type Span } from '../days/days.js';
import { refuseBadSpan } from '../history/load-timeline.js';

/** The part of a span that is complete. Judging a day that is still filling would report a short batch. */
export function completeSpan(model: Model, span: Span, now: Date): Span {
  refuseBadSpan(span);
  const last = lastCompleteDay(now, model);
  if (span.from > last)
    throw new UserError(`${span.from} is not complete yet. The last complete day of ${model.name} is ${last}.`);
  return { from: span.from, to: earlier(span.to, last) };
}
