import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { auditCsv } from '../../src/messages/html/audit.js';
import { appendAudit, readAudit } from '../../src/store/audit-log.js';
import { driftingOffice, OWNER, officeForTest, PSI_LIMIT, RISK, words } from '../support/office.js';
import { runCli } from '../support/site.js';
import { scratchFolder } from '../support/stage.js';
import { parse, tableUnder, texts } from './reading.js';

/** In a folder with no configuration, so the store is all that it has. */
const auditOf =
  ({ env }) =>
  (...args) =>
    runCli(['audit', ...args], scratchFolder(), { DATABASE_URL: env.DATABASE_URL });

test('the export says who, when and why for each threshold, breach, response, reference and decision', async () => {
  const office = await driftingOffice();
  await office.fill(RISK, office.last('review'), 'approve', { reason: 'The CRM team confirms the shift.' });
  await office.fill(OWNER, office.last('incident'), 'snooze', { reason: 'Waiting for the retrain.' });
  office.setDay(36);
  await office.restart({ churn: { thresholds: [{ ...PSI_LIMIT, above: 0.3, why: 'Seasons reach 0.25.' }] } });
  const audit = auditOf(office);

  const { code, stdout } = await audit('export', 'churn');
  expect(code).toBe(0);
  expect(stdout).not.toMatch(/undefined|NaN|Invalid Date|\[object|compliance/i);
  const page = parse(stdout);
  const has = (topic, when, who, what, why) =>
    expect(tableUnder(page, topic)).toContainEqual([when, who, what, why].map((part) => expect.stringMatching(part)));
  const [monday, tuesday] = ['^9 Feb 2026, 09:00 UTC', '^10 Feb 2026, 09:00 UTC'];
  has('thresholds', monday, 'configuration', 'version 1: above 0.2', PSI_LIMIT.why);
  has('thresholds', tuesday, 'configuration', 'from above 0.2 to above 0.3.*Loosened', 'Seasons reach 0.25');
  has('responses', monday, 'Driftwatch', 'Breach.*PSI.*tenure.*limit of 0.2.*version 1', PSI_LIMIT.why);
  has('responses', monday, `Model owner \\(${OWNER}\\)`, 'Snoozed until 16 Feb 2026', 'Waiting for the retrain');
  has('references', monday, 'configuration', '5 Jan – 1 Feb 2026, 11,200 rows', '.');
  has('decisions', monday, `Risk lead \\(${RISK}\\)`, 'Approved.*What was known.*tenure', 'CRM team confirms');
  has('decisions', monday, 'Driftwatch', 'pipeline accepted.*HTTP 202', '');

  const entries = await readAudit(office.store, 'churn');
  expect(JSON.parse((await audit('export', 'churn', '--json')).stdout)).toMatchObject({
    check: { intact: true },
    entries,
  });
  const out = path.join(scratchFolder(), 'record.csv');
  await audit('export', 'churn', '--out', out);
  expect(fs.readFileSync(out, 'utf8').trim().split('\r\n')).toHaveLength(entries.length + 1);
  const ofTuesday = parse((await audit('export', 'churn', '--from', '2026-02-10', '--to', '2026-02-10')).stdout);
  expect(tableUnder(ofTuesday, 'thresholds').map(([when]) => when)).toEqual([expect.stringMatching(tuesday)]);
  expect(tableUnder(ofTuesday, 'earlier').join()).toMatch(/version 1: above 0.2/);
  expect(texts(ofTuesday, 'body')[0]).not.toContain('CRM team confirms');
  const ofMonday = JSON.parse((await audit('export', 'churn', '--to', '2026-02-09', '--json')).stdout);
  expect(ofMonday.entries).toEqual(entries.filter(({ at }) => at.startsWith('2026-02-09')));
  for (const [range, why] of [
    [['--from', '2026-03-01'], 'runs from 2026-02-09 to 2026-02-10'],
    [['--from', '2026-02-10', '--to', '2026-02-09'], 'Swap'],
  ])
    expect(await audit('export', 'churn', ...range)).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
  expect(await audit('export', 'chrun')).toMatchObject({ code: 2, stderr: expect.stringContaining('mean "churn"') });
});

test('verify exits 1 on a changed, removed or rebuilt entry', async () => {
  const office = await driftingOffice();
  const { store } = office;
  const audit = auditOf(office);
  const [head] = /\d+:[0-9a-f]{16}/.exec(words(office.last('digest')));
  const says = (code, text) => ({ code, stdout: expect.stringContaining(text) });
  expect(await audit('verify', '--head', head)).toMatchObject(says(0, 'matches the head'));
  expect(await audit('verify', '--head', 'yesterday')).toMatchObject({ code: 2 });

  const entries = await readAudit(store);
  await store.query('alter table audit_log disable trigger user');
  await store.query("update audit_log set entry = replace(entry, '0.2', '0.9') where seq = 1");
  expect(await audit('verify')).toMatchObject(says(1, 'entry 1 was changed'));
  const exported = await audit('export', 'churn');
  expect([exported.code, texts(parse(exported.stdout), '.verdict')[0]]).toEqual([1, expect.stringContaining('broken')]);

  await store.query('delete from audit_log');
  expect(await audit('verify')).toMatchObject(says(1, 'entry 1 was removed'));

  await store.query("update audit_head set seq = 0, hash = ''");
  const rewritten = entries.map(({ seq, hash, at, ...event }) => ({ ...event, reason: 'Rewritten.' }));
  await appendAudit(store, office.now(), rewritten);
  expect(await audit('verify')).toMatchObject(says(0, 'could have rebuilt'));
  expect(await audit('verify', '--head', head)).toMatchObject(says(1, 'does not match'));
});

/** Every member of the type `AuditKind`, read from its source. */
function auditKinds() {
  const [, union] = /type AuditKind =([^;]+);/.exec(fs.readFileSync('src/store/audit-log.ts', 'utf8'));
  return union
    .trim()
    .split('\n')
    .flatMap((line) => {
      const [topic, ...events] = line.match(/\w+/g);
      return events.map((event) => `${topic}.${event}`);
    });
}

test('every kind of entry has a sentence', () => {
  const [day, at] = ['2026-04-12', '2026-04-13T09:00:00Z'];
  const [span, limit] = [{ from: day, to: day }, PSI_LIMIT];
  const result = { ...span, check: 'null_rate', subject: 'tenure', value: 0.12, status: 'breach' };
  const detail = { ...span, result, since: day, days: [day], evidence: { day }, before: limit, rows: 1 };
  const kinds = auditKinds();
  expect(kinds).toEqual(expect.arrayContaining(['run.blocked', 'reference.chosen', 'delivery.abandoned']));
  for (const kind of kinds) {
    const after = ['threshold.set', 'threshold.changed'].includes(kind) ? limit : undefined;
    const csv = auditCsv({ model: 'churn', entries: [{ seq: 1, at, kind, hash: '', detail: { ...detail, after } }] });
    expect(csv, kind).toMatch(new RegExp(`"${kind}","Driftwatch","[A-Z]\\w+ [^"]+\\."`));
  }
});

test('an empty log is not called intact', async () => {
  expect(await auditOf(await officeForTest({ days: 1 }))('verify')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('empty'),
  });
});
