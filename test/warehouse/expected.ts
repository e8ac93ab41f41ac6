import { createHash } from 'node:crypto';
import { expect } from 'vitest';

/*
 * Counts rows in plain JavaScript, sharing nothing with the product but the bins. A row here is
 * { day, values: { subject: value }, predicted, actual, segments }, where `actual` is null if unknown, or 'invalid'.
 */

const known = (value) => typeof value === 'number' && Number.isFinite(value);
const sum = (values) => values.reduce((a, b) => a + b, 0);

function binOf({ salt }, bins, value) {
  if (bins.type === 'numeric') return known(value) ? bins.edges.filter((edge) => edge <= value).length : -1;
  if (value === null) return -1;
  const key = createHash('md5').update(`${salt}${value}`).digest('hex').slice(0, 16);
  const level = bins.levels.findIndex((candidate) => candidate.key === key);
  return level < 0 ? bins.levels.length : level;
}

function tally(keys) {
  const counts = {};
  for (const [key, rows] of keys) counts[key] = (counts[key] ?? 0) + rows;
  return counts;
}

function expectColumns(layout, profile, rows) {
  expect(profile.rows).toBe(rows.length);
  layout.columns.forEach(({ name, bins }, index) => {
    const values = rows.map((row) => row.values[name]);
    const expected = tally(values.map((value) => [binOf(layout, bins, value), 1]).filter(([bin]) => bin >= 0));
    const { counts, sum: total } = profile.columns[index];
    expect(tally([...counts.entries()].filter(([, count]) => count > 0)), name).toEqual(expected);
    if (bins.type === 'numeric') expect(total, name).toBeCloseTo(sum(values.filter(known)), 8);
  });
}

function expectOutcomes(layout, profile, rows) {
  const outputs = layout.columns.slice(0, layout.outputs);
  const labelledFor = (name) => rows.filter(({ actual, values }) => known(actual) && known(values[name]));
  const labelled = labelledFor(outputs[0].name);
  const { outcomes } = profile;
  expect(outcomes.labelled).toBe(labelled.length);
  expect(outcomes.invalid).toBe(rows.filter(({ actual }) => actual === 'invalid').length);
  expect(outcomes.label).toBeCloseTo(sum(labelled.map(({ actual }) => actual)), 8);
  if (!layout.probabilities) {
    const errors = labelled.map(({ values, actual }) => values.score - actual);
    expect(outcomes.absolute).toBeCloseTo(sum(errors.map(Math.abs)), 8);
    expect(outcomes.squared).toBeCloseTo(sum(errors.map((error) => error ** 2)), 6);
    return;
  }
  outputs.forEach(({ name, bins }, output) => {
    const own = outputs.length === 1 ? 1 : output;
    const brier = sum(labelledFor(name).map(({ values, actual }) => (values[name] - Number(actual === own)) ** 2));
    expect(outcomes[`brier${output}`]).toBeCloseTo(brier, 8);
    const key = ({ values, predicted, actual }) =>
      (binOf(layout, bins, values[name]) * 2 + Number(predicted === own)) * 3 +
      (known(actual) ? Number(actual === own) : 2);
    const cells = [...profile.cells[output]];
    expect(tally(cells.flatMap((cell, at) => (at % 2 === 0 ? [[cell, cells[at + 1]]] : [])))).toEqual(
      tally(rows.filter(({ values }) => known(values[name])).map((row) => [key(row), 1])),
    );
  });
}

// Engines return rows in any order. A row without a score has no outcome to speak of.
function expectSample(layout, { bins, outcome }, rows) {
  const line = (rowBins, result) =>
    rowBins.slice(0, layout.outputs).includes(-1) ? `${rowBins}` : `${rowBins} ${result.toFixed(6)}`;
  const expected = rows.map(({ values, actual }) =>
    line(
      layout.sampled.map((index) => binOf(layout, layout.columns[index].bins, values[layout.columns[index].name])),
      !known(actual) ? Number.NaN : layout.probabilities ? actual : values.score - actual,
    ),
  );
  const found = Array.from(outcome, (result, row) =>
    line(
      bins.map((column) => column[row]),
      result,
    ),
  );
  expect(found.sort()).toEqual(expected.sort());
}

function expectBins(layout, rows) {
  for (const { name, bins } of layout.columns) {
    const values = rows.map((row) => row.values[name]);
    if (bins.type === 'categorical') {
      expect(bins.levels, name).toHaveLength(new Set(values.filter((value) => value !== null)).size);
      continue;
    }
    const sorted = values.filter(known).sort((a, b) => a - b);
    for (let tenth = 1; tenth < 10; tenth++) {
      const rank = (tenth * (sorted.length - 1)) / 10;
      const [low, high] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
      const decile = low + (rank % 1) * (high - low);
      expect(Math.min(...bins.psiEdges.map((edge) => Math.abs(edge - decile))), name).toBeLessThan(1e-9);
    }
  }
}

export function expectReference({ layout, days }, rows) {
  expectBins(layout, rows);
  expect([...days.keys()].sort()).toEqual([...new Set(rows.map(({ day }) => day))].sort());
  for (const [day, profile] of days) {
    const ofDay = rows.filter((row) => row.day === day);
    expectColumns(layout, profile, ofDay);
    expectSample(layout, profile.sample, ofDay);
    if (ofDay[0].actual !== undefined) expectOutcomes(layout, profile, ofDay);
    for (const [index, { values }] of layout.segments.entries()) {
      const coarse = layout.columns.map(({ name, bins }, index) => ({
        name,
        bins: index < layout.outputs ? bins : { ...bins, edges: bins.psiEdges },
      }));
      profile.segments[index].forEach((group, at) => {
        const members = ofDay.filter(({ segments }) =>
          values.includes(segments[index]) ? segments[index] === values[at] : at === values.length,
        );
        expect(group.rows).toBe(members.length);
        expect(group.columns.map(({ counts }) => sum(counts))).toEqual(
          coarse.map(({ name, bins }) => members.filter((row) => binOf(layout, bins, row.values[name]) >= 0).length),
        );
        if (members[0]?.actual !== undefined) expectOutcomes(layout, group, members);
      });
    }
  }
}
