import { expect, test } from 'vitest';
import { advanceSignals } from '../../src/alerts/signals.js';
import { addDays } from '../../src/days/days.js';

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
      return changes.started.length ? '+' : changes.ended.length ? '-' : open.length ? '=' : ' ';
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
