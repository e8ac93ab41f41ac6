import { randomLcg } from 'd3-random';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { eachDay } from '../../src/days/days.js';
import { sameLabels, sameRows } from '../../src/history/fingerprint.js';
import { DayReader } from '../../src/history/read-days.js';
import { buildReferences } from '../../src/references/build-reference.js';
import { daysCovered, lastEventDay } from '../../src/warehouse/probes.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { expectReference } from './expected.js';
import { modelOf } from './tables.js';

const HOUR = 3_600_000;
// Clocks in London go forward on the 29th.
const [ZONE, SPAN] = ['Europe/London', { from: '2026-03-28', to: '2026-03-30' }];
const clock = (ms, timeZone = 'UTC') => new Date(ms).toLocaleString('sv', { timeZone });
const instant = (ms) => `${clock(ms)}+00:00`;

function someRows(count = 150) {
  const random = randomLcg(0.42);
  const pick = (options) => options[Math.floor(random() * options.length)];
  return Array.from({ length: count }, (_, id) => {
    const ms = Date.parse('2026-03-28T00:00:00Z') + Math.floor((id * 71 * 3600) / count) * 1000;
    return {
      id,
      ms,
      day: clock(ms, ZONE).slice(0, 10),
      at: instant(ms),
      score: random(),
      x: random() * 100 - 20,
      pick,
      random,
    };
  });
}

/** A scan and a recheck sum by different routes. If they disagreed, every recheck would scan the day again. */
async function expectRecheckToAgree(reader, built) {
  const days = eachDay(SPAN);
  const summed = await reader.totals(days, { withFeatures: true, withLabels: reader.isMature, rowsPerDay: 1 });
  const agreeing = [];
  await reader.scan(await reader.census(days, 1), {
    layoutOf: (version) => built.find((reference) => reference.version === version).layout,
    keep(scanned) {
      for (const [day, versions] of scanned) {
        const totals = versions.map(([version, found]) => [version, found.totals]);
        if (sameRows(totals, summed.get(day)) && sameLabels(totals, summed.get(day))) agreeing.push(day);
      }
    },
  });
  expect(agreeing.sort()).toEqual(days.filter((day) => summed.get(day).length > 0));
}

