import { CHECKS } from './catalog.js';
import { UserError } from './errors.js';
import { headlineMetric, type Model } from './model.js';
import { defaultFix, type Problem, problemsOf } from './problems.js';
import { resolveThreshold } from './resolve-thresholds.js';
import { thresholdSchema } from './schema.js';

export interface Proposal {
  check: string;
  subject?: string;
  above?: number;
  below?: number;
  drop?: number;
}

/** The model as it would be with a proposed limit in place of the present one. */
export function withProposal(model: Model, { check, subject, above, below, drop }: Proposal): Model {
  const raw = { check, subject, above, below, drop, why: 'Proposed.', action: 'None.' };
  const parsed = thresholdSchema.safeParse(raw, { error: defaultFix, reportInput: true });
  const problems: Problem[] = parsed.success ? [] : problemsOf(parsed.error.issues);
  const proposed =
    parsed.data && resolveThreshold(parsed.data, model, (path, problem, fix) => problems.push({ path, problem, fix }));
  if (!proposed || problems.length > 0) {
    throw new UserError(
      problems
        .map(({ path, problem, fix }) => `The proposed ${path.join('.') || 'threshold'} ${problem}. ${fix}`)
        .join('\n'),
    );
  }
  // A limit for all features would otherwise give way to each feature's own, and seem to change nothing.
  const coversAll = subject === undefined && CHECKS[proposed.check].subject !== 'metric';
  const headline = subject === undefined ? headlineMetric(model) : undefined;
  const others = model.thresholds
    .filter(({ id }) => id !== proposed.id)
    .map((one) =>
      one.check === proposed.check && !one.segment && (coversAll || one.subject === headline)
        ? { ...proposed, id: one.id, subject: one.subject }
        : one,
    );
  return { ...model, thresholds: [...others, proposed] };
}
