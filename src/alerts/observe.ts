import { addDays } from '../days/days.js';
import { type Check, FEWEST_ROWS, notEvaluable, type Reading, type Unmeasured, type View } from '../measures/check.js';
import { isCounted } from '../profile/profile.js';

/** What stops a check before it looks at the rows. */
function obstacle({ track, span, profile, matureThrough }: View, check: Check): Unmeasured | undefined {
  const { layer } = check;
  const { labels } = track.model;
  if (check.ofWholeModel) return undefined;
  if (layer >= 4 && !labels) return notEvaluable('This layer is off: the model has no labels.');
  if (check.needsMatureLabels && (matureThrough === undefined || span.to > matureThrough)) {
    return { status: 'pending', reason: `Its labels are mature after ${addDays(span.to, labels?.delayDays ?? 0)}.` };
  }
  if (profile.rows === 0) return notEvaluable('There are no rows to judge.');
  return layer > 1 && profile.rows < FEWEST_ROWS
    ? notEvaluable(`There are ${profile.rows} rows, and it needs ${FEWEST_ROWS}.`)
    : undefined;
}

function uncounted({ track, profile }: View, check: Check, subject: string | null): Unmeasured | undefined {
  if (!isCounted(profile, subject))
    return notEvaluable('It was added after the warehouse had purged days of this span.');
  if (check.id === 'schema' || isCounted(track.baseline.whole, subject)) return undefined;
  return notEvaluable('It was added after the warehouse had purged days of the reference. Set a new reference.');
}

export const observe = (view: View, check: Check, subject: string | null): Reading =>
  obstacle(view, check) ?? uncounted(view, check, subject) ?? check.measure(view, subject as string);
