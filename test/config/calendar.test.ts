import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/load.js';
import { calendarOf } from '../../src/days/calendar.js';
import { eachDay } from '../../src/days/days.js';

const text = (top, own = '') => `channel: C1
${top}
models:
  m:
    owner: U1
    predictions: { file: scores.csv, time: at, score: p }
    reference: { from: 2026-01-01, to: 2026-01-31 }
    ${own}`;

function calendar(top, own) {
  const { regions, occasions } = parseConfig(text(top, own), 'd.yaml', { env: {}, webhooks: false }).models[0].calendar;
  return calendarOf(regions, occasions);
}

const holidaysOf = (on, year) =>
  eachDay({ from: `${year}-01-01`, to: `${year}-12-31` })
    .filter((day) => on(day)?.kind === 'holiday')
    .map((day) => day.slice(5))
    .join(' ');

// As their governments published them, with the weekend days that were substituted.
test.each([
  ['gb-eng', 2021, '01-01 04-02 04-05 05-03 05-31 08-30 12-25 12-26 12-27 12-28'],
  ['US', 2023, '01-01 01-02 01-16 02-20 05-29 06-19 07-04 09-04 10-09 11-10 11-11 11-23 12-25'],
  ['DE-BW', 2024, '01-01 01-06 03-29 04-01 05-01 05-09 05-20 05-30 10-03 11-01 12-25 12-26'],
])('the holidays of %s in %i', (region, year, days) => {
  expect(holidaysOf(calendar(`holidays: [${region}]`), year)).toBe(days);
});

test('lunar holidays, long ones and half days', () => {
  expect(calendar('holidays: [CN]')('2024-02-10')).toEqual({ kind: 'holiday', name: 'Spring Festival' });
  expect(holidaysOf(calendar('holidays: [RU]'), 2024)).toMatch(/^01-01 01-02 01-03 01-04 01-05 01-06 01-07 01-08 02/);
  expect(['11', '12', '13'].map((day) => calendar('holidays: [IL]')(`2024-10-${day}`)?.kind)).toEqual([
    undefined,
    'holiday',
    undefined,
  ]);
  expect(calendar('holidays: [DE]')('2024-12-24').kind).toBe('event');
  expect(calendar('holidays: [DE, 2024-12-24]')('2024-12-24').kind).toBe('holiday');
  expect(calendar('holidays: [CN]')('0001-02-10')).toBeUndefined();
});

test("a model's holidays replace the top level's, and its events add to them", () => {
  const top = 'holidays: [US]\nevents: [{ name: Sale, from: 2027-11-24, to: 2027-11-29 }]';
  const days = ['2027-11-23', '2027-11-24', '2027-11-25', '2027-11-29', '2027-11-30'];
  const names = (own) => days.map((day) => calendar(top, own)(day)?.name);
  expect(names()).toEqual([undefined, 'Sale', 'Thanksgiving Day', 'Sale', undefined]);
  expect(names('holidays: [2027-11-23]')).toEqual(['Holiday', 'Sale', 'Sale', 'Sale', undefined]);
  expect(names('events: [{ name: Launch, from: 2027-11-30 }]').slice(3)).toEqual(['Sale', 'Launch']);
});

test.each([
  ['holidays: [GB-EN]', /^d.yaml:2: holidays.0 is "GB-EN", which is not a known region. Did you mean "GB-ENG"\?$/],
  ['holidays: [uk]', /Did you mean "GB"/],
  ['holidays: [England]', /Use an ISO 3166 code/],
  ['holidays: [2027-02-30]', /cannot be "2027-02-30". Write a calendar day/],
  ['holidays: US', /Write a list/],
  ['events: [{ name: Sale, from: 2027-11-26, to: 2027-11-25 }]', /events.0.to is before "from"/],
  ['events: [{ name: Sale, from: 2027-11-26, to: 2028-11-29 }]', /events.0 is too long. Keep it to 45 days/],
  ['events: [{ from: 2027-11-26 }]', /events.0.name is missing/],
])('%s is refused', (top, message) => expect(() => calendar(top)).toThrow(message));

test('the library is loaded only for a region', () => {
  const script = `import { createRequire } from 'node:module';
    import { parseConfig } from './dist/config/load.js';
    parseConfig(process.argv[1], 'd.yaml', { env: {} });
    console.log(Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes('date-holidays')));`;
  const loads = (top) => execFileSync('node', ['--input-type=module', '-e', script, text(top)], { encoding: 'utf8' });
  expect([loads('holidays: [2027-04-30]'), loads('holidays: [US]')]).toEqual(['false\n', 'true\n']);
});
