import { mean } from 'simple-statistics';
import { judgeAlerts } from '../src/alerts/judge.js';
import { breachesOn, replayDays, verdictsOver } from '../src/alerts/replay.js';
import { daysBetween } from '../src/days/days.js';
import { timelineOf } from '../test/support/count-in-memory.js';
import { INCIDENTS, simulate } from '../test/support/simulate.js';
import { dailyKs, handWritten } from './recipes.js';
import { isChosen, printHead, printRow, seeds } from './table.js';

const SEASONAL = { seasons: 1, weather: 0.25, storms: 8, counters: 2, holidays: 'quiet', growth: 0.005 };

const QUIET_YEARS = {
  '1,000 rows a day': {},
  '150 rows a day': { rows: 150 },
  '7,000 rows a day, 17 features': { rows: 7000, features: 17 },
  'Double wobble': { wobble: 0.06 },
  'Rows in parties of 5, 150 a day': { rows: 150, party: 5 },
  Multiclass: { task: 'multiclass', features: 17 },
  Regression: { task: 'regression', features: 17 },
  Seasons: { features: 17, seasons: 1 },
  'Daily weather': { features: 17, weather: 0.25 },
  '8 storms a year': { features: 17, storms: 8 },
  'Counters that only rise': { features: 17, counters: 2 },
  'No batch on holidays': { features: 17, holidays: 'closed' },
  'A small batch on holidays': { features: 17, holidays: 'quiet' },
  'Growth of 3% a week': { features: 17, rows: 300, growth: 0.03 },
  'Weekly retrains': { features: 17, retrains: true },
  'Seasonal: seasons, weather, storms, counters, holidays and growth': { features: 17, ...SEASONAL },
  'Seasonal, with weekly retrains': { features: 17, ...SEASONAL, retrains: true },
};

/** The alerts of Driftwatch, the daily KS test and the hand-written recipe on one simulation. */
function run(options) {
  const simulation = simulate(options);
  const timeline = timelineOf(simulation);
  const [alerts, blocked, inBreach] = [[], [], []];
  for (const replayed of replayDays(verdictsOver(simulation.span, (day) => judgeAlerts(timeline, day)))) {
    const { verdict, started } = replayed;
    alerts.push(...started.map(({ breach }) => ({ ...breach, date: verdict.day })));
    if (verdict.blocked) blocked.push(verdict.day);
    inBreach.push(Number(breachesOn(replayed).length > 0));
  }
  const recipes = timeline.model.task === 'binary' ? [dailyKs, handWritten] : [dailyKs];
  return {
    blocked,
    shareInBreach: mean(inBreach),
    onset: simulation.onsetDay,
    monitors: [alerts, ...recipes.map((recipe) => recipe(timeline, simulation.span))],
  };
}

printHead(
  'Quiet year: days with a false alert',
  'Driftwatch',
  'Worst seed',
  'Days in breach',
  'Blocked days',
  'Daily KS',
  'Hand-written',
);
for (const [name, setting] of Object.entries(QUIET_YEARS).filter(([name]) => isChosen(`quiet ${name}`))) {
  const runs = [];
  for (const seed of seeds(6)) runs.push(run({ seed, days: 364, ...setting }));
  const days = (monitor) => runs.map(({ monitors }) => new Set(monitors[monitor]?.map(({ date }) => date)).size);
  const average = (monitor) => (runs[0].monitors[monitor] ? mean(days(monitor)).toFixed(1) : '-');
  printRow(
    name,
    average(0),
    Math.max(...days(0)),
    `${(100 * mean(runs.map(({ shareInBreach }) => shareInBreach))).toFixed(1)}%`,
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

function delays(name, seed, setting) {
  const onset = 7 + (seed % 7);
  const options = { seed, features: 16, onset, days: onset + (name.includes('concept') ? 102 : 42), ...setting };
  const key = JSON.stringify(options);
  if (!quietRuns.has(key)) quietRuns.set(key, run(options));
  const { monitors, onset: day } = run({ ...options, incident: INCIDENTS[name] });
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
  'Driftwatch, seasonal',
);
for (const name of Object.keys(INCIDENTS).filter((name) => name !== 'slow_concept' && isChosen(`incident ${name}`))) {
  const columns = [];
  for (const setting of [{}, { rows: 150 }, { rows: 150, party: 5 }, SEASONAL]) {
    const found = [];
    for (const seed of seeds(3)) found.push(delays(name, seed, setting));
    columns.push(
      ...(Object.keys(setting).length > 0 ? [0] : [0, 1, 2]).map((monitor) =>
        summary(found.map((each) => each[monitor])),
      ),
    );
  }
  printRow(name.replaceAll('_', ' '), ...columns);
}
