import { once } from 'node:events';
import { request } from 'node:http';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startPage } from '../../src/sandbox/page/page.js';
import { DESKTOP, launchBrowser, openPage, PHONE, skipBrowser } from '../support/browser.js';
import { actions, button, chart, mrkdwn, plain, review, section, startBot, startSlack, table } from './fixtures.js';

async function start(options = {}) {
  const { slack, client } = await startSlack();
  const { url, close } = await startPage(slack, { port: 0, ...options });
  onTestFinished(close);
  const post = (text, more) => client.chat.postMessage({ channel: 'CML', text, ...more });
  return { slack, client, url, post };
}

test('answers only its own origin', async () => {
  const { url } = await start();
  const status = async (path, method, headers, body) => {
    const [response] = await once(request(url + path, { method, headers }).end(body), 'response');
    return response.resume().statusCode;
  };
  const origin = new URL(url).origin;
  expect(await status('screen', 'GET', {})).toBe(200);
  expect(await status('screen', 'GET', { host: 'elsewhere.invalid' })).toBe(403);
  expect(await status('act', 'POST', { origin: 'http://elsewhere.invalid' }, '{}')).toBe(403);
  expect(await status('act', 'POST', {}, '{}')).toBe(403);
  expect(await status('act', 'POST', { origin }, '{')).toBe(400);
  expect(await status('act', 'POST', { origin }, 'x'.repeat(256_001))).toBe(413);
  expect(await status('package.json', 'GET', {})).toBe(404);
  expect((await fetch(url)).headers.get('content-security-policy')).toContain("default-src 'none'");
});

describe.skipIf(skipBrowser)('in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  async function visit(options, viewport) {
    const world = await start(options);
    const { seen } = await startBot(world.slack);
    const { page, problems } = await openPage(browser, world.url, viewport);
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    return { ...world, seen, page, press: (name) => page.getByRole('button', { name, exact: true }).click() };
  }

  test.each([DESKTOP, PHONE])('goes from a command to an approval at $width px', async (viewport) => {
    const { page, post, press, seen } = await visit({ suggestions: ['/drift psi'] }, viewport);
    await press('/drift psi');
    await page.getByText('Only visible to you').waitFor();
    await page.getByLabel('You are').selectOption('URISK');
    await page.getByText('You asked for psi').waitFor({ state: 'detached' });

    const { ts } = await post('Review', { blocks: review });
    await post('Evidence', {
      thread_ts: ts,
      blocks: [table(Array(12).fill('a wide cell')), chart('AUC', ['May'], { auc: [0.8] })],
    });
    await press('1 reply');
    await page.getByRole('heading', { name: 'AUC' }).waitFor();
    expect(await page.locator('#replies').evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0);
    await press('Close thread');
    await page.locator('#thread').waitFor({ state: 'hidden' });

    await press('Approve');
    await press('Confirm');
    await page.getByText('Please complete this required field.').waitFor();
    await page.getByLabel('Reason').fill('ok');
    await press('Confirm');
    await page.getByText('Say a little more.').waitFor();
    await page.getByLabel('Reason').fill('The gap is real.');
    await page.getByLabel('Inputs').check();
    await press('Confirm');
    await page.locator('#modal').waitFor({ state: 'hidden' });
    expect(seen.at(-1).user.id).toBe('URISK');
    expect(seen.at(-1).view.state.values).toMatchObject({
      reason: { value: { value: 'The gap is real.' } },
      checked: { value: { selected_options: [{ value: 'inputs' }] } },
    });
  });

  test("the Home tab's buttons work, and a form can be cancelled", async () => {
    const { page, press, seen } = await visit();
    await press('App Home');
    await press('Approve');
    await press('Cancel');
    await page.locator('#modal').waitFor({ state: 'hidden' });
    expect(seen.slice(1).map(({ actions }) => actions[0].action_id)).toEqual(['approve']);
  });

  test('updates keep the scroll position and what was typed', async () => {
    const { page, post, press } = await visit();
    for (let i = 0; i < 30; i++) await post(`message ${i}`);
    await page.getByText('message 29').waitFor();
    await page.getByLabel('Command').fill('/drift ps');
    await page.locator('#messages').evaluate((list) => list.scrollTo(0, 200));
    await post('Review', { blocks: review });
    await page.getByText('Retrain churn?').waitFor();
    expect(await page.locator('#messages').evaluate((list) => list.scrollTop)).toBe(200);
    expect(await page.getByLabel('Command').inputValue()).toBe('/drift ps');

    await press('Approve');
    await page.getByLabel('Reason').fill('Half a thought');
    await post('New evidence');
    await page.getByText('New evidence').waitFor();
    expect(await page.getByLabel('Reason').inputValue()).toBe('Half a thought');
  });

  test('a permalink opens its thread in the page', async () => {
    const { client, page, post } = await visit();
    const { ts } = await post('The breach');
    const { url } = await client.auth.test();
    await post(`See <${url}archives/CML/p${ts.replace('.', '')}|the thread>`);
    await page.getByRole('link', { name: 'the thread' }).click();
    expect(await page.locator('#replies article').innerText()).toContain('The breach');
  });

  test('controls move the status line, and failures are shown', async () => {
    let day = 1;
    const buttons = [
      { label: 'Next day', run: async () => void day++ },
      { label: 'Break', run: () => Promise.reject(new Error('The story has ended.')) },
    ];
    const { page, press } = await visit({ controls: { buttons, status: () => `Day ${day}` } });
    await press('Next day');
    await page.getByText('Day 2').waitFor();
    await press('Break');
    await page.getByText('The story has ended.').waitFor();
    await page.getByLabel('Command').fill('hello');
    await press('Send');
    await page.getByText('Only /drift commands work here.').waitFor();
    expect(await page.getByLabel('Command').inputValue()).toBe('hello');
  });

  test('text stays text wherever it appears', async () => {
    const text = '<img src=x> *a* [b](c)';
    const { page, post } = await visit({ title: text, intro: text });
    await post('Markup', {
      blocks: [
        { type: 'header', text: plain(text) },
        { type: 'section', fields: [plain(text)] },
        table([text]),
        chart(text, ['<img src=x>'], { '<img src=x>': [1] }),
        actions(button(text)),
        { type: 'context', elements: [mrkdwn('&lt;@UOWNER&gt; &amp; <@URISK> at 12:30:45 :nope: :warning:')] },
        section('<javascript:void(0)|a link> <img src=x>'),
      ],
    });
    await page.getByText('<@UOWNER> & @Risk reviewer at 12:30:45 :nope: ⚠').waitFor();
    expect(await page.getByText(text, { exact: true }).count()).toBe(7);
    expect(await page.locator('img[src=x], a[href]').count()).toBe(0);
  });
});
