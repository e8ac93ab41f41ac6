import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage, skipBrowser } from '../support/browser.js';
import { day, officeForTest, RISK } from '../support/office.js';
import { runCli } from '../support/site.js';
import { scratchFolder, startStage } from '../support/stage.js';

async function visit(url) {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, problems } = await openPage(browser, url);
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  async function approve(reason) {
    await press('Approve');
    await page.locator('#modal textarea').fill(reason);
    await page.locator('#modal').getByRole('button', { name: 'Approve' }).click();
    await page.locator('#messages').getByText(reason).waitFor();
  }
  return { page, problems, press, approve };
}

test.skipIf(skipBrowser)('the demo goes from a slash command to an approval, and leaves nothing behind', async () => {
  const [home, temporary] = [scratchFolder(), scratchFolder()];
  fs.writeFileSync(path.join(home, '.env'), 'DATABASE_URL=not a url\nDRIFTWATCH_TEMPLATES=absent\n');
  fs.writeFileSync(path.join(home, 'driftwatch.yaml'), 'not: [valid');
  const demo = await startStage(['demo'], home, { TMPDIR: temporary });
  expect(fs.readdirSync(temporary)).toHaveLength(1);
  const { page, problems, press, approve } = await visit(demo.url);
  await page.getByRole('heading', { name: /Model digest/ }).waitFor();

  await page.getByLabel('Command').fill('/drift psi churn');
  await press('Send');
  await page.getByRole('cell', { name: 'days_since_login' }).waitFor();

  await approve('The gap has been open since June.');
  const [record] = await Promise.all([page.waitForEvent('popup'), page.getByText('Audit record: churn').click()]);
  await expect.poll(() => record.reload().then(() => record.content()), { timeout: 20_000 }).toContain('HTTP 202');
  expect(await record.getByRole('row', { name: /Approved retraining/ }).innerText()).toMatch(
    /Model owner.*The gap has been open since June\./s,
  );

  await press('Start before the trouble');
  await page.getByText('Tue 3 Feb 2026', { exact: true }).waitFor();
  await expect.poll(() => page.locator('#messages').innerText()).not.toContain('The gap has been open');

  expect(problems).toEqual([]);
  expect(await demo.interrupt()).toBe(0);
  expect(demo.output.stderr).toBe('');
  expect(fs.readdirSync(temporary)).toEqual([]);
  expect(fs.readdirSync(home).sort()).toEqual(['.env', 'driftwatch.yaml']);
});

async function configuredOffice(models?) {
  const office = await officeForTest({ days: 37 });
  await office.alter('tenure = tenure + 15', 32);
  const home = scratchFolder();
  fs.writeFileSync(path.join(home, 'driftwatch.yaml'), office.configText(models));
  return { office, home };
}

test.skipIf(skipBrowser)("the sandbox shows the user's own alerts, and touches nothing of theirs", async () => {
  const { office, home } = await configuredOffice();
  const callsBefore = office.slack.calls.length;
  const sandbox = await startStage(['sandbox', '--date', day(35)], home, office.env);
  const { page, press, approve } = await visit(sandbox.url);
  await page.getByText('customers the model was never tested on').first().waitFor();
  expect(await page.getByLabel('You are').inputValue()).toBe(RISK);
  await approve('Only a rehearsal.');
  await press('Next day');
  await page.getByText('Tue 10 Feb 2026').waitFor();
  await expect
    .poll(async () => (await fetch(`${sandbox.url}documents/1`)).text(), { timeout: 20_000 })
    .toContain('HTTP 202');

  expect(office.pipeline.calls).toEqual([]);
  expect(office.slack.calls).toHaveLength(callsBefore);
  expect(await office.audit()).toEqual([]);
  expect(await office.store.query('select from reference_versions')).toEqual([]);
  expect(fs.readdirSync(home)).toEqual(['driftwatch.yaml']);
});

test('the sandbox needs no secrets, starts a week before the data ends, and refuses what it cannot do', async () => {
  const { home } = await configuredOffice({ churn: { review: { webhook: `\${RETRAIN_URL}` } } });
  const { url } = await startStage(['sandbox'], home);
  expect((await (await fetch(`${url}screen`)).json()).status).toBe('Thu 5 Feb 2026');
  expect(await runCli(['sandbox', '--date', '2026-02-01'], home)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('first usable --date is 2026-02-02'),
  });
  expect(await runCli(['sandbox', '--date', '2999-01-01'], home)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('in the future'),
  });
  expect(await runCli(['sandbox', '--port', new URL(url).port], home)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('another --port'),
  });
});
