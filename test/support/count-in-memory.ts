import { parseConfig } from '../../src/config/load.js';
import { calendarOf } from '../../src/days/calendar.js';
import { addDays, eachDay } from '../../src/days/days.js';
import { newBaseline, newTrack } from '../../src/measures/timeline.js';
import { cached } from '../../src/plumbing/memo.js';
import { binOf } from '../../src/profile/bins.js';
import { cellKey, mergeCells } from '../../src/profile/cells.js';
import { numericBins, probabilityEdges, SCORE_RANGE } from '../../src/profile/edges.js';
import { emptyProfile } from '../../src/profile/profile.js';
import { columnRoles } from '../../src/warehouse/rows.js';
import { FIRST_DAY, REFERENCE_DAYS } from './simulate.js';

export function modelFrom(model, url = 'postgres://127.0.0.1/unused') {
  const text = JSON.stringify({ channel: 'C0TEST', warehouses: { main: url }, models: { m: model } });
  return parseConfig(text, 'driftwatch.yaml', { env: {}, webhooks: false }).models[0];
}

const columnOf = (row, column) =>
  column < row.outputs.length ? row.outputs[column] : row.values[column - row.outputs.length];

export function layoutFrom(model, rows) {
  const outputs = model.predictions.outputs.length;
  const probabilities = model.task !== 'regression';
  const columns = columnRoles(model).map(({ name, numeric }, column) => {
    const values = rows.map((row) => columnOf(row, column)).filter((value) => value !== null);
    if (numeric) {
      const sorted = Float64Array.from(values).sort();
      const options =
        column < outputs && probabilities ? { range: SCORE_RANGE, extra: [...probabilityEdges(), 0.5] } : {};
      return { name, bins: numericBins(sorted.length, (rank) => sorted[rank], options) };
    }
    const counts = new Map();
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
    const levels = [...counts].sort((a, b) => b[1] - a[1]).map(([value]) => ({ key: value, name: value }));
    return { name, bins: { type: 'categorical', levels } };
  });
  const sampled = [...columns.keys()].slice(0, outputs + 8);
  return { salt: '', columns, outputs, probabilities, ranking: [], sampled, segments: [] };
}

function binFor(bins, value) {
  if (value === null) return -1;
  if (bins.type === 'numeric') return binOf(bins.edges, value);
  const level = bins.levels.findIndex(({ name }) => name === value);
  return level < 0 ? bins.levels.length : level;
}

function outcomesOf({ label, outputs }, predicted, probabilities) {
  if (probabilities) {
    const errors = outputs.map((score, output) => [
      `brier${output}`,
      (score - Number(label === (outputs.length > 1 ? output : 1))) ** 2,
    ]);
    return { labelled: 1, label, [`predicted ${predicted} actual ${label}`]: 1, ...Object.fromEntries(errors) };
  }
  const error = outputs[0] - label;
  const relative = Math.abs(error / label);
  return {
    labelled: 1,
    label,
    error,
    absolute: Math.abs(error),
    squared: error ** 2,
    fourth: error ** 4,
    nonZero: 1,
    relative,
    relativeSquared: relative ** 2,
  };
}

/** A day's profile, counted row by row. It is the second opinion on the SQL, and spares simulations a warehouse. */
export function profileOf(layout, rows) {
  const { outputs, probabilities, sampled } = layout;
  const profile = { ...emptyProfile(layout), rows: rows.length, outcomes: { invalid: 0 } };
  const binned = layout.columns.map(({ bins }, index) => {
    const column = profile.columns[index];
    let [first, varies] = [undefined, false];
    const found = rows.map((row) => {
      const value = columnOf(row, index);
      const bin = binFor(bins, value);
      if (bin < 0) return bin;
      column.counts[bin]++;
      if (bins.type === 'numeric') column.sum += value;
      first ??= value;
      varies ||= value !== first;
      return bin;
    });
    if (first !== undefined && !varies) column.constant = bins.type === 'numeric' ? first : binFor(bins, first);
    return found;
  });
  const predicted = rows.map((row) =>
    outputs > 1 ? row.outputs.indexOf(Math.max(...row.outputs)) : Number(probabilities && row.outputs[0] >= 0.5),
  );
  for (let output = 0; output < outputs && probabilities; output++) {
    const [scored, cells] = [outputs > 1 ? output : 1, new Map()];
    for (const [at, { label }] of rows.entries()) {
      const key = cellKey(binned[output][at], predicted[at] === scored, Number(label === scored));
      cells.set(key, (cells.get(key) ?? 0) + 1);
    }
    profile.cells[output] = mergeCells(profile.columns[output].counts.length, [new Float64Array([...cells].flat())]);
  }
  for (const [at, row] of rows.entries()) {
    const sums = outcomesOf(row, predicted[at], probabilities);
    for (const name in sums) profile.outcomes[name] = (profile.outcomes[name] ?? 0) + sums[name];
  }
  const outcome = rows.map((row) => (probabilities ? row.label : row.outputs[0] - row.label));
  profile.sample = {
    bins: sampled.map((column) => new Int16Array(binned[column].slice(0, 2000))),
    outcome: new Float64Array(outcome.slice(0, 2000)),
  };
  return profile;
}

/** The timeline of a simulation. `onDay` sees each day's rows, which are not kept. Its versions share one reference. */
export function timelineOf(simulation, { settings = {}, onDay = () => {} } = {}) {
  const model = modelFrom({ ...simulation.model, ...settings });
  const reference = Array.from({ length: REFERENCE_DAYS }, () => simulation.days.next().value);
  const layout = layoutFrom(
    model,
    reference.flatMap(({ rows }) => rows),
  );
  const [days, versions] = [new Map(), new Map()];
  for (const source of [reference, simulation.days]) {
    for (const { day, rows, version } of source) {
      onDay(day, rows);
      if (rows.length === 0) continue;
      days.set(day, profileOf(layout, rows));
      cached(versions, version, () => new Map()).set(day, days.get(day));
    }
  }
  const span = { from: FIRST_DAY, to: addDays(FIRST_DAY, REFERENCE_DAYS - 1) };
  const baseline = newBaseline(layout, new Map([...days].filter(([day]) => day <= span.to)), {
    span,
    ownSource: false,
  });
  return {
    model,
    references: [],
    tracks: [...versions].map(([version, own]) => newTrack(model, baseline, own, { version })),
    calendar: calendarOf(model.calendar.regions, model.calendar.occasions),
    accepted: [],
    firstDay: FIRST_DAY,
    known: new Set(eachDay({ from: FIRST_DAY, to: simulation.span.to })),
    matureThrough: simulation.span.to,
    feedEndsEarly: new Set(),
  };
}
