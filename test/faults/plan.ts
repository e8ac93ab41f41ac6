import { CHANNEL, OTHER_CHANNEL, RISK, RISK2 } from '../support/office.js';

/**
 * What goes wrong with the data, from which the alerts that are owed follow. Each model repeats a cycle: `charges` is
 * null on its day 0, and `tenure` drifts on days 5 to 8. The bot first starts when day FIRST is complete.
 */
export const FIRST = 35;
const CYCLE = 26;
const [BROKEN, DRIFT_BEGINS, DRIFT_ENDS] = [0, 5, 8];
const CALM = [4, 24];

export const MODELS = [
  { name: 'churn', phase: 0, channel: CHANNEL },
  { name: 'upsell', phase: 8, channel: CHANNEL },
  { name: 'fraud', phase: 7, channel: OTHER_CHANNEL },
  { name: 'credit', phase: 6, channel: OTHER_CHANNEL },
];

export function settingsOf({ phase, channel }, webhook) {
  const step = `(d - ${FIRST - phase}) % ${CYCLE}`;
  const sql = `select scored_at, score, churned, plan, region,
    tenure + case when ${step} between ${DRIFT_BEGINS} and ${DRIFT_ENDS} then 20 else 0 end as tenure,
    case when d < ${FIRST} or ${step} <> ${BROKEN} then charges end as charges from scores
    where d <= (select day from last_scored)`;
  return {
    channel,
    predictions: { sql, time: 'scored_at', score: 'score' },
    review: { approvers: [RISK, RISK2], webhook },
  };
}

const stepOn = ({ phase }, day) => (day - FIRST + phase) % CYCLE;

/** The columns that open incidents must name once `day` is judged. Undefined while a signal may be coming or going. */
export function openOn(model, day) {
  const step = stepOn(model, day);
  if (CALM.includes(step)) return [];
  return { [BROKEN]: ['charges'], [DRIFT_ENDS]: ['tenure'] }[step];
}

/** How many times each column has gone wrong by `day`. A drift that is still building up may count or not. */
export function episodesBy(model, day) {
  const steps = Array.from({ length: day - FIRST + 1 }, (_, index) => stepOn(model, FIRST + index));
  const times = (wanted) => steps.filter((step) => step === wanted).length;
  const building = steps.at(-1) >= DRIFT_BEGINS && steps.at(-1) < DRIFT_ENDS;
  return { charges: [times(BROKEN)], tenure: [times(DRIFT_ENDS), times(DRIFT_ENDS) + Number(building)] };
}