/** What every engine must count alike. `openPlace` gives somewhere to put tables. */
export function conformance(openPlace, { propertyRuns = 6 } = {}) {
  let place: { url?: string; add(types: object, rows: object[]): Promise<object> };
  beforeAll(async () => {
    place = await openPlace();
  });

  async function withModel(settings, work) {
    const model = modelOf({ reference: SPAN, ...settings }, place.url, ZONE);
    const warehouses = openWarehouses();
    return work(warehouses, model).finally(() => warehouses.close());
  }
  const references = (settings) =>
    withModel(settings, async (warehouses, model) => {
      const matureThrough = model.labels && SPAN.to;
      const built = await buildReferences(warehouses, model, model.reference, {
        now: new Date('2027-01-01'),
        matureThrough,
      });
      if (!model.reference.source) await expectRecheckToAgree(new DayReader(warehouses, model, matureThrough), built);
      return built;
    });
  const base = { id: 'bigint', at: 'timestamptz', score: 'double' };
  const roles = { id: 'id', time: 'at', score: 'score' };
  const binary = (row, values = {}) => ({
    ...row,
    values: { score: row.score, ...values },
    predicted: Number(row.score >= 0.5),
  });

  test('binary: missing values, retries, versions, segments, and joined Yes/No labels that repeat or conflict', async () => {
    const rows = someRows().map((row) => ({
      ...row,
      score: row.id % 31 === 5 ? row.pick([null, Number.NaN]) : row.score,
      x: row.id % 7 === 0 ? row.pick([null, Number.NaN, Infinity, -Infinity]) : row.x,
      visits: row.pick([0, 0, 0, 1, 2, 9]),
      spelled: row.pick(['1.5', '-2', '3e2', ' 7 ', 'none', null]),
      plan: row.pick(['basic', "o'neil", 'naïve', null]),
      tier: row.pick([1, 2.5, 3]),
      flag: row.pick([true, false]),
      region: row.id % 50 === 0 ? 'rare' : row.pick(['north', 'south']),
      version: row.id % 2 ? 'v1' : '1.10',
      label: row.pick(['Yes', 'No', 'yes', 'NO']),
      fate: row.pick(['once', 'once', 'once', 'once', 'twice', 'conflict', 'absent', 'odd']),
    }));
    const superseded = rows.filter(
      ({ id }) => id % 9 === 4 && clock(rows[id].ms - 1000, ZONE).startsWith(rows[id].day),
    );
    const retries = superseded.map((row) => ({ ...row, at: instant(row.ms - 1000), score: 0.999, x: 5000 }));
    const labels = rows.flatMap(({ id, label, fate }) =>
      ({ once: [label], twice: [label, label], conflict: ['Yes', 'No'], absent: [], odd: ['maybe'] })[fate].map(
        (outcome) => ({ ref: id, outcome }),
      ),
    );
    const types = {
      ...base,
      x: 'double',
      visits: 'integer',
      spelled: 'varchar',
      plan: 'varchar',
      tier: 'double',
      flag: 'boolean',
      region: 'varchar',
      version: 'varchar',
    };
    const built = await references({
      predictions: { ...(await place.add(types, [...retries, ...rows])), ...roles, version: 'version' },
      labels: {
        ...(await place.add({ ref: 'varchar', outcome: 'varchar' }, labels)),
        join: { id: 'ref' },
        label: 'outcome',
        delay: '1d',
      },
      features: {
        x: 'numeric',
        visits: 'numeric',
        spelled: 'numeric',
        plan: 'categorical',
        tier: 'categorical',
        flag: 'categorical',
        doubled: { type: 'numeric', sql: 'visits * 2' },
      },
      segments: ['region'],
    });
    const expected = rows.map(({ x, visits, spelled, plan, tier, flag, ...row }) => ({
      ...binary(row, { x, visits, spelled: Number.parseFloat(spelled), plan, tier, flag, doubled: visits * 2 }),
      actual: {
        absent: null,
        conflict: 'invalid',
        odd: 'invalid',
        once: Number(/y/i.test(row.label)),
        twice: Number(/y/i.test(row.label)),
      }[row.fate],
      segments: [row.region],
    }));
    expect(built.map(({ version }) => version).sort()).toEqual(['1.10', 'v1']);
    for (const reference of built) {
      expect([...reference.layout.segments[0].values].sort()).toEqual(['north', 'south']);
      expectReference(
        reference,
        expected.filter(({ version }) => version === reference.version),
      );
    }
  });

  test('more categories than one grouping holds, with two segments', async () => {
    const names = Array.from({ length: 9 }, (_, index) => `kind${index}`);
    const rows = someRows().map((row) => ({
      ...row,
      kinds: Object.fromEntries(names.map((name) => [name, row.pick([null, ...'abcdefghijkl'])])),
      region: row.pick(['north', 'south']),
      channel: row.pick(['web', 'shop', 'phone']),
    }));
    const types = {
      ...base,
      region: 'varchar',
      channel: 'varchar',
      ...Object.fromEntries(names.map((name) => [name, 'varchar'])),
    };
    const [reference] = await references({
      predictions: {
        ...(await place.add(
          types,
          rows.map((row) => ({ ...row, ...row.kinds })),
        )),
        ...roles,
      },
      features: Object.fromEntries(names.map((name) => [name, 'categorical'])),
      segments: ['region', 'channel'],
    });
    expectReference(
      reference,
      rows.map((row) => ({ ...binary(row, row.kinds), segments: [row.region, row.channel] })),
    );
  });

  test('a table of positives counts only events within the delay', async () => {
    const rows = someRows().map((row) => ({ ...row, after: row.pick([null, -1, 0, 47.5, 48, 48.5]) }));
    const events = rows
      .filter(({ after }) => after !== null)
      .map(({ id, ms, after }) => ({ id, ms: ms + after * HOUR, happened: instant(ms + after * HOUR) }));
    const settings = {
      predictions: { ...(await place.add(base, rows)), ...roles },
      labels: {
        ...(await place.add({ id: 'bigint', happened: 'timestamptz' }, [...events, events[0]])),
        event_time: 'happened',
        delay: '2d',
      },
    };
    const [reference] = await references(settings);
    expectReference(
      reference,
      rows.map((row) => ({ ...binary(row), actual: Number([0, 47.5, 48].includes(row.after)) })),
    );
    const last = await withModel(settings, async (warehouses, model) =>
      lastEventDay(await new DayReader(warehouses, model, SPAN.to).source(), new Date('2030-01-01')),
    );
    expect(last).toBe(clock(Math.max(...events.map(({ ms }) => ms)), ZONE).slice(0, 10));
  });

  test('multiclass', async () => {
    const classes = ['cat', 'dog', 'fox'];
    const rows = someRows().map((row) => {
      const cat = row.score;
      const dog = (1 - cat) * row.random();
      return {
        ...row,
        cat,
        dog,
        fox: row.id === 7 ? null : 1 - cat - dog,
        animal: row.pick([...classes, 'Cat', 'eel', null]),
      };
    });
    const types = { at: 'timestamptz', cat: 'double', dog: 'double', fox: 'double', animal: 'varchar' };
    const [reference] = await references({
      task: 'multiclass',
      predictions: { ...(await place.add(types, rows)), time: 'at', score: { cat: 'cat', dog: 'dog', fox: 'fox' } },
      labels: { label: 'animal', delay: '1d' },
    });
    const expected = rows.map(({ day, cat, dog, fox, animal }) => ({
      day,
      values: { 'score:cat': cat, 'score:dog': dog, 'score:fox': fox },
      predicted: [cat, dog, fox].indexOf(Math.max(cat, dog, fox)),
      actual: animal === 'eel' ? 'invalid' : animal && classes.indexOf(animal.toLowerCase()),
    }));
    expectReference(reference, expected);
  });

  test('regression, with a decimal column', async () => {
    const rows = someRows().map((row) => ({
      ...row,
      sold: row.id % 10 === 0 ? null : (row.x + row.score * 9).toFixed(2),
    }));
    const [reference] = await references({
      task: 'regression',
      predictions: {
        ...(await place.add({ at: 'timestamptz', x: 'double', sold: 'decimal(8,2)' }, rows)),
        time: 'at',
        prediction: 'x',
      },
      labels: { label: 'sold', delay: '1d' },
    });
    expectReference(
      reference,
      rows.map(({ day, x, sold }) => ({ day, values: { score: x }, actual: sold && Number(sold) })),
    );
  });

  test('times of every kind fall on the same days, across daylight saving', async () => {
    const lastMoment = { ms: Date.parse('2026-03-29T22:59:59Z'), day: '2026-03-29', score: 0.5, fraction: '.9999' };
    const rows = [...someRows(), lastMoment].map(({ ms, day, score, fraction = '' }) => ({
      day,
      score,
      zoneless: clock(ms, 'America/New_York') + fraction,
      zoneless_text: clock(ms, 'America/New_York').replace(' ', 'T') + fraction,
      zulu_text: `${clock(ms).replace(' ', 'T')}${fraction}Z`,
      offset_text: `${clock(ms + 5.5 * HOUR)}${fraction}+05:30`,
      day_text: day,
      day_number: Number(day.replaceAll('-', '')),
      seconds: ms / 1000 + Number(`0${fraction}`),
      milliseconds: ms,
      nanoseconds: `${ms}999000`,
      hour_number: clock(ms, 'America/New_York').replace(/\D/g, '').slice(0, 10),
      second_number: clock(ms, 'America/New_York').replace(/\D/g, ''),
      mixed: [ms, ms / 1000, day.replaceAll('-', '')][Math.floor(score * 3)],
    }));
    const types = {
      day: 'date',
      zoneless: 'timestamp',
      zoneless_text: 'varchar',
      zulu_text: 'varchar',
      offset_text: 'varchar',
      day_text: 'varchar',
      day_number: 'integer',
      seconds: 'double',
      milliseconds: 'bigint',
      nanoseconds: 'bigint',
      hour_number: 'integer',
      second_number: 'bigint',
      mixed: 'bigint',
    };
    const source = await place.add({ ...types, score: 'double' }, rows);
    for (const time of Object.keys(types)) {
      await withModel(
        { predictions: { ...source, time, time_zone: 'America/New_York', score: 'score' } },
        async (warehouses, model) => {
          const reader = new DayReader(warehouses, model, undefined);
          const totals = await reader.census(eachDay(SPAN), 1);
          expect(
            [...totals.values()].map(([[, { rows: count }]]) => count),
            time,
          ).toEqual(eachDay(SPAN).map((day) => rows.filter((row) => row.day === day).length));
          expect(await daysCovered(await reader.source(), new Date('2030-01-01')), time).toEqual(SPAN);
        },
      );
    }
  });

  test('words match however they are spelled, dates and intervals are numbers, and what matches nothing is refused', async () => {
    const rows = someRows(60).map((row) => {
      const [actual, flag] = [row.id % 2, Number(row.id % 3 === 0)];
      return {
        ...row,
        actual,
        flag,
        coded: actual ? '2.0' : '1',
        numpy: `${actual}.000000000000000000e+00`,
        word: actual ? 'Écarté' : 'kept',
        verdict: flag ? 'deny' : 'allow',
        signup: `1970-01-${10 + (row.id % 9)}`,
        wait: `${12 * (row.id % 5)} days`,
        sometimes: row.id % 4 ? row.at : null,
      };
    });
    const words = Object.fromEntries(['flag', 'coded', 'numpy', 'word', 'verdict'].map((name) => [name, 'varchar']));
    const hasIntervals = !place.url?.startsWith('trino:');
    const types = {
      ...base,
      ...words,
      signup: 'date',
      sometimes: 'timestamptz',
      wait: hasIntervals ? 'interval' : 'varchar',
    };
    const source = { ...(await place.add(types, rows)), ...roles };
    const build = (labels, predictions = {}, features = {}) =>
      references({ predictions: { ...source, ...predictions }, labels: { ...labels, delay: '1d' }, features });
    for (const labels of [
      { label: 'coded', positive: '2.00' },
      { label: 'numpy' },
      { label: 'word', positive: 'Écarté' },
    ]) {
      const features = { signup: 'numeric', ...(hasIntervals && { wait: 'numeric' }) };
      const prediction = labels.label === 'coded' ? undefined : 'flag';
      const expected = rows.map((row) => ({
        ...binary(row, { signup: 9 + (row.id % 9), wait: 12 * (row.id % 5) }),
        ...(prediction && { predicted: row.flag }),
      }));
      expectReference((await build(labels, { prediction }, features))[0], expected);
    }
    await expect(build({ label: 'word', positive: 'churned' })).rejects.toThrow('No label of m is "churned"');
    await expect(build({ label: 'word', positive: 'kept' }, { prediction: 'verdict' })).rejects.toThrow(
      '"verdict" mostly holds',
    );
    await expect(build({ label: 'numpy' }, {}, { word: 'numeric' })).rejects.toThrow(/"word".* a number/);
    const classes = { ...source, score: { KEPT: 'score', left: 'score' } };
    await expect(
      references({ task: 'multiclass', predictions: classes, labels: { label: 'word', delay: '1d' } }),
    ).rejects.toThrow('No label of m is "left"');
    await expect(build({ label: 'numpy' }, { time: 'word' })).rejects.toThrow(/"word".* not a (date or )?time/);
    await expect(build({ label: 'numpy' }, { time: 'sometimes' })).rejects.toThrow('no time in 15 of 60 rows');
  });

  test('odd column names and category values stay text', async () => {
    const pieces = [
      "'",
      '"',
      '\\',
      ';',
      '--',
      '/*',
      '$$',
      '$1',
      '?',
      '%s',
      ')',
      ',',
      '.',
      ' or ',
      'select',
      'é',
      '値',
      '😀',
    ];
    const odd = fc
      .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 })
      .map((parts) => `a${parts.join('')}z`);
    const property = fc.asyncProperty(
      odd,
      fc.uniqueArray(odd, { minLength: 3, maxLength: 3 }),
      async (column, [version, ...values]) => {
        const rows = someRows(40).map((row) => ({ ...row, version, [column]: values[row.id % 2] }));
        const [reference] = await references({
          predictions: {
            ...(await place.add({ ...base, version: 'varchar', [column]: 'varchar' }, rows)),
            ...roles,
            version: 'version',
          },
          labels: { label: column, positive: values[1], delay: '1d' },
          features: { [column]: 'categorical' },
          segments: [column],
        });
        expect(reference.version).toBe(version);
        expect(reference.layout.columns[1].bins.levels.map(({ name }) => name).sort()).toEqual([...values].sort());
        expectReference(
          reference,
          rows.map((row) => ({
            ...binary(row, { [column]: row[column] }),
            actual: row.id % 2,
            segments: [row[column]],
          })),
        );
      },
    );
    await fc.assert(property, { seed: 5, numRuns: propertyRuns, endOnFailure: true });
  });

  test('the same rows in another order give the same layout and sample, which rows that are alike do not bias', async () => {
    const random = randomLcg(0.7);
    // The first day has no two rows alike. On the second, a third of the rows are one row, with either label.
    const rows = Array.from({ length: 5200 }, (_, id) => {
      const [day, isTwin] = [28 + (id % 2), id % 6 === 1];
      const [score, x] = isTwin ? [0.999, 0] : [Math.floor(9000 * random()) / 1e4, Math.floor(1000 * random())];
      return { at: `2026-03-${day}`, score, x, y: Number(random() < 0.5) };
    });
    const build = async (ordered) => {
      const source = await place.add({ at: 'date', score: 'double', x: 'integer', y: 'integer' }, ordered);
      const predictions = { ...source, time: 'at', score: 'score' };
      return (await references({ predictions, labels: { label: 'y', delay: '0d' }, features: { x: 'numeric' } }))[0];
    };
    const [one, other] = [await build(rows), await build(rows.toReversed())];
    const samples = ({ days }) => ['2026-03-28', '2026-03-29'].map((day) => days.get(day).sample);
    expect([other.layout, samples(other)]).toEqual([one.layout, samples(one)]);

    const [plain, withTwins] = samples(one).map(({ bins }) => [...bins[0]]);
    const top = Math.max(...withTwins);
    const shareOfTwins = (bins) => bins.filter((bin) => bin === top).length / bins.length;
    for (const part of [withTwins, withTwins.slice(0, 600), withTwins.filter((_, row) => row % 3 === 0)])
      expect(Math.abs(shareOfTwins(part) - 1 / 3)).toBeLessThan(0.06);
    for (const { length } of [plain, withTwins]) expect(Math.abs(length - 1900)).toBeLessThan(100);
  });
}
