import { expect, test } from 'vitest';
import { addDays } from '../../src/days/days.js';
import { advanceSignals, afterRevision } from '../../src/incidents/signals.js';

const STATES = {
  B: { status: 'breach', severity: 1.2 },
  n: { status: 'ok', severity: 0.9 },
  '.': { status: 'ok', severity: 0.1 },
  '?': { status: 'not_evaluable' },
};

/** One character a day in, and one out: + starts, - recovers, = stays open. */
function story(days, { check = 'null_rate', blocked = false } = {}) {
  let open = [];
  return [...days]
    .map((state, index) => {
      const changes = advanceSignals(open, {
        day: addDays('2026-01-01', index),
        blocked,
        results: [{ check, subject: 'x', ...STATES[state] }],
      });
      open = changes.open;
      return changes.started.length ? '+' : changes.recovered.length ? '-' : open.length ? '=' : ' ';
    })
    .join('');
}

test.each([
  ['a value hovering at its limit alerts once', '.BnBnnnnB', ' +======='],
  ['three calm days end a quality finding, and it can start again', 'B...B', '+==-+'],
  ['a relapse restarts the count', 'B..n...', '+=====-'],
  ['days that cannot be judged are no recovery', 'B??????', '+======'],
])('%s', (_, days, expected) => expect(story(days)).toBe(expected));

test('drift needs a calm week', () => expect(story('B.......', { check: 'psi' })).toBe('+======-'));

test('drift measured on a blocked batch opens nothing', () =>
  expect(story('BB', { check: 'psi', blocked: true })).toBe('  '));

test.each([
  ['still near its limit stays open', 'n', false, ['2026-01-01']],
  ['breaching again is the same breach', 'B', false, ['2026-01-01']],
  ['now calm ends at once', '.', false, []],
  ['no longer judged ends', '?', false, []],
  ['of a broken batch ends', 'n', true, []],
])('a signal that changed data erased and that is %s', (_, state, blocks, ages) => {
  const on = (day, result) => ({ day, blocked: false, results: [{ check: 'null_rate', subject: 'x', ...result }] });
  const told = advanceSignals([], on('2026-01-01', { ...STATES.B, blocks })).open;
  const latest = on('2026-01-04', STATES[state]);
  expect(afterRevision(advanceSignals([], latest).open, told, latest).map(({ since }) => since)).toEqual(ages);
});
