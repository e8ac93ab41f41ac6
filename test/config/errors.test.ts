import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { UserError } from '../../src/config/errors.js';
import { parseConfig } from '../../src/config/load.js';
import { redact, secretsInUrl } from '../../src/config/secrets.js';

const GOOD = `timezone: Europe/London
channel: C0123ML
warehouses:
  main: \${WAREHOUSE_URL}
models:
  churn:
    owner: U012OWNER
    predictions: { table: ml.scores, id: id, time: scored_at, score: p }
    labels: { table: crm.outcomes, label: churned, delay: 60d }
    reference: { from: 2025-10-01, to: 2025-12-31 }
    features:
      tenure: { type: numeric, range: [0, 120] }
      diagnosis: { type: categorical, sensitive: true }
    segments: [region]
    business_value: { true_positive: 90, false_positive: -40, true_negative: 0, false_negative: -5 }
    review: { approvers: [U034RISK], webhook: "https://ci.invalid/run" }
    thresholds:
      - check: estimated
        subject: roc_auc
        below: 0.78
        why: The offer stops paying.
        action: Hold the campaign.
`;
const env = { WAREHOUSE_URL: 'postgres://reader:hunter2-x@db.invalid/ml' };
const load = (text) => parseConfig(text, 'd.yaml', { env, webhooks: true });

test.each([
  ['timezone', 'timzone', /^d.yaml:1: timzone is not a known key. Did you mean "timezone"\?$/],
  ['Europe/London', 'London', /^d.yaml:1: timezone cannot be "London". Use an IANA/],
  ['C0123ML', '"#ml"', /^d.yaml:2: channel cannot be "#ml". Use the channel's id/],
  ['channel: ', 'channel:\u00A0', /^d.yaml:2: .*Replace the no-break spaces/],
  ['WAREHOUSE_URL', 'OTHER', /^d.yaml:4: warehouses.main needs OTHER, which is not set. Set OTHER/],
  [/\$\{WAREHOUSE_URL\}/, '{ url: "postgres://db.invalid/ml", timeout: 30d }', /^d.yaml:4: .*timeout.* up to 24h/],
  ['    owner', '\towner', /^d.yaml:7: Tabs are not allowed/],
  ['score: p', 'score: p, file: a.csv', /^d.yaml:8: .* more than one of table, sql and file. Keep one/],
  ['score: p', 'score: p, date_order: dmy', /^d.yaml:8: .*date_order is for files. Remove it/],
  ['60d', '60', /^d.yaml:9: .*delay cannot be 60. Write a number and a unit/],
  ['2025-10-01', '01/10/2025', /^d.yaml:10: .*from cannot be "01\/10\/2025". Write a calendar day as YYYY-MM-DD/],
  ['2025-12-31', '2025-01-31', /^d.yaml:10: .*to is before "from". Swap/],
  ['[0, 120]', '[120, 0]', /^d.yaml:12: .*range ends before it starts/],
  ['type: numeric', 'type: numerc', /^d.yaml:12: .*type cannot be "numerc". Did you mean "numeric"/],
  ['[region]', '[region, Diagnosis]', /^d.yaml:14: .*segments.1 is a sensitive feature. Remove it here/],
  ['roc_auc', 'rocauc', /^d.yaml:19: .*subject .* Did you mean "roc_auc"/],
  ['0.78', '78', /^d.yaml:20: .*below is over 1. Write a share: 0.78/],
  ['        why: The offer stops paying.\n', '', /^d.yaml:18: .*why is missing. Say why/],
  ['offer', 'caf\uFFFD', /^d.yaml:21: the file is not UTF-8 text. Save it as UTF-8/],
])('%j written as %j gives the line, the problem and the fix', (good, bad, message) => {
  expect(() => load(GOOD.replace(good, bad))).toThrow(message);
});

test.each([`\uFEFF${GOOD}`, GOOD.replaceAll('\n', '\r\n'), GOOD.replaceAll('\n', '\r')])(
  'a byte-order mark and line endings change nothing (%#)',
  (text) => expect(load(text)).toEqual(load(GOOD)),
);

test('a drop of 1 or more on a share is in percentage points', () => {
  const dropOf = (drop) => load(GOOD.replace('below: 0.78', `drop: ${drop}`)).models[0].thresholds[0].drop;
  expect([dropOf(3), dropOf(0.03)]).toEqual([0.03, 0.03]);
});

test("the warehouse's password is known as a secret", () => {
  expect(redact('login hunter2-x failed', load(GOOD).secrets)).toBe('login [secret] failed');
});

test('an address without a password blanks out nothing but itself', () => {
  const url = 'postgres://reader@db.invalid/ml';
  expect(redact(`Cannot read ${url}.`, secretsInUrl(url))).toBe('Cannot read [secret].');
});

function loadsOrRefuses(text) {
  try {
    expect(load(text).models.length).toBeGreaterThan(0);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    expect(error.message).toMatch(/^d\.yaml:/);
  }
}

const pathsOf = (value) =>
  typeof value === 'object'
    ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsOf(inner).map((rest) => [key, ...rest])])
    : [];

test('any edit of the text gives a configuration or a refusal, never a crash', () => {
  const typed = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('&a ', '*a', '<<: ', '!!binary ', '? ', '---\n', '[', '.inf'),
  );
  const edits = fc.property(fc.nat(GOOD.length), fc.nat(30), typed, (at, cut, text) =>
    loadsOrRefuses(GOOD.slice(0, at) + text + GOOD.slice(at + cut)),
  );
  fc.assert(edits, { seed: 1, numRuns: 400 });
});

test('any value under any key gives a configuration or a refusal, never a crash', () => {
  const values = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(undefined, 'constructor', '9999-12-31', { toString: 1 }),
  );
  const edits = fc.property(fc.constantFrom(...pathsOf(parse(GOOD))), values, (path, value) => {
    const config = parse(GOOD);
    path.slice(0, -1).reduce((inner, key) => inner[key], config)[path.at(-1)] = value;
    loadsOrRefuses(JSON.stringify(config));
  });
  fc.assert(edits, { seed: 1, numRuns: 800 });
});
