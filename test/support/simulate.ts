import { randomLcg, randomNormal } from 'd3-random';
import { addDays } from '../../src/days/days.js';
import { retrained, surroundings } from './surroundings.js';

export const FIRST_DAY = '2023-01-02';
export const REFERENCE_DAYS = 91;
export const CLASSES = ['low', 'mid', 'high'];

const WEIGHTS = [0.7, -0.6, 0.5, 0.45, -0.4, 0.35, 0.3, -0.25];
const WEEKDAY_VOLUME = [1.25, 1.2, 1.1, 1.1, 1, 0.75, 0.6];
const PLANS = ['basic', 'plus', 'team', 'business', 'enterprise'];
const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const within = (z) => Math.max(-3.5, Math.min(3.5, z));

/** How a latent normal value is stored, and how the model reads the stored value back. */
const KINDS = [
  { store: (z) => Math.round(Math.exp(3.5 + 0.5 * z) * 100) / 100, read: (x) => (Math.log(x) - 3.5) / 0.5 },
  { store: (z) => Math.round((200 + 30 * z) * 1000) / 1000, read: (x) => (x - 200) / 30 },
  { store: (z) => Math.max(0, Math.round(4 + 2.5 * z)), read: (x) => (x - 4) / 2.5 },
  {
    store: (z) => PLANS[Math.max(0, Math.min(4, Math.floor(z * 1.2 + 2)))],
    read: (x) => (PLANS.indexOf(x) - 1.5) / 1.2,
    categorical: true,
  },
  {
    store: (z) => (z > 0.7 ? Math.round(Math.exp(1 + z) * 100) / 100 : 0),
    read: (x) => (x > 0 ? Math.log(x) - 1 : -0.4),
  },
];
const kindOf = (feature) => KINDS[feature % KINDS.length];
const seen = (values, feature) => (values[feature] === null ? 0 : within(kindOf(feature).read(values[feature])));

/** The model's outputs for a linear signal, and a label drawn where the world's signal is `truth`. */
const TASKS = {
  binary: (signal, truth, lot) => ({ outputs: [sigmoid(signal - 1.7)], label: Number(lot < sigmoid(truth - 1.7)) }),
  multiclass(signal, truth, lot) {
    const shares = (value) => {
      const odds = [Math.exp(-value), 1.3, Math.exp(value - 0.5)];
      return odds.map((one) => one / (odds[0] + odds[1] + odds[2]));
    };
    const [low, mid] = shares(truth);
    return { outputs: shares(signal), label: lot < low ? 0 : lot < low + mid ? 1 : 2 };
  },
  // The noise grows with the first feature, so the loss depends on the inputs.
  regression: (signal, truth, lot, first) => ({
    outputs: [100 + 10 * signal],
    label: 100 + 10 * truth + 3 * Math.exp(0.4 * first) * Math.log(lot / (1 - lot)),
  }),
};

/** `latent` moves the inputs, `truth` changes the world, `stored` breaks the pipeline and `logged` breaks only the log. */
export const INCIDENTS = {
  all_null: { stored: (row) => row.values.fill(null, 5, 6) },
  half_null: { stored: (row) => row.lot < 0.5 && row.values.fill(null, 1, 3) },
  cents: { stored: (row) => row.values.fill(row.values[5] * 100, 5, 6) },
  constant: { stored: (row) => row.values.fill(200, 6, 7) },
  renamed_category: { stored: (row) => row.values[3] === 'plus' && row.values.fill('Plus', 3, 4) },
  missing_batch: { keeps: (_lot, age) => age > 0 },
  partial_batch: { keeps: (lot, age) => age > 0 || lot < 0.4 },
  drift: { latent: (z) => z.fill(z[0] + 0.6, 0, 1) },
  small_drift: { latent: (z) => z.fill(z[0] + 0.3, 0, 1) },
  creep: {
    latent(z, age) {
      for (const [feature, weight] of WEIGHTS.entries()) z[feature] += 0.01 * weight * (age + 1);
    },
  },
  flagged_jump: { bias: 0.8 },
  shuffled_feature: { stored: (row, other) => row.values.fill(other.clean[0], 0, 1) },
  shuffled_scores: { logged: (row, other) => Object.assign(row, { outputs: other.cleanOutputs }) },
  concept: { truth: (values) => -WEIGHTS[0] * seen(values, 0) },
  mild_concept: { truth: (values) => -WEIGHTS[2] * seen(values, 2) },
  slow_concept: { truth: (values, age) => -1.3 * WEIGHTS[0] * seen(values, 0) * Math.min(1, age / 120) },
  harmless: { latent: (z) => z.fill(z[15] + 1, 15, 16) },
};

/**
 * A model in production: thirteen reference weeks and then `days` more. The first eight features matter, and all are
 * correlated through three shared factors. Every input wobbles from week to week and differs at weekends. With
 * `party` above 1, rows come in parties of about that size which share their inputs, as group bookings do.
 * With `retrains`, a new version takes all the traffic in each week after the reference. See `surroundings` for seasons,
 * weather, storms, counters, growth and holidays.
 * An incident uses the quiet run's random numbers, so the two differ by the incident alone.
 */
