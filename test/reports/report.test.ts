import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { reportHtml } from '../../src/messages/html/report.js';
import { buildReport, modelReport } from '../../src/reports/report.js';
import { LATER, newSite, WEEK } from '../support/site.js';
import { scratchFolder } from '../support/stage.js';
import { parse, tableUnder, texts } from './reading.js';

const JUST_AFTER = new Date('2026-04-06T12:00:00Z');

async function read(options, now = LATER, span = WEEK) {
  const site = await newSite(options);
  const html = await modelReport(site.sources, site.model, span, { now });
  expect(html).not.toMatch(/undefined|NaN|Invalid Date|\[object/);
  return { html, page: parse(html) };
}

test('the command writes one file that needs nothing else', async () => {
  const threshold = { check: 'psi', above: 0.3, why: 'Prices vary.', action: 'Ask billing.', owner: 'U0BILLING' };
  const site = await newSite({
    columns: { plan: "case when live and i < 300 then 'plan 0' else 'plan ' || i % 4 end" },
    model: { thresholds: [threshold] },
  });
  const out = path.join(scratchFolder(), 'report.html');
  expect(await site.cli('report', 'm', '--out', out)).toMatchObject({ code: 0, stdout: '' });
  const page = parse(fs.readFileSync(out, 'utf8'));

  expect(page.querySelectorAll('script, link, [src], [href]:not([href^="#"])')).toHaveLength(0);
  expect(texts(page, 'div.verdict p')).toEqual([
    'As of 5 Apr 2026, the model is breaching its limits, and needs attention.',
    'It has not been well since about 30 Mar 2026.',
    'In that time, plan was more often “plan 0”, but no loss of performance has been shown so far.',
  ]);
  expect(texts(page, '.verdict')[1]).toContain('no predictions since 5 Apr 2026');
  // Shares went from a quarter each to 13/16 and three of 1/16.
  const psi = ((13 / 16 - 1 / 4) * Math.log(13 / 4) + 3 * (1 / 16 - 1 / 4) * Math.log(1 / 4)).toFixed(2);
  expect(tableUnder(page, 'record')[0].slice(0, 5)).toEqual([
    '30 Mar – 5 Apr 2026',
    'breaching',
    '2,800',
    '0.5',
    `${psi} plan`,
  ]);
  expect(tableUnder(page, 'inputs')[0].join()).toMatch(/^plan.*1\.44,.*above the limit of 0.3.*25%.*81\.3%/);
  expect(tableUnder(page, 'thresholds')[0]).toEqual([
    'Drift (PSI)',
    'above 0.3',
    'Prices vary.',
    'Ask billing. Owner: U0BILLING',
  ]);
  expect(texts(page, '.episode figure:has(svg) figcaption').join()).toContain('Drift (PSI) in plan');

  expect(await site.cli('report', 'm', '--out', 'absent/report.html')).toMatchObject({ code: 2 });
});

test('what is not known is never called fine', async () => {
  const young = await read({}, JUST_AFTER);
  expect(texts(young.page, 'p').join()).toContain('Outcomes do not yet show');
  expect(tableUnder(young.page, 'record')[0]).toContain('not known');

  const unlabelled = await read({ model: { labels: undefined } });
  expect(texts(unlabelled.page, 'p').join()).toContain("nothing here says whether the model's predictions are right");

  const empty = await read({ where: 'not live' });
  expect(texts(empty.page, '.verdict')[0]).toMatch(/is blocked.*since about 30 Mar 2026.*no predictions arrived/);
  expect(tableUnder(empty.page, 'record')[0][1]).toContain('blocked');
});

test('trouble that is over is told with its dates and cause, and a short report dates it the same', async () => {
  const site = await newSite({
    days: 49,
    columns: { amount: 'case when d in (30, 31) and i < 120 then null else i end' },
  });
  const opening = async (from) =>
    texts(parse(await modelReport(site.sources, site.model, { from, to: '2026-04-19' }, { now: LATER })), '.verdict p');
  const told = [
    'As of 19 Apr 2026, the model is fine: nothing that could be checked needs attention.',
    'It was not well from 1 to 2 Apr 2026.',
    'In that time, amount was missing from 30% of the rows, so nothing from that time can be relied on.',
  ];
  expect(await opening('2026-03-30')).toEqual(told);
  expect(await opening('2026-04-02')).toEqual(told);
  expect((await opening('2026-04-13'))[1]).toBe('It raised no alert from 13 to 19 Apr 2026.');
});

test('it shows no value of a sensitive feature, and no rare category', async () => {
  const { html, page } = await read({
    columns: {
      diagnosis: "case when live then 'condition 0' else 'condition ' || i % 2 end",
      salary: 'case when live then 77777 else 77700 + i % 50 end',
      plan: "case when i = 0 and d in (0, 30) then 'one customer' else 'plan ' || i % 3 end",
    },
    model: {
      features: {
        plan: 'categorical',
        diagnosis: { type: 'categorical', sensitive: true },
        salary: { type: 'numeric', sensitive: true },
      },
    },
  });
  expect(html).not.toMatch(/condition \d|one customer/);
  expect(texts(page, 'body')[0]).not.toMatch(/77,?7\d\d/);
  expect(texts(page, '.bin')).toEqual(expect.arrayContaining(['plan 1', 'other, rare or new']));
  expect(tableUnder(page, 'inputs').filter((row) => row[4].startsWith('Sensitive'))).toHaveLength(2);
});

test('each version has its own figures, and each segment its own row', async () => {
  const { page } = await read({
    columns: { release: "'v' || i % 2", region: "case when i % 8 < 2 then 'north' else 'south' end" },
    model: { predictions: { version: 'release' }, segments: ['region'] },
  });
  expect(tableUnder(page, 'figures').map(([name]) => name)).toEqual(
    expect.arrayContaining(['Estimated AUC (version v0)', 'Estimated AUC (version v1)']),
  );
  expect(tableUnder(page, 'segments').map((row) => row.slice(0, 2))).toContainEqual([
    'region: north version v1',
    '350',
  ]);
});

test('a multiclass model has a trend for each class', async () => {
  const { page } = await read({
    columns: { a: 'u / 2', b: 'u / 2', c: '1 - u', label: "(array['a', 'b', 'c'])[i % 3 + 1]" },
    model: { task: 'multiclass', predictions: { score: { a: 'a', b: 'b', c: 'c' } } },
  });
  expect(texts(page, 'figcaption').join()).toMatch(/Estimated AUC.*Mean score of c/);
});

test('a regression is told by its errors, with no word of scores or ranking', async () => {
  const site = await newSite({
    days: 42,
    columns: { price: '100 * u', label: '100 * u + (1 - 2 * (i % 2)) * case when live then 9 else 3 end' },
    model: { task: 'regression', predictions: { score: undefined, prediction: 'price' } },
  });
  const page = parse(await modelReport(site.sources, site.model, {}, { now: LATER }));
  expect(texts(page, '.verdict')[0]).toContain("the model's errors grew");
  expect(tableUnder(page, 'figures').join()).toMatch(/Realised MAE,9\b/);
  expect(texts(page, 'body')[0].match(/.{0,40}(scor(e|ing)|\brank(s|ed|ing)|AUC).{0,40}/gi)).toBeNull();
});

test('500 features are all listed, and only the first few drawn', async () => {
  const site = await newSite();
  const report = await buildReport(site.sources, site.model, WEEK, { now: LATER });
  const inputs = Array.from({ length: 500 }, (_, n) => ({ ...report.inputs[0], feature: `f${n}`, top: n === 499 }));
  const html = reportHtml({ ...report, inputs });
  expect(tableUnder(parse(html), 'inputs')).toHaveLength(500);
  expect(texts(parse(html), 'figcaption').join()).toContain('f499');
  expect(html.length).toBeLessThan(600_000);
});
