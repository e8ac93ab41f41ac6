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
  expect(texts(page, '.verdict')[0]).toMatch(/outside its limits.*no predictions since 5 Apr 2026/);
  // Shares went from a quarter each to 13/16 and three of 1/16.
  const psi = ((13 / 16 - 1 / 4) * Math.log(13 / 4) + 3 * (1 / 16 - 1 / 4) * Math.log(1 / 4)).toFixed(2);
  expect(tableUnder(page, 'record').map((row) => row.slice(0, 5))).toEqual([
    ['30 Mar 2026 to 5 Apr 2026', 'breaching', '2,800', '0.5', `${psi}plan`],
  ]);
  expect(tableUnder(page, 'features')[0].join()).toMatch(/^plan,1\.44,breach.*25%.*81\.3%/);
  expect(tableUnder(page, 'thresholds')[0]).toEqual([
    'Drift (PSI)',
    'above 0.3',
    'Prices vary.',
    'Ask billing.',
    'U0BILLING',
  ]);
  expect(texts(page, 'figure:has(svg) figcaption').join()).toMatch(/Estimated AUC.*Realised AUC.*plan.*amount/);

  expect(await site.cli('report', 'm', '--out', 'absent/report.html')).toMatchObject({ code: 2 });
});

test('what is not known is never called fine', async () => {
  const young = await read({}, JUST_AFTER);
  expect(texts(young.page, 'li').join()).toContain('Outcomes do not yet show');
  expect(tableUnder(young.page, 'record')[0]).toContain('awaited');

  const unlabelled = await read({ model: { labels: undefined } });
  expect(texts(unlabelled.page, 'li').join()).toContain('nothing here says whether its predictions are right');

  const empty = await read({ where: 'not live' });
  expect(texts(empty.page, '.verdict')[0]).toContain('broken on 7 days');
  expect(tableUnder(empty.page, 'record')[0][1]).toContain('blocked');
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
  expect(texts(page, 'svg text')).toEqual(expect.arrayContaining(['plan 1', 'other, rare or new']));
  expect(tableUnder(page, 'features').filter((row) => row[4].startsWith('Sensitive'))).toHaveLength(2);
});

test('each version has its own rows and charts, and each segment its own row', async () => {
  const { page } = await read({
    columns: { release: "'v' || i % 2", region: "case when i % 8 < 2 then 'north' else 'south' end" },
    model: { predictions: { version: 'release' }, segments: ['region'] },
  });
  expect(tableUnder(page, 'record').map(([period, , rows]) => [period.slice(-2), rows])).toEqual([
    ['v0', '1,400'],
    ['v1', '1,400'],
  ]);
  expect(texts(page, 'figcaption')).toContain('Realised AUC (version v1)');
  expect(tableUnder(page, 'segments').map((row) => row.slice(0, 2))).toContainEqual(['region: northversion v1', '350']);
});

test('a multiclass model has a trend for each class', async () => {
  const { page } = await read({
    columns: { a: 'u / 2', b: 'u / 2', c: '1 - u', label: "(array['a', 'b', 'c'])[i % 3 + 1]" },
    model: { task: 'multiclass', predictions: { score: { a: 'a', b: 'b', c: 'c' } } },
  });
  expect(texts(page, 'figcaption')).toEqual(expect.arrayContaining(['Realised AUC', 'Mean score of c']));
});

test('a regression leads with its error', async () => {
  const { page } = await read({
    columns: { price: '100 * u', label: '100 * u + case when i % 2 = 0 then 3 else -3 end' },
    model: { task: 'regression', predictions: { score: undefined, prediction: 'price' } },
  });
  expect(texts(page, 'li').join()).toContain('its MAE was 3 ');
  expect(texts(page, 'body')[0]).not.toContain('Realised AUC');
});

test('500 features are all listed, and only the first few drawn', async () => {
  const site = await newSite();
  const report = await buildReport(site.sources, site.model, WEEK, { now: LATER });
  const features = Array.from({ length: 500 }, (_, n) => ({ ...report.features[0], feature: `f${n}`, top: n === 499 }));
  const html = reportHtml({ ...report, features });
  expect(tableUnder(parse(html), 'features')).toHaveLength(500);
  expect(texts(parse(html), 'figcaption').join()).toContain('f499');
  expect(html.length).toBeLessThan(500_000);
});
