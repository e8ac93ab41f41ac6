import { expect, test } from 'vitest';
import { newSite, WEDNESDAY, WEEK } from '../support/site.js';

const SPAN = ['--from', WEEK.from, '--to', WEEK.to];

test('the gate exits 0 on a sound batch, 1 on a broken one, and 2 when it cannot tell', async () => {
  const site = await newSite({ columns: { amount: 'case when d <> 30 then i end' } });
  const gate = (...args) => site.cli('gate', 'm', ...args);
  expect(await gate('--date', WEEK.from)).toMatchObject({ code: 0, stdout: 'Passed: m on 2026-03-30, 400 rows.\n' });
  expect(await gate('--date', WEDNESDAY)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^BLOCKED[\s\S]*blocks +null_rate amount/),
  });
  expect(await gate('--date', '1 April')).toMatchObject({ code: 2, stderr: expect.stringMatching(/YYYY-MM-DD/) });
  expect(await gate('--version', 'v2')).toMatchObject({ code: 2, stderr: expect.stringMatching(/unknown option/) });
  await site.sql('drop table scores');
  const { code, stdout } = await gate('--date', WEEK.from, '--json');
  expect([code, JSON.parse(stdout).error]).toEqual([2, expect.stringMatching(/Cannot read table scores/)]);
});

test('the gate does not pass a weekly model on a day without rows, even before its batch is overdue', async () => {
  const site = await newSite({ where: 'd % 7 = 0', model: { cadence: 'weekly' } });
  expect(await site.cli('gate', 'm', '--date', WEEK.from)).toMatchObject({ code: 0 });
  expect(await site.cli('gate', 'm', '--date', WEDNESDAY)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no batch to check'),
  });
});

test('psi lists the worst feature first, as a table or as JSON, and warehouse text cannot steer the terminal', async () => {
  const site = await newSite({
    columns: { plan: "case when i < case when live then 300 else 100 end then E'\\x1b[2Jtrial' else 'paid' end" },
  });
  const { stdout } = await site.cli('psi', 'm', ...SPAN);
  expect(stdout.split('\n')[3]).toMatch(/^plan +1\.099 +- +- .*went from 25% to 75%/);
  expect(stdout).not.toContain('\x1b');
  const { results } = JSON.parse((await site.cli('psi', 'm', 'plan', ...SPAN, '--json')).stdout);
  expect(results[0]).toMatchObject({
    check: 'psi',
    subject: 'plan',
    rows: 2800,
    value: expect.closeTo(Math.log(3), 9),
  });
  expect(await site.cli('psi', 'm', 'plna', ...SPAN)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Did you mean "plan"/),
  });
});

test('a backtest exits 0 whatever it finds, and refuses a span past the limit', async () => {
  const site = await newSite({ where: 'd <> 30' });
  expect(await site.cli('backtest', 'm', ...SPAN)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/1 alert, 1 blocked day[\s\S]*2026-04-01 +row_count +No rows/),
  });
  expect(await site.cli('backtest', 'm', ...SPAN, '--check', 'mean_score', '--above', '0.3')).toMatchObject({
    stdout: expect.stringMatching(/current limit fires 0 times, and the proposed one 1 time\./),
  });
  expect(await site.cli('backtest', 'm', '--from', '1990-01-01', '--to', WEEK.to)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/limit is 1100/),
  });
});

test('a backtest says so when days could not be judged', async () => {
  const site = await newSite({ where: 'not live or i < 3' });
  expect((await site.cli('backtest', 'm', ...SPAN)).stdout).toContain('Some days were not judged. There are 3 rows');
});
