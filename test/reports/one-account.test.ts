import { expect, test } from 'vitest';
import { accountOf } from '../../src/account/account.js';
import { replayLedger } from '../../src/account/replay.js';
import { addDays } from '../../src/days/days.js';
import { reportHtml } from '../../src/messages/html/report.js';
import { loadWording } from '../../src/messages/wording.js';
import { reportOn } from '../../src/reports/report.js';
import { timelineOf } from '../support/count-in-memory.js';
import { INCIDENTS, simulate } from '../support/simulate.js';
import { parse, tableUnder, texts } from './reading.js';

const say = loadWording();
const plain = (text) => text.replaceAll('`', '');
const numberIn = (text) => Number(/-?[\d,.]*\d/.exec(text)[0].replaceAll(',', ''));
const isNear = (shown, exact) => Math.abs(shown - exact) <= 0.0006 + 0.006 * Math.abs(exact);

test.each([
  ['binary', 21],
  ['multiclass', 22],
  ['regression', 23],
])("a %s model's report has the account's state, advice, figures and limits, whenever it ends", async (task, seed) => {
  // An input drifts for three weeks, a column is lost for three days, and then outcomes change for good.
  let age = 0;
  const incident = {
    latent(z, today) {
      age = today;
      if (age >= 0 && age < 21) z[0] += 1.5;
    },
    stored: (row) => age >= 60 && age < 63 && INCIDENTS.all_null.stored(row),
    truth: (values) => (age >= 80 ? 2.5 * INCIDENTS.concept.truth(values) : 0),
  };
  const simulation = simulate({ task, seed, days: 170, rows: 150, features: 8, delay: 14, onset: 30, incident });
  const { span, onsetDay } = simulation;
  const timeline = timelineOf(simulation);
  const days = [...replayLedger(timeline, span)];
  const states = new Set();

  for (const to of [-3, 15, 61, 135].map((offset) => addDays(onsetDay, offset))) {
    const account = accountOf(timeline.model, days.find(({ verdict }) => verdict.day === to).ledger());
    const report = await reportOn(timeline, { from: span.from, to }, { now: new Date(0) });
    const page = parse(reportHtml(report));
    const state = say(`health.${account.health}`);
    states.add(account.health);

    expect(page.querySelector('.verdict').className).toBe(`verdict ${account.health}`);
    expect(texts(page, '.verdict p')).toEqual([expect.stringContaining(state), expect.any(String), expect.any(String)]);
    expect(tableUnder(page, 'record')[0][1]).toBe(state);
    expect(texts(page, '.advice')).toEqual(
      account.advice ? [`What to do: ${plain(say(`advice.${account.advice}`))}`] : [],
    );
    if (account.diagnosis) expect(report.episodes.at(-1).from).toBe(account.diagnosis.began);

    const rows = tableUnder(page, 'figures');
    for (const result of Object.values(account.measures)) {
      if (result.value === null || result.check === 'label_coverage') continue;
      const [, value, , standing] = rows.find(([name]) => name === plain(say('signal.name', { ...result, task })));
      expect(isNear(numberIn(value), result.value), `${to} ${result.check}`).toBe(true);
      if (result.limit) expect(isNear(numberIn(standing), result.limit.value), `${to} ${standing}`).toBe(true);
    }
    for (const episode of page.querySelectorAll('.episode')) expect(episode.querySelector('svg')).not.toBeNull();
  }
  expect([...states]).toEqual(expect.arrayContaining(['breach', 'blocked']));
});