export function simulate({
  seed,
  days,
  rows = 1000,
  features = 41,
  wobble = 0.03,
  task = 'binary',
  correlation = 0.5,
  party = 1,
  delay = 60,
  incident = {},
  onset = 0,
  retrains = false,
  ...outside
}) {
  const dates = Array.from({ length: REFERENCE_DAYS + days }, (_, day) => addDays(FIRST_DAY, day));
  const world = surroundings(dates, { seed, ...outside });
  const uniform = randomLcg(seed / 1000 + 0.0001);
  const normal = randomNormal.source(uniform)();
  const drifting = (size) => {
    let level = normal();
    const weeks = Array.from({ length: 100 }, () => {
      level = 0.6 * level + 0.8 * normal();
      return level;
    });
    const cycle = Array.from({ length: 700 }, (_, day) => size * (weeks[Math.floor(day / 7)] + 0.3 * normal()));
    return dates.map((_, day) => cycle[day % cycle.length]);
  };
  const [volume, baseRate] = [drifting(wobble), drifting(wobble)];
  const columns = Array.from({ length: features }, () => ({
    weekend: 0.07 * normal(),
    level: drifting(wobble),
    gaps: drifting(0.1),
  }));
  const signalOf = (values, weights) =>
    weights.reduce((sum, weight, feature) => sum + weight * seen(values, feature), 0);
  const shifts = world.map(({ shift }) => columns.map((_, at) => shift(at)));
  const own = Math.sqrt(1 - correlation);

  function inputs(day, age, edit) {
    const factors = [normal(), normal(), normal()].map((factor) => factor * Math.sqrt(correlation));
    const z = columns.map(
      ({ weekend, level }, at) =>
        own * normal() + factors[at % 3] + level[day] + (day % 7 > 4 ? weekend : 0) + shifts[day][at],
    );
    edit.latent?.(z, age);
    return z.map((value, at) =>
      at % 4 === 2 && uniform() < 0.015 * Math.exp(columns[at].gaps[day]) ? null : kindOf(at).store(value),
    );
  }

  function* eachDay() {
    const recent = new Array(50).fill({ clean: inputs(0, 0, {}), cleanOutputs: TASKS[task](0, 0, 0.5, 0).outputs });
    for (let day = 0; day < REFERENCE_DAYS + days; day++) {
      const age = day - REFERENCE_DAYS - onset;
      const edit = age >= 0 ? incident : {};
      const expected = rows * WEEKDAY_VOLUME[day % 7] * Math.exp(volume[day] + 0.03 * normal()) * world[day].volume;
      const week = retrains ? Math.max(0, Math.floor((day - REFERENCE_DAYS) / 7) + 1) : 0;
      const weights = week > 0 ? retrained(WEIGHTS, seed, week) : WEIGHTS;
      const batch = [];
      for (let left = Math.round(expected + Math.sqrt(expected) * normal()); left > 0; left--) {
        const clean = party > 1 && uniform() > 1 / party ? recent.at(-1).clean : inputs(day, age, edit);
        const row = { clean, values: [...clean], lot: uniform() };
        const truth = world[day].truth(signalOf(clean, WEIGHTS)) + baseRate[day] + (edit.truth?.(clean, age) ?? 0);
        edit.stored?.(row, recent[0]);
        Object.assign(
          row,
          TASKS[task](
            signalOf(row.values, weights) + (edit.bias ?? 0),
            truth,
            Math.max(1e-9, uniform()),
            seen(clean, 0),
          ),
        );
        row.cleanOutputs = row.outputs;
        edit.logged?.(row, recent[0]);
        recent.push(row);
        recent.shift();
        if (edit.keeps?.(row.lot, age) ?? true) batch.push(row);
      }
      yield { day: dates[day], rows: batch, version: retrains ? `v${week}` : undefined };
    }
  }

  const names = columns.map((_, at) => `f${String(at).padStart(3, '0')}`);
  const outputs = {
    binary: { score: 'out0' },
    multiclass: { score: { low: 'out0', mid: 'out1', high: 'out2' } },
    regression: { prediction: 'out0' },
  };
  const model = {
    task,
    owner: 'U0OWNER',
    predictions: { table: 'scores', time: 'day', ...outputs[task], ...(retrains && { version: 'version' }) },
    ...(outside.holidays && { holidays: world.filter(({ isHoliday }) => isHoliday).map(({ day }) => day) }),
    labels: { label: 'label', delay: `${delay}d` },
    reference: { from: FIRST_DAY, to: addDays(FIRST_DAY, REFERENCE_DAYS - 1) },
    features: Object.fromEntries(
      names.map((name, at) => [
        name,
        { type: kindOf(at).categorical ? 'categorical' : 'numeric', importance: Math.abs(WEIGHTS[at] ?? 0) },
      ]),
    ),
  };
  const span = { from: addDays(FIRST_DAY, REFERENCE_DAYS), to: addDays(FIRST_DAY, REFERENCE_DAYS + days - 1) };
  return { model, names, span, world, days: eachDay(), onsetDay: addDays(span.from, onset) };
}
