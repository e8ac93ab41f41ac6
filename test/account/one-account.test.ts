import { randomLcg } from 'd3-random';
import { describe, expect, test } from 'vitest';
import { accountOf } from '../../src/account/account.js';
import { keepLedger } from '../../src/account/ledger.js';
import { judgeAlerts } from '../../src/alerts/judge.js';
import { thresholdsOf, UNWORDED } from '../../src/alerts/thresholds.js';
import { addDays, eachDay } from '../../src/days/days.js';
import { isBreaching } from '../../src/incidents/findings.js';
import { leadOf } from '../../src/incidents/incident.js';
import { stepIncidents } from '../../src/incidents/step.js';
import { statusAnswer } from '../../src/messages/answers.js';
import { digestMessage, digestReplies } from '../../src/messages/digest.js';
import { homeView } from '../../src/messages/home.js';
import { incidentDetail, incidentMessage } from '../../src/messages/incident.js';
import { performanceAnswer } from '../../src/messages/performance.js';
import { reviewMessage } from '../../src/messages/review.js';
import { forTask, loadWording } from '../../src/messages/wording.js';
import { openReview } from '../../src/reviews/review.js';
import { evidenceOf } from '../../src/threads/track-review.js';
import { timelineOf } from '../support/count-in-memory.js';
import { said } from '../support/said.js';
import { INCIDENTS, simulate } from '../support/simulate.js';

const say = loadWording();
const stored = (value) => JSON.parse(JSON.stringify(value));

/** A year in which an input drifts for a month, a column is lost for three days, and then outcomes change for good. */
function yearOf(task, seed) {
  let age = 0;
  const incident = {
    latent(z, today) {
      age = today;
      if (age >= 0 && age < 30) z[0] += 1.5;
    },
    stored: (row) => age >= 90 && age < 93 && INCIDENTS.all_null.stored(row),
    truth: (values) => (age >= 170 ? 2.5 * INCIDENTS.concept.truth(values) : 0),
  };
  const onset = 60 + (seed % 7);
  const simulation = simulate({ task, seed, days: 365, rows: 150, features: 8, delay: 14, onset, incident });
  const timeline = timelineOf(simulation, { settings: task === 'binary' ? { cost_per_flagged: '40 USD' } : {} });
  const verdicts = eachDay(simulation.span).map((day) => judgeAlerts(timeline, day));
  const thresholds = thresholdsOf(timeline.model, UNWORDED).map((threshold) => ({ ...threshold, version: 1 }));
  const days = [...keepLedger(timeline, verdicts, { thresholds })];
  const accounts = days.map((day) => accountOf(timeline.model, day.ledger()));
  return { ...simulation, timeline, verdicts, thresholds, accounts };
}

const FIGURE =
  /((?:Estimated|Realised) [A-Z]+|[A-Z]+ gap|Drift \(PSI\) in `\w+`|Mean (?:score|prediction)(?: of `\w+`)?)(?: \([a-z][^)]+\))?(?: is|:) \*?(-?[\d.,]*\d)(.*)/;
const DATES = /\d+(?:–\d+)? [A-Z][a-z]{2}(?: \d{4})?(?: – \d+ [A-Z][a-z]{2}(?: \d{4})?)?/;
const numberIn = (text) => text && Number(text.replaceAll(',', ''));

/** Each figure that a reader would take from some text. */
const figuresIn = (text) =>
  text.split('\n').flatMap((line) => {
    const [, name, value, rest] = FIGURE.exec(line) ?? [];
    const limit = /(?:limit|floor)(?: of)? (-?[\d.,]*\d)/.exec(rest)?.[1];
    return name ? { name, value: numberIn(value), dates: DATES.exec(rest)[0], limit: numberIn(limit) } : [];
  });

const nameOf = (task, result) => figuresIn(`${say('signal.name', { ...result, task })} is 0 1 Jan`)[0]?.name;
const isNear = (shown, exact) => Math.abs(shown - exact) <= 0.0006 + 0.006 * Math.abs(exact);

