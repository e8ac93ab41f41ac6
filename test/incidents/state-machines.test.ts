import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { acceptedPeriods, advanceMutes, muteOf } from '../../src/incidents/mutes.js';
import { isWorthTelling, mergeNews, newsOf } from '../../src/incidents/news.js';
import { stepIncidents } from '../../src/incidents/step.js';
import { type Retrains, withArrival } from '../../src/incidents/versions.js';
import { newsMessage } from '../../src/messages/news.js';
import { loadWording } from '../../src/messages/wording.js';
import { advanceReview, openReview } from '../../src/reviews/review.js';
import { migratedIncident } from '../../src/store/older-documents.js';
import { dayOf, openAfter, replayed } from '../support/verdicts.js';

const NOW = new Date('2026-01-20T09:00Z');
const ACT = { by: 'U0RISK', name: 'Risk lead', at: NOW.toISOString(), reason: 'A new market.' };
const MODEL = {
  name: 'churn',
  task: 'binary',
  owner: 'U0OWNER',
  channel: 'C0MODELS',
  features: [],
  labels: {},
  predictions: { source: { kind: 'file', file: 'scores.csv' } },
  review: { expiresAfterMs: 1e9 },
};
const NOTHING = { worsened: [], woken: [], passed: [], revised: [], rulesChanged: false, ended: [] };

/** The steps that each trouble in turn brings, with their news. */
function stepsThrough(troubles, ended = []) {
  let [open, lastNumber] = [[], 0];
  return troubles.map((given) => {
    const trouble = { findings: [], ...given };
    const steps = stepIncidents(MODEL, trouble, NOW, { open, lastNumber });
    open = steps.map(({ after }) => after).filter(({ closedAt }) => !closedAt);
    lastNumber += steps.filter(({ opened }) => opened).length;
    return steps.map((step) => ({ ...step, news: newsOf(step, MODEL, trouble, { ...NOTHING, ended }) }));
  });
}
const newsThrough = (troubles, ended?) => stepsThrough(troubles, ended).map(([{ news }]) => news);
const troublesOf = (lines) => replayed(lines).map(({ open }) => ({ findings: open }));

