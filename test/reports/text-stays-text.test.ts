import { parse as parseCsv } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { auditCsv, auditHtml } from '../../src/messages/html/audit.js';
import { reportHtml } from '../../src/messages/html/report.js';
import { buildReport } from '../../src/reports/report.js';
import { LATER, newSite, WEEK } from '../support/site.js';
import { parse } from './reading.js';

const PIECES = [
  ...['<b>', '</td>', '</title>', '</text></svg>', '<script>', '<!--', '" title="', '&amp;', '&lt;i&gt;', '{{model}}'],
  ...['=1+1', '+', '-', '@', '"', "'", '`', ',', ';', '\t', '\n', '\r\n', ' ', 'é', '😀'],
];
const typed = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 }).map((parts) => `${parts.join('')}x`);

/** Every element with the names of its attributes, which text must not be able to change. */
const skeleton = (html) =>
  [...parse(html).querySelectorAll('*')].map((node) => [node.tagName, ...node.getAttributeNames()].join());

function recordWith(text) {
  const threshold = { check: 'psi', subject: text, above: 0.2, why: text, action: text, owner: text, version: 1 };
  const result = { check: 'psi', subject: text, version: text, ...WEEK, value: 0.4, status: 'breach', reason: text };
  const evidence = { day: WEEK.to, findings: [{ latest: result, threshold }], measures: [] };
  const entries = [
    { kind: 'review.approved', detail: { review: 1, evidence } },
    { kind: 'threshold.set', detail: { version: 1, after: threshold } },
    { kind: 'signal.breached', detail: { incident: 1, since: WEEK.to, result, threshold } },
  ].map((event, index) => ({
    ...event,
    ...{ seq: index + 1, at: LATER.toISOString(), hash: 'abc', model: text },
    ...{ actor: 'U0RISK', actorName: text, reason: text },
  }));
  return { model: text, exportedAt: LATER.toISOString(), check: { intact: true, head: entries[2] }, entries };
}

test("users' text stays text in the audit record", () => {
  const plain = skeleton(auditHtml(recordWith('x')));
  fc.assert(
    fc.property(typed, (text) => {
      const html = auditHtml(recordWith(text));
      expect(skeleton(html)).toEqual(plain);
      expect(parse(html).querySelector('.typed').textContent).toBe(text);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("users' text stays in its cell of the CSV, and is no formula whichever separator the spreadsheet expects", () => {
  fc.assert(
    fc.property(typed, (text) => {
      const csv = auditCsv(recordWith(text));
      const rows = parseCsv(csv, { bom: true, columns: true });
      expect(rows.map(({ why }) => why.replaceAll("'", ''))).toEqual(Array(3).fill(text.replaceAll("'", '')));
      if (!/[=+\-@]/.test(text)) expect(rows[0].why).toBe(text);
      const cells = [...rows.flatMap(Object.values), ...csv.split(/[;\t\r\n]/)];
      expect(cells.filter((cell) => /^[\s"]*[=+\-@]/.test(cell))).toEqual([]);
    }),
    { seed: 2, numRuns: 40 },
  );
});

test("users' text stays text in the report and its charts", async () => {
  const MARK = 'ZZZ';
  const site = await newSite({
    columns: { [`${MARK}f`]: `'${MARK}' || case when live then i % 5 / 4 else i % 2 end`, release: `'${MARK}'` },
    model: {
      predictions: { version: 'release' },
      features: { [`${MARK}f`]: 'categorical' },
      segments: [`${MARK}f`],
      thresholds: [{ check: 'psi', above: 0.2, why: `${MARK} why`, action: `${MARK} action` }],
    },
  });
  const report = await buildReport(site.sources, { ...site.model, name: MARK }, WEEK, { now: LATER });
  const plain = reportHtml(report);
  const asJson = JSON.stringify(report, (_, value) => (value?.counts ? { counts: [...value.counts] } : value));
  expect(plain).toContain(`>${MARK}0</span>`);
  fc.assert(
    fc.property(typed, (text) => {
      const swap = (_, value) => (typeof value === 'string' ? value.replaceAll(MARK, () => text) : value);
      const html = reportHtml({ ...JSON.parse(asJson, swap), names: report.names });
      expect(skeleton(html)).toEqual(skeleton(plain));
      expect(parse(html).querySelector('[data-label="Reason"]').textContent).toBe(`${text} why`);
    }),
    { seed: 3, numRuns: 20 },
  );
});
