import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { OWNER, officeForTest, RISK } from '../../support/office.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

it(`keeps a store written by version ${version}`, async () => {
  const office = await officeForTest();
  await office.alter("plan = case when i < 240 then 'basic' when i < 320 then 'plus' else 'pro' end", 28);
  await office.bot.wake();
  await office.click(OWNER, office.last('incident'), 'Acknowledge');
  await office.fill(RISK, office.last('review'), 'Approve', { reason: 'The shift is real.' });
  expect(await office.audit('pipeline.accepted')).toHaveLength(1);

  const options = ['--inserts', '--no-owner', '--no-privileges', office.env.DATABASE_URL];
  const dump = execFileSync('pg_dump', options, { encoding: 'utf8', maxBuffer: 1e8 });
  // Only psql knows backslash commands, and the settings differ between versions of PostgreSQL.
  const portable = dump.replace(/^(\\|SET |SELECT pg_catalog\.set_config).*\n/gm, '');
  writeFileSync(`test/store/kept/${version}.sql.gz`, gzipSync(portable, { level: 9 }));
});
