import { expect, test } from 'vitest';
import { hasPersonalName, looksPersonal } from '../../src/config/personal.js';
import { runBacktest } from '../../src/reports/backtest.js';
import { columnFacts } from '../../src/setup/column-facts.js';
import { guessRoles } from '../../src/setup/guess-roles.js';
import { everythingIn } from '../store/contents.js';
import { LATER, newSite, WEEK } from '../support/site.js';

test('tells personal values and names from ordinary ones', () => {
  const personal =
    'a.b@example.org|+44 20 7946 0000|(202) 555-0100|020 7946 0000|078-05-1120|4111 1111 1111 1111|192.0.2.7|2001:db8::1|GB82 WEST 1234 5698 7654 32|123e4567-e89b-12d3-a456-426614174000|cus_123456789';
  const ordinary =
    'basic|2026-03-01|2026-03-01 10:00:00|v1.2.3|18-25|10000-50000|0.30000000000000004|EU West|3 @ 5.00|20260301|+1';
  expect(personal.split('|').filter((value) => !looksPersonal(value))).toEqual([]);
  expect(ordinary.split('|').filter(looksPersonal)).toEqual([]);
  expect(
    ['customer_email', 'FirstName', 'phone number', 'ip_address', 'user_id'].filter((name) => !hasPersonalName(name)),
  ).toEqual([]);
  expect(
    ['has_email', 'email_domain', 'PhoneService', 'product_name', 'zip', 'years_at_address'].filter(hasPersonalName),
  ).toEqual([]);
});

const CONTACTS = {
  columns: {
    contact: "case when i % 4 = 0 then 'none' else 'person' || (i % 4 + live::int) || '@example.org' end",
    surname: "'Surname' || i % 3",
  },
  model: { features: { contact: 'categorical', surname: 'categorical', plan: 'categorical' } },
};
const psiOf = ({ results }) =>
  results.filter(({ check }) => check === 'psi').map(({ subject, value }) => [subject, value]);

test('they are monitored without being fetched, and init leaves them out', async () => {
  const site = await newSite(CONTACTS);
  const report = await site.backtest({ changes: { segments: ['contact'] } });
  expect(report.find('psi', 'contact').value).toBeGreaterThan(1);
  const kept = JSON.stringify(report) + (await everythingIn(site.sources.store));
  expect(kept).toContain('plan 1');
  expect(kept).not.toMatch(/example\.org|Surname/);

  const { leftOut } = guessRoles(
    await columnFacts(site.sources.warehouses, site.model.predictions.source),
    undefined,
    {},
  );
  expect(leftOut.filter(({ why }) => why.includes('personal')).map(({ name }) => name)).toEqual(['contact', 'surname']);
});

test('names that were stored are removed, and stored hashes are keyed, with every level still matching', async () => {
  const site = await newSite(CONTACTS);
  const { store } = site.sources;
  const shown = { type: 'categorical', sensitive: false };
  const before = await site.backtest({ changes: { features: { contact: shown, surname: shown, plan: shown } } });
  const layout = async () => JSON.stringify(await store.query('select layout from reference_versions'));
  expect(await layout()).toMatch(/example\.org.*Surname/);
  const [, someKey] = /"key":"(\w{16})"/.exec(await layout());

  const hashKey = 'a-key-that-only-the-process-has';
  async function countAgain(key) {
    await store.query('delete from fingerprints');
    return runBacktest(site.sources, { ...site.model, hashKey: key }, WEEK, { now: LATER });
  }
  expect(psiOf(await countAgain(hashKey))).toEqual(psiOf(before));
  expect(await layout()).not.toMatch(new RegExp(`example\\.org|Surname|${someKey}`));
  expect(await everythingIn(store)).not.toContain(hashKey);
  await expect(countAgain(undefined)).rejects.toThrow('stored under a HASH_SECRET');
  await expect(countAgain('some other key')).rejects.toThrow('another HASH_SECRET');
});
