import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseConfig } from '../../src/config/load.js';
import { redact, redactError } from '../../src/config/secrets.js';

const PASSWORD = 'hunter2"x';
const env = {
  URL: 'postgres://db.invalid/ml',
  SECRET: `postgres://reader:${PASSWORD}@db.invalid/${'long'.repeat(20)}`,
  PIN: 'zq7',
};
const variable = (name) => `\${${name}}`;
const load = (text) => parseConfig(text, 'd.yaml', { env, webhooks: true });

const MODEL = {
  owner: 'U012OWNER',
  holidays: ['GB-ENG'],
  predictions: { table: 'scores', time: 'at', score: 'p' },
  labels: { label: 'y', delay: '60d' },
  reference: { from: '2025-10-01', to: '2025-12-31' },
  features: { tenure: { type: 'numeric', range: [0, 120] } },
  review: { approvers: ['U034RISK'], webhook: { url: 'https://ci.invalid', headers: { a: 'b' } } },
  thresholds: [1, 2].map((n) => ({
    check: 'psi',
    subject: ['tenure', undefined][n - 1],
    above: 0.2,
    why: 'a',
    action: 'b',
  })),
};
const GOOD = JSON.parse(
  JSON.stringify({ channel: 'C0123ML', warehouses: { main: variable('URL') }, models: { m: MODEL } }),
);

/** The configuration with `text` in place of each of its parts in turn. */
function* withEachPartAs(value, text) {
  yield text;
  if (typeof value !== 'object') return;
  for (const key of Object.keys(value))
    for (const part of withEachPartAs(value[key], text)) yield Object.assign(structuredClone(value), { [key]: part });
}

function whatIsSaid(config, later) {
  try {
    return redact(`Cannot read ${later}`, load(stringify(config)).secrets);
  } catch (error) {
    return error.message;
  }
}

test('no error quotes a variable, wherever it is put', () => {
  expect(load(stringify(GOOD)).models).toHaveLength(1);
  for (const config of withEachPartAs(GOOD, variable('SECRET')))
    expect(whatIsSaid(config, env.SECRET)).not.toMatch(/hunter2|reader/);
  for (const config of withEachPartAs(GOOD, `a ${variable('PIN')}`))
    expect(whatIsSaid(config, '')).not.toContain(env.PIN);
  expect(whatIsSaid({ ...GOOD, warehouses: variable('SECRET') }, '')).toBe(
    `d.yaml:2: warehouses cannot be "${variable('SECRET')}" as that is set. Write a set of keys and values.`,
  );
});

test('no error quotes an address that is written in the file, nor does a crash', () => {
  expect(whatIsSaid({ ...GOOD, warehouses: env.SECRET }, '')).toMatch(/^d.yaml:2: warehouses is not valid/);
  expect(redactError(new TypeError(`Invalid URL ${env.SECRET}`), [env.SECRET]).message).not.toContain('hunter2');
});

test('a small file that aliases blow up is refused without being expanded', () => {
  const levels = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  for (const bomb of [['a0: &a0 []', ...levels].join('\n'), 'a: &a [*a]'])
    expect(() => load(bomb)).toThrow(/too large with its aliases written out/);
});

test('the most models may share the most features by an alias', () => {
  const features = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`f${n}`, 'numeric']));
  const model = { ...MODEL, holidays: undefined, thresholds: [], features };
  const models = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`m${n}`, model]));
  expect(load(stringify({ ...GOOD, models })).models).toHaveLength(500);
});

test.each([
  ['block', (names) => `features:\n${names.map((name) => `  ${name}: numeric\n`).join('')}`, 2],
  ['flow', (names) => `features: {${names.map((name) => `${name}: numeric`)}}`, 1],
])('100,000 features in %s style are refused before the rest is read', (_, write, line) => {
  const names = Array.from({ length: 100_000 }, (__, n) => `f${n}`);
  expect(() => load(write(names))).toThrow(
    `d.yaml:${line}: more than 2000 entries start here. List at most 1000 features`,
  );
});
