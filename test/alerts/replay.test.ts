import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { replayDays } from '../../src/alerts/replay.js';
import { dayOf, openAfter, replayed, verdictsOf } from '../support/verdicts.js';

/** A character a day: + starts, - recovers, S is superseded, = stays open. */
function story(lines, start?) {
  const mark = ({ started, ended, open }) =>
    started.length ? '+' : ended.length ? (ended[0].supersededBy ? 'S' : '-') : open.length ? '=' : ' ';
  return replayed(lines, start).map(mark).join('');
}

test.each([
  ['a value hovering at its limit alerts once', '.BnBnnnnB', ' +======='],
  ['three calm days end a quality finding, and it can start again', 'B...B', '+==-+'],
  ['a relapse restarts the count', 'B..n...', '+=====-'],
  ['days that cannot be judged are no recovery', 'B??????', '+======'],
])('%s', (_, days, expected) => expect(story({ 'null_rate x': days })).toBe(expected));

test('drift needs a calm week', () => expect(story({ 'psi x': 'B.......' })).toBe('+======-'));

test('a signal that is no longer watched ends', () =>
  expect(story({ 'null_rate x': 'B', 'null_rate y': '....' })).toBe('+==-'));

test('drift measured on a blocked batch opens nothing', () =>
  expect(openAfter({ 'psi x': 'BB', 'unit y': 'XX' }).map(({ breach }) => breach.check)).toEqual(['unit']));

describe('across versions', () => {
  test('one fault is one signal, and the worst speaks for it', () =>
    expect(openAfter({ 'psi x v1': 'BB', 'psi x v2': ' W', 'psi x v3': '..' })).toMatchObject([
      { since: dayOf(0), breach: { version: 'v2' }, versions: ['v1', 'v2'] },
    ]));

  test.each([
    ['performance ends with its version', 'realised roc_auc', 'BB', '  ..', '+=S '],
    ['so does a broken score', 'null_rate score', 'XX', '  ..', '+=S '],
    ['an input is the next version’s too', 'psi x', 'BB', '  .......', '+=======-'],
    ['so is a broken input', 'null_rate x', 'XX', '  ...', '+===-'],
    ['a successor that is as bad carries it on', 'realised roc_auc', 'BB', '  BB', '+==='],
    ['a successor must be judged, and calm', 'realised roc_auc', 'BB', '  ?n.', '+===S'],
    ['a version that still has traffic is not superseded', 'mean_score x', 'B.......', '........', '+======-'],
    ['a sound version does not speak for one that could not be judged', 'gap x', 'B????????', '.........', '+========'],
  ])('%s', (_, name, first, second, expected) =>
    expect(story({ [`${name} v1`]: first, [`${name} v2`]: second })).toBe(expected),
  );
});

describe('when days are judged again', () => {
  const toldOf = (lines, changes = {}) => ({
    signals: openAfter(lines).map((signal) => ({ ...signal, ...changes })),
    through: dayOf(1),
  });

  test.each([
    ['still near its limit stays open', 'BB', '.n', [0]],
    ['breaching on the next day is the same breach', 'BB', '..B', [0]],
    ['breaching later is a new one', 'BB', '...B', [3]],
    ['now calm ends at once', 'BB', '..', []],
    ['of a broken batch ends with the repair', 'XX', 'nn', []],
  ])('an erased signal that is %s', (_, first, again, ages) => {
    const open = openAfter({ 'null_rate x': again }, { told: toldOf({ 'null_rate x': first }) });
    expect(open.map(({ since }) => since)).toEqual(ages.map(dayOf));
  });

  test.each([
    ['ends as soon as it is inside the new limit', 'n', '-'],
    ['waits to be judged', '??n', '==-'],
    ['is ordinary again once it has breached', 'Bn', '=='],
  ])('under new rules a signal %s', (_, days, expected) => {
    const told = toldOf({ 'psi x': 'B' }, { lapsed: true });
    expect(story({ 'psi x': days }, { open: told.signals })).toBe(expected);
  });

  test('without labels, the signals on them stand as they were told', () => {
    const told = toldOf({ 'realised roc_auc': '.B' });
    const open = openAfter({ 'gap roc_auc': 'B' });
    expect(openAfter({ 'psi x': '..........' }, { open, told, withoutLabels: true })).toEqual(told.signals);
  });
});

describe('any history', () => {
  const DAYS = 40;
  // Runs of one state, since signals end only after several calm days.
  const line = (states) =>
    fc
      .array(fc.tuple(fc.constantFrom(...states), fc.integer({ min: 1, max: 8 })), { minLength: 1, maxLength: 12 })
      .map((runs) => runs.reduce((text, [state, days]) => text + state.repeat(days), ''))
      .map((text) => text.padEnd(DAYS, '.').slice(0, DAYS));
  const history = fc.record({
    'null_rate x': line('XBn...? '),
    'psi x v1': line('WBn..? '),
    'psi x v2': line('Bn..? '),
    'realised roc_auc v1': line('Bn.?  '),
    'realised roc_auc v2': line('Bn..? '),
  });
  const looks = fc.array(fc.record({ back: fc.nat(10), on: fc.nat(9) }), { minLength: 1, maxLength: 12 });
  const byKey = (signals) => signals.toSorted((a, b) => a.key.localeCompare(b.key));

  test('gives the same signals in pieces, each going back over judged days, as at once', () =>
    fc.assert(
      fc.property(history, looks, (lines, steps) => {
        const verdicts = verdictsOf(lines);
        const stored = [];
        for (const { back, on } of [...steps, { back: 0, on: DAYS }]) {
          const [judged, from] = [stored.length, Math.max(0, stored.length - back)];
          const start = { open: stored[from - 1], told: { signals: stored.at(-1) ?? [], through: dayOf(judged - 1) } };
          const again = [...replayDays(verdicts.slice(from, judged + on), start)];
          stored.splice(from, DAYS, ...JSON.parse(JSON.stringify(again.map(({ open }) => open))));
        }
        expect(stored.map(byKey)).toEqual(replayed(lines).map(({ open }) => byKey(open)));
      }),
      { seed: 13, numRuns: 200 },
    ));

  test('has one open signal for each breach on a sound batch, and ends each that it starts at most once', () =>
    fc.assert(
      fc.property(history, (lines) => {
        let balance = 0;
        for (const { verdict, open, started, ended } of replayed(lines)) {
          balance += started.length - ended.length;
          const checks = open.map(({ breach }) => breach.check);
          expect([checks.length, new Set(checks).size]).toEqual([balance, balance]);
          for (const { check, status } of verdict.results)
            if (status === 'breach' && !verdict.blocked) expect(checks).toContain(check);
        }
      }),
      { seed: 13, numRuns: 100 },
    ));
});
