import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { auditHtml } from '../../src/messages/html/audit.js';
import { exportAudit } from '../../src/reports/audit-export.js';
import { modelReport } from '../../src/reports/report.js';
import { launchBrowser, PHONE, skipBrowser } from '../support/browser.js';
import { driftingOffice, RISK } from '../support/office.js';
import { LATER, newSite, WEEK } from '../support/site.js';

// Portrait A4 is 210 mm wide, less two margins of 15 mm, at 96 pixels an inch.
const SURFACES = { screen: PHONE, print: { width: 680, height: 1009 } };
const LONG = 'months_since_the_customer_last_changed_their_billing_plan';

/** Runs in the page: the text that is hidden, outside its page, cell or chart, or a figure broken over two lines. */
function faults() {
  const found = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const [text, parent] = [node.textContent, node.parentElement];
    // On a phone each cell carries its own heading. Paper has no use for links.
    if (!text.trim() || parent.closest('style, nav') || (parent.closest('thead') && !parent.checkVisibility()))
      continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    const [own, frame] = [range, parent.closest('svg, td, th, body')].map((one) => one.getBoundingClientRect());
    if (!parent.checkVisibility() || parent.closest('details')) found.push(`hidden: ${text}`);
    if (own.left < frame.left - 1 || own.right > Math.min(frame.right, innerWidth) + 1) found.push(`cut: ${text}`);
    for (const { 0: digits, index } of text.matchAll(/(?<![\w:-])\d[\d,.]*\d(?![\w:-])/g)) {
      range.setStart(node, index);
      range.setEnd(node, index + digits.length);
      if (range.getClientRects().length > 1) found.push(`broken: ${digits}`);
    }
  }
  return found;
}

describe.skipIf(skipBrowser)('at 390 px and on portrait A4, nothing is cut or folded away', () => {
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  async function expectWhole(html, wanted) {
    for (const [media, viewport] of Object.entries(SURFACES)) {
      const page = await browser.newPage({ viewport });
      await page.emulateMedia({ media });
      await page.setContent(html);
      expect(await page.evaluate(faults), media).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), media).toBe(viewport.width);
      expect(await page.locator('body').innerText()).toMatch(wanted);
    }
  }

  test('in a report with long names and large figures', async () => {
    const site = await newSite({
      columns: {
        price: '25000000 * u * case when live then 2 else 1 end',
        label: '25000000 * u + case when i % 2 = 0 then 1500000 else -1500000 end',
        [LONG]: '1000000 + 9000000 * u * case when live then 2 else 1 end',
        region: `'${LONG} ' || i % 2`,
      },
      model: {
        task: 'regression',
        predictions: { score: undefined, prediction: 'price' },
        features: { [LONG]: 'numeric', region: 'categorical' },
        segments: ['region'],
      },
    });
    await expectWhole(await modelReport(site.sources, site.model, WEEK, { now: LATER }), /25,000,000/);
  });

  test('in an audit record with a decision and its evidence', async () => {
    const office = await driftingOffice();
    await office.fill(RISK, office.last('review'), 'approve', { reason: `See https://example.com/${LONG}/${LONG}` });
    await expectWhole(auditHtml(await exportAudit(office.store, 'churn', office.now())), /What was known.*Judged/s);
  });
});
