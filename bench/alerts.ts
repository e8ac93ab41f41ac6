import { mean } from 'simple-statistics';
import { daysBetween } from '../src/days/days.js';
import { replay } from '../src/reports/backtest.js';
import { timelineOf } from '../test/support/count-in-memory.js';
import { INCIDENTS, simulate } from '../test/support/simulate.js';
import { dailyKs, handWritten } from './recipes.js';
import { isChosen, printHead, printRow, seeds } from './table.js';

const QUIET_YEARS = {
  '1,000 rows a day': {},
  '150 rows a day': { rows: 150 },
  '7,000 rows a day, 17 features': { rows: 7000, features: 17 },
  'Double wobble': { wobble: 0.06 },
  'Rows in parties of 5, 150 a day': { rows: 150, party: 5 },
  Multiclass: { task: 'multiclass', features: 17 },
  Regression: { task: 'regression', features: 17 },
};

/** The alerts of Driftwatch, the daily KS test and the hand-written recipe on one simulation. */
async function run(options) {
  const simulation = simulate(options);
  const timeline = timelineOf(simulation);
  const { alerts, blocked } = await replay(timeline, simulation.span, {});
  const recipes = timeline.model.task === 'binary' ? [dailyKs, handWritten] : [dailyKs];
  return {
    blocked,
    onset: simulation.onsetDay,
    monitors: [alerts, ...recipes.map((recipe) => recipe(timeline, simulation.span))],
  };
}

printHead(
  'Quiet year: days with a false alert',
  'Driftwatch',
  'Worst seed',
  'Blocked days',
  'Daily KS',
  'Hand-written',
);
for (const [name, setting] of Object.entries(QUIET_YEARS).filter(([name]) => isChosen(`quiet ${name}`))) {
  const runs = [];
  for (const seed of seeds(6)) runs.push(await run({ seed, days: 364, ...setting }));
  const days = (monitor) => runs.map(({ monitors }) => new Set(monitors[monitor]?.map(({ date }) => date)).size);
  const average = (monitor) => (runs[0].monitors[monitor] ? mean(days(monitor)).toFixed(1) : '-');
  printRow(
    name,
    average(0),
    Math.max(...days(0)),
    runs.flatMap(({ blocked }) => blocked).length,
    average(1),
    average(2),
  );
  for (const { date, check, subject, reason } of runs.flatMap(({ monitors }) => monitors[0]))
    console.error(`  ${date} ${check} ${subject ?? ''}: ${reason}`);
}

/** The median days to the first alert that the quiet run lacks, and how many runs raised one if not all did. */
function summary(delays) {
  const caught = delays.filter(Number.isFinite).sort((a, b) => a - b);
  if (caught.length === 0) return 'none';
  return `${caught[caught.length >> 1]}${caught.length < delays.length ? ` (${caught.length} of ${delays.length})` : ''}`;
}

const quietRuns = new Map();

async function delays(name, seed, setting) {
  const onset = 7 + (seed % 7);
  const options = { seed, features: 16, onset, days: onset + (name.includes('concept') ? 102 : 42), ...setting };
  const key = JSON.stringify(options);
  if (!quietRuns.has(key)) quietRuns.set(key, await run(options));
  const { monitors, onset: day } = await run({ ...options, incident: INCIDENTS[name] });
  const label = ({ date, check, subject }) => `${date} ${check} ${subject}`;
  return monitors.map((alerts, monitor) => {
    const anyway = new Set(quietRuns.get(key).monitors[monitor].map(label));
    return Math.min(...alerts.filter((alert) => !anyway.has(label(alert))).map(({ date }) => daysBetween(day, date)));
  });
}

printHead(
  'Incident: days to the first alert',
  'Driftwatch',
  'Daily KS',
  'Hand-written',
  'Driftwatch, 150 rows a day',
  'The same, in parties of 5',
);
for (const name of Object.keys(INCIDENTS).filter((name) => name !== 'slow_concept' && isChosen(`incident ${name}`))) {
  const columns = [];
  for (const setting of [{}, { rows: 150 }, { rows: 150, party: 5 }]) {
    const found = [];
    for (const seed of seeds(3)) found.push(await delays(name, seed, setting));
    columns.push(...(setting.rows ? [0] : [0, 1, 2]).map((monitor) => summary(found.map((each) => each[monitor]))));
  }
  printRow(name.replaceAll('_', ' '), ...columns);
}