describe('incidents', () => {
  /** Each incident's topic, first day, subjects and ending. */
  function storyOf(lines) {
    const told = [];
    for (const [day, steps] of stepsThrough(troublesOf(lines)).entries()) {
      for (const { after, news } of steps) {
        const subjects = [...after.findings, ...after.past].map(({ breach }) => breach.subject).sort();
        told[after.number - 1] = [after.topic, told[after.number - 1]?.[1] ?? day, subjects.join(''), news.closed];
      }
    }
    return told.map((parts) => parts.join(' ').trim());
  }

  test.each([
    ['a break during drift', { 'psi a': 'BBBBBB', 'unit b': '.X....' }, ['change 0 a', 'broken 1 b recovered']],
    ['drift after a break', { 'psi a': '..BBBB', 'unit b': '.X....' }, ['broken 1 b recovered', 'change 2 a']],
    ['a second column that breaks', { 'unit a': 'XXX', 'unit b': '..X' }, ['broken 0 a', 'broken 2 b']],
    [
      'one batch with lesser faults',
      { 'unit a': 'XX', 'range b': 'BB', 'unseen c': '.B' },
      ['broken 0 ab', 'change 1 c'],
    ],
    ['a fault that grows into a break', { 'null_rate a': 'BBX' }, ['change 0 a moved', 'broken 2 a']],
    ['a column that breaks again while easing', { 'unit a': 'X.X' }, ['broken 0 a moved', 'broken 2 a']],
  ])('are opened by cause: %s', (_, lines, story) => expect(storyOf(lines)).toEqual(story));

  test('hold every open signal once, and each block that begins is in a new one', () => {
    const line = (letters) => fc.string({ unit: fc.constantFrom(...letters), minLength: 20, maxLength: 20 });
    const lines = fc.record({ 'psi a': line('BWn...?'), 'unit b': line('XB....?'), 'null_rate c': line('XBn...') });
    const blocks = (findings = []) => findings.filter(({ latest }) => latest.blocks).map(({ key }) => key);
    const keysOf = (findings) => findings.map(({ key }) => key).sort();
    const property = fc.property(lines, (given) => {
      const troubles = troublesOf(given);
      for (const [day, steps] of stepsThrough(troubles).entries()) {
        const { findings } = troubles[day];
        expect(keysOf(steps.flatMap(({ after }) => after.findings))).toEqual(keysOf(findings));
        const begun = blocks(findings).filter((key) => !blocks(troubles[day - 1]?.findings).includes(key));
        expect(steps.flatMap(({ opened, after }) => (opened ? blocks(after.findings) : [])).sort()).toEqual(
          begun.sort(),
        );
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test('of version 0.1.0, which held all that was wrong, keep it and tell nothing again', () => {
    const [, second, third] = troublesOf({ 'psi a': 'BBB', 'unit b': '.XX', 'unit c': '..X' });
    const stored = { model: 'churn', number: 4, channel: 'C0MODELS', thread: 'old', openedAt: ACT.at, causes: [] };
    const told = { ...stored, findings: second.findings, past: [], labelFailure: 'Gone.', acknowledgedBy: 'U0RISK' };
    const look = ({ findings }) => {
      const trouble = { findings, failure: { of: 'labels', message: 'Gone.' } };
      return stepIncidents(MODEL, trouble, NOW, { open: [migratedIncident(told)], lastNumber: 4 }).map((step) => [
        step.after.thread,
        isWorthTelling(newsOf(step, MODEL, trouble, NOTHING)),
      ]);
    };
    expect(look(second)).toEqual([['old', false]]);
    expect(look(third)).toEqual([
      ['old', false],
      ['incident/C0MODELS/churn/5', true],
    ]);
  });

  test('share a thread for the same error only while the other model still has it', () => {
    const failing = { findings: [], failure: { of: 'checks', message: 'Connection refused.' } };
    const [[{ after: other }]] = stepsThrough([failing]);
    const threadBeside = (one) =>
      stepIncidents({ ...MODEL, name: 'b' }, failing, NOW, { open: [one], lastNumber: 0 })[0].after.thread;
    expect(threadBeside(other)).toBe(other.thread);
    expect(threadBeside({ ...other, failure: { of: 'labels', message: 'No such table.' } })).not.toBe(other.thread);
  });
});

describe('news', () => {
  const failing = (of) => ({ failure: of && { of, message: 'Connection refused.' } });

  test.each([
    ['checks', 'checks', undefined, undefined],
    ['checks', 'labels', 'labels', 'checks'],
    ['checks', undefined, undefined, 'checks'],
    ['labels', 'labels', undefined, undefined],
    ['labels', 'checks', 'checks', undefined],
    ['labels', undefined, undefined, 'labels'],
  ])('from failing %s to failing %s tells of %s, and that %s work again', (first, second, failed, resumed) => {
    const [, news] = newsThrough([failing(first), failing(second)]);
    expect([news.failure?.of, news.resumed, isWorthTelling(news)]).toEqual([failed, resumed, first !== second]);
  });

  test('that waited for Slack keeps no failure that is over', () => {
    const [older, newer] = newsThrough([failing('checks'), failing(undefined)]);
    expect(mergeNews(older, newer)).toMatchObject({ failure: undefined, resumed: 'checks', closed: 'resumed' });
  });

  test('says which version superseded a signal, and does not call it recovered', () => {
    const [first, second] = replayed({ 'realised roc_auc v1': 'B', 'realised roc_auc v2': ' .' });
    const [, news] = newsThrough([{ findings: first.open }, { findings: second.open }], second.ended);
    const words = JSON.stringify(newsMessage(loadWording(), [news], false));
    expect(words).toMatch(/Superseded by version v2.*\(version v1\).*Resolved/);
    expect(words).not.toContain('No longer breaching');
  });
});

describe('the period that Expected accepts', () => {
  /** It is pressed on the third day, and the bot looks daily. */
  function acceptedAfter(days, until?, segment?) {
    const [, , { open }, ...rest] = replayed({ 'null_rate x': days });
    let responses = { mutes: [muteOf({ ...open[0], breach: { ...open[0].breach, segment } }, ACT, until)] };
    for (const day of rest) responses = advanceMutes(responses, day.open, day.ended, NOW);
    return responses;
  }

  test.each([
    ['starts with the breach, and has no end while the mute holds', '.BBB', undefined],
    ['ends when the signal recovers', '.BBB.....', dayOf(6)],
    ['leaves out a much worse day', '.BBBWW', dayOf(3)],
  ])('%s', (_, days, to) =>
    expect(acceptedPeriods(acceptedAfter(days))).toEqual([{ check: 'null_rate', subject: 'x', from: dayOf(1), to }]),
  );

  test('is not made by a snooze, or for one segment', () => {
    expect(acceptedPeriods(acceptedAfter('.BBB...', new Date('2026-02-01')))).toEqual([]);
    expect(acceptedPeriods(acceptedAfter('.BBB', undefined, { column: 'region', value: 'north' }))).toEqual([]);
  });

  test('outlasts a year, and no more than 420 days', () => {
    const keptOn = (day) => advanceMutes(acceptedAfter('.BBB...'), [], [], new Date(dayOf(day))).accepted.length;
    expect([keptOn(426), keptOn(427)]).toEqual([1, 0]);
  });
});

describe('a built-in threshold that an upgrade gives another scale', () => {
  const finding = (version, severity, value, builtIn = 'beyond chance') => {
    const [signal] = openAfter({ 'gap roc_auc': 'B' });
    const breach = { ...signal.breach, severity, value, baseline: 0 };
    return { ...signal, breach, latest: breach, threshold: { version, builtIn, opensReview: true } };
  };

  test('ends no mute, which a value twice as bad on the new scale still does', () => {
    const upgraded = advanceMutes({ mutes: [muteOf(finding(1, 1.2, 0.05), ACT)] }, [finding(2, 5, 0.05)], [], NOW);
    expect(upgraded.worsened).toEqual([]);
    expect(advanceMutes(upgraded, [finding(2, 10, 0.1)], [], NOW).worsened).toHaveLength(1);
  });

  test.each([
    ['keeps approvals while the value holds', finding(2, 5, 0.06), 1],
    ['voids them if it doubles', finding(2, 9, 0.11), 0],
    ['voids them if the owner takes the threshold over', finding(2, 1.2, 0.05, ''), 0],
  ])('%s', (_, later, approvals) => {
    const evidence = (one) => ({ day: dayOf(0), findings: [one], measures: [], referenceChoice: 1 });
    const review = { ...openReview(MODEL, 1, evidence(finding(1, 1.2, 0.05)), NOW), approvals: [ACT] };
    expect(advanceReview(review, evidence(later), NOW).approvals).toHaveLength(approvals);
  });
});

test.each([
  [1, 1],
  [7, 1],
  [30, 13],
])('a year of retrains every %i days takes %i messages', (every, messages) => {
  const firsts = new Set();
  let retrains: Retrains | undefined;
  for (let day = 0; day < 365; day += every) {
    retrains = withArrival(retrains, { version: `v${day}`, day: dayOf(day), rows: 1, share: 1 });
    firsts.add(retrains.first.day);
  }
  expect(firsts.size).toBe(messages);
});
