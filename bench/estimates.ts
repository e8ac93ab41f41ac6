import { geometricMean, mean } from 'simple-statistics';
import { measureSpan } from '../src/alerts/judge.js';
import { wholeWindows } from '../src/days/days.js';
import { timelineOf } from '../test/support/count-in-memory.js';
import { INCIDENTS, simulate } from '../test/support/simulate.js';
import { isChosen, printHead, printRow, seeds } from './table.js';

const SETTINGS = {
  'No drift': {},
  'No drift, 150 rows a day': { rows: 150 },
  'No drift, multiclass': { task: 'multiclass' },
  'No drift, regression': { task: 'regression' },
  'Inputs creep': { incident: INCIDENTS.creep, onset: 60 },
  'Gradual concept drift': { incident: INCIDENTS.slow_concept },
  'Sudden concept drift': { incident: INCIDENTS.concept, onset: 21 },
  'Gradual concept drift, multiclass': { task: 'multiclass', incident: INCIDENTS.slow_concept },
  'Gradual concept drift, regression': { task: 'regression', incident: INCIDENTS.slow_concept },
};

const only = ({ id }) => ['estimated', 'cbpe', 'realised'].includes(id);
const holds = ([low, high], value) => Number(value >= low && value <= high);
const percent = (hits) => `${(100 * mean(hits)).toFixed(1)}%`;

/** Each week's results, for each metric. */
function weeks(options) {
  const simulation = simulate({ days: 140, features: 8, delay: 14, ...options });
  const timeline = timelineOf(simulation);
  const metrics = options.task === 'regression' ? ['mae', 'rmse', 'mape'] : ['roc_auc', 'accuracy', 'f1'];
  const whole = measureSpan(timeline, simulation.span, { only: ({ id }) => id === 'realised' });
  return wholeWindows(simulation.span, 'week').flatMap((week) => {
    const results = measureSpan(timeline, week, { only });
    return metrics.map((metric) => ({
      metric,
      overall: whole.find(({ subject }) => subject === metric).value,
      ...Object.fromEntries(
        results.filter(({ subject }) => subject === metric).map((result) => [result.check, result]),
      ),
    }));
  });
}

printHead(
  'Twenty weeks, labels 14 days late',
  "Error against plain CBPE's",
  "Estimate's interval holds the realised value",
  'Realised interval holds the true value',
);
for (const [name, setting] of Object.entries(SETTINGS).filter(([name]) => isChosen(name))) {
  const all = seeds(8).flatMap((seed) => weeks({ seed, ...setting }));
  const error = (check, metric) =>
    mean(all.filter((week) => week.metric === metric).map((week) => Math.abs(week[check].value - week.realised.value)));
  const ratio = geometricMean(
    [...new Set(all.map(({ metric }) => metric))].map((metric) => error('estimated', metric) / error('cbpe', metric)),
  );
  // The true value is known only where nothing moves at all: it is then the value over all twenty weeks.
  const still = setting.incident ? [] : seeds(8).flatMap((seed) => weeks({ seed, ...setting, wobble: 0 }));
  const truth = still.length > 0 ? percent(still.map((week) => holds(week.realised.interval, week.overall))) : '-';
  printRow(
    name,
    ratio.toFixed(2),
    percent(all.map((week) => holds(week.estimated.interval, week.realised.value))),
    truth,
  );
}
