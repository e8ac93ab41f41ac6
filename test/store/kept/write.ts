import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { OWNER, officeForTest, RISK } from '../../support/office.js';
import { MODELS, shiftPlans } from './open-story.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

/** A file that exists is a released store, and is never written again. */
function keep(office, name) {
  const options = ['--inserts', '--no-owner', '--no-privileges', office.env.DATABASE_URL];
  const dump = execFileSync('pg_dump', options, { encoding: 'utf8', maxBuffer: 1e8 });
  // Only psql knows backslash commands, and the settings differ between versions of PostgreSQL.
  const portable = dump.replace(/^(\\|SET |SELECT pg_catalog\.set_config).*\n/gm, '');
  writeFileSync(`test/store/kept/${name}.sql.gz`, gzipSync(portable, { level: 9 }), { flag: 'wx' });
}

it(`keeps a store written by version ${version}`, async () => {
  const office = await officeForTest();
  await office.alter("plan = case when i < 240 then 'basic' when i < 320 then 'plus' else 'pro' end", 28);
  await office.bot.wake();
  await office.click(OWNER, office.last('incident'), 'Acknowledge');
  await office.fill(RISK, office.last('review'), 'Approve', { reason: 'The shift is real.' });
  expect(await office.audit('pipeline.accepted')).toHaveLength(1);
  keep(office, version);
});

it(`keeps one with open incidents and reviews, written by version ${version}`, async () => {
  const office = await officeForTest({ models: MODELS });
  await shiftPlans(office);
  await office.bot.wake();
  expect([office.posts('incident').length, office.posts('review').length]).toEqual([2, 2]);
  await office.click(OWNER, office.last('incident'), 'Acknowledge');
  keep(office, `${version}-open`);
});
