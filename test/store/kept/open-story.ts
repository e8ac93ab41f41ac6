import { day } from '../../support/office.js';

export const MODELS = {
  churn: {},
  fraud: {
    predictions: { table: 'releases', time: 'scored_at', score: 'score', version: 'release' },
    reference: { from: day(14), to: day(27) },
    features: { tenure: { type: 'numeric', range: [0, 500] }, plan: 'categorical' },
    segments: [],
  },
};

/** `plan` shifts on day 28. For `fraud` it shifts only in v2, which runs beside v1, and v3 has no reference. */
export async function shiftPlans({ warehouse, alter }) {
  const shifted = "case when i < 240 then 'basic' when i < 320 then 'plus' else 'pro' end";
  await warehouse.run(`create table releases as
    select d, scored_at, score, churned, tenure, release,
      case when release = 'v2' and d >= 28 then ${shifted} else plan end as plan
    from scores, unnest(array['v1', 'v2', 'v3']) release where d >= 14 and (release <> 'v3' or d >= 32)`);
  await alter(`plan = ${shifted}`, 28);
}