describe.each([
  ['binary', 11],
  ['multiclass', 12],
  ['regression', 13],
])('a simulated year of a %s model, seed %i', (task, seed) => {
  let known: ReturnType<typeof yearOf>;
  const year = () => {
    known ??= yearOf(task, seed);
    return known;
  };

  test('has the same state, figures, dates, limits and advice on every surface, each day', () => {
    const { timeline, accounts } = year();
    const { model } = timeline;
    const seen = { states: new Set(), advice: new Set(), figures: 0, charts: 0 };
    let [open, lastNumber] = [[], 0];
    for (const account of accounts) {
      const { through, health, advice, findings, measures, watching } = account;
      const now = new Date(`${addDays(through, 1)}T09:00Z`);
      const steps = stepIncidents(model, account, now, { open, lastNumber });
      open = steps.flatMap(({ after }) => (after.closedAt ? [] : after));
      lastNumber = Math.max(lastNumber, ...steps.map(({ after }) => after.number));
      const summary = { ...account, snoozes: [], overdue: [] };
      const status = statusAnswer(say, [summary], []);
      const withState = [
        status,
        digestMessage(say, [summary], through, { seq: 1, hash: '' }),
        ...digestReplies(say, [summary]),
        performanceAnswer(forTask(say, task), summary),
        homeView(say, [summary], [], []),
      ];
      const review = reviewMessage(say, openReview(model, 1, evidenceOf(account, 0), now), model);
      const lead = leadOf(open);
      const thread = lead ? [incidentMessage(say, [lead]), incidentDetail(say, lead, account)] : [];

      for (const shown of withState) expect(said(shown), through).toContain(say(`icon.${health}`));
      if (advice)
        for (const shown of [status, review, thread[1]])
          expect(said(shown), through).toContain(say(`advice.${advice}`));
      expect(said(review).includes('Broken data'), through).toBe(health === 'blocked');

      // A thread, and a review's triggers, also tell of breaches that are over. Those are history.
      const past = [...findings.filter((one) => !isBreaching(one)), ...(lead?.past ?? [])].map(({ breach }) =>
        nameOf(task, breach),
      );
      const told = [...thread, review].flatMap((shown) => figuresIn(said(shown).replace(/It began with.*/, '')));
      const figures = [
        ...withState.flatMap((shown) => figuresIn(said(shown))),
        ...told.filter(({ name }) => !past.includes(name)),
      ];
      const truths = [...findings.map(({ latest }) => latest), ...watching, ...Object.values(measures)];
      for (const figure of figures) {
        expect(figure, through).toEqual(figures.find(({ name }) => name === figure.name));
        const { value, limit } = truths.find((one) => nameOf(task, one) === figure.name);
        expect(
          isNear(figure.value, value) && (!limit || isNear(figure.limit, limit.value)),
          `${through} ${figure.name}`,
        ).toBe(true);
      }

      for (const { title, chart } of [...withState, ...thread].flatMap(({ blocks }) =>
        blocks.filter((block) => block.chart),
      )) {
        const figure = figures.find(
          ({ name }) => !past.includes(name) && title.startsWith(`${name.replaceAll('`', '')},`),
        );
        if (!figure) continue;
        const [value, limit] = chart.series.map(({ data }) => data.at(-1));
        expect(
          isNear(figure.value, value.value) && (!limit || isNear(figure.limit, limit.value)),
          `${through} ${title}`,
        ).toBe(true);
        expect(figure.dates, `${through} ${title}`).toContain(value.label);
        seen.charts++;
      }
      seen.states.add(health);
      seen.advice.add(advice);
      seen.figures += figures.length;
    }
    expect([...seen.states]).toEqual(expect.arrayContaining(['ok', 'breach', 'blocked', 'easing']));
    expect([...seen.advice]).toEqual(expect.arrayContaining(['fix_data', 'retrain']));
    expect(Math.min(seen.figures / 10, seen.charts / 4)).toBeGreaterThan(365);
  });

  test('dates each trouble once and near its true start, so that its spend only grows', () => {
    const { accounts, onsetDay } = year();
    for (const [at, { diagnosis, through }] of accounts.entries()) {
      const before = accounts[at - 1]?.diagnosis;
      if (!diagnosis || !before || diagnosis.because.blocks !== before.because.blocks) continue;
      expect(diagnosis.began, through).toBe(before.began);
      expect(diagnosis.spend?.amount ?? 0, through).toBeGreaterThanOrEqual(before.spend?.amount ?? 0);
    }
    const beganBy = (age) => accounts.find(({ through }) => through === addDays(onsetDay, age)).diagnosis.began;
    expect([beganBy(20), beganBy(92)]).toEqual([onsetDay, addDays(onsetDay, 90)]);
    expect(Math.abs(Date.parse(beganBy(230)) - Date.parse(addDays(onsetDay, 170)))).toBeLessThan(8 * 86_400_000);
  });

  test('gives the same account through stored runs of any length, some of which judge days again', () => {
    const { timeline, verdicts, thresholds, accounts } = year();
    const random = randomLcg(seed / 100);
    const eves = [];
    let ledger: object | undefined;
    for (let next = 0; next < verdicts.length; ) {
      const from = Math.max(0, next - Math.floor(4 * random()));
      next = Math.min(verdicts.length, next + 1 + Math.floor(12 * random()));
      const { open, onsets } = eves[from - 1] ?? {};
      const start = { thresholds, open, before: ledger && { ...ledger, onsets: onsets ?? {} } };
      const days = [...keepLedger(timeline, verdicts.slice(from, next), start)];
      for (const [at, day] of days.entries()) eves[from + at] = stored({ open: day.open, onsets: day.brief.onsets });
      ledger = stored(days.at(-1).ledger());
      expect(stored(accountOf(timeline.model, ledger))).toEqual(stored(accounts[next - 1]));
    }
  });
});
