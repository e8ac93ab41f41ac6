import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { addDays } from '../../src/days/days.js';
import { listenOnLoopback } from '../../src/sandbox/slack/loopback.js';
import { createLog } from '../../src/slack/log.js';
import { hasPostgres } from '../support/database.js';
import { day, OWNER, officeForTest, RISK, words } from '../support/office.js';

const MAIN = path.resolve('dist/cli/main.js');
const TODAY = new Date().toISOString().slice(0, 10);
/** The real program runs on the real clock, so the data moves to make that day today. */
const makeToday = (office, number) =>
  office.alter(`scored_at = timestamptz '${TODAY} 12:00Z' + (d - ${number}) * interval '24 hours'`, 0);
const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

/** An office without its own bot, and a folder in which to run the real program against it. */
async function site(models?) {
  const office = await officeForTest();
  await office.bot.stop();
  const cwd = mkdtempSync(path.join(tmpdir(), 'driftwatch-serve-'));
  writeFileSync(path.join(cwd, 'driftwatch.yaml'), office.configText(models));
  function run(args, env = {}) {
    const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { ...office.env, ...env } });
    const program = { child, stdout: '', stderr: '', exit: once(child, 'close').then(([code]) => code) };
    for (const stream of ['stdout', 'stderr']) child[stream].on('data', (chunk) => (program[stream] += chunk));
    onTestFinished(() => void child.kill('SIGKILL'));
    return program;
  }
  return { office, cwd, run };
}

it("serves signed HTTP on the embedded store with the manifest's scopes, and stops cleanly", async () => {
  const { office, run } = await site({ churn: { reference: { from: addDays(TODAY, -40), to: addDays(TODAY, -13) } } });
  const { slack } = office;
  await makeToday(office, 40);
  await office.alter('tenure = tenure + 15', 32);
  slack.scopes.splice(
    0,
    slack.scopes.length,
    ...parse(readFileSync('slack-app-manifest.yaml', 'utf8')).oauth_config.scopes.bot,
  );

  const bot = run(['serve'], {
    DATABASE_URL: '',
    SLACK_APP_TOKEN: '',
    SLACK_SIGNING_SECRET: slack.signingSecret,
    PORT: '0',
  });
  await soon(() => expect(office.posts('digest')).toHaveLength(1));
  slack.deliverTo(`${/"url":"(.*?)"/.exec(bot.stderr)[1]}/slack/events`);
  await office.ask('psi churn');
  await soon(() => expect(words(office.lastPrivate(OWNER))).toContain('`tenure`'));
  await office.click(RISK, office.last('review'), 'Approve');
  await soon(() => expect(office.form(RISK)).toBeDefined());
  await office.submit(RISK, { reason: 'The shift is real.' });
  await soon(() => expect(office.replies(office.last('review'))[0].text).toContain('accepted'));

  bot.child.kill('SIGTERM');
  expect(await bot.exit).toBe(0);
  expect(
    bot.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter(({ level }) => level >= 40),
  ).toEqual([]);
});

it.skipIf(!hasPostgres)('starts while Slack is down, and lets go of a stuck query on SIGTERM', async () => {
  const source = { sql: 'select scores.* from scores, pg_sleep(100)', time: 'scored_at', score: 'score' };
  const { office, run } = await site({ churn: { predictions: source } });
  office.slack.faults.hook = () => ({ kind: 'http', status: 503 });
  const bot = run(['serve']);
  await soon(async () =>
    expect(
      await office.warehouse.run(
        "select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'",
      ),
    ).not.toEqual([]),
  );
  bot.child.kill('SIGTERM');
  expect(await bot.exit).toBe(0);
  expect(await office.store.query('select from leases')).toEqual([]);
});

it.skipIf(!hasPostgres)('gives up on a store connection that has gone silent, and carries on', async () => {
  const { office, run } = await site({ churn: { reference: { from: addDays(TODAY, -30), to: addDays(TODAY, -3) } } });
  await makeToday(office, 30);
  const database = new URL(office.env.DATABASE_URL);
  const upstream = Number(database.port);
  const sockets = [];
  let silent = false;
  const relay = createServer((client) => {
    const server = connect(upstream, '127.0.0.1');
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      from
        .on('data', (bytes) => silent || to.write(bytes))
        .on('error', () => {})
        .on('close', () => to.destroy());
      sockets.push(from);
    }
  });
  database.port = String(await listenOnLoopback(relay));
  onTestFinished(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });
  // The address can shorten the wait, as the documentation says.
  const bot = run(['serve'], { DATABASE_URL: `${database}?query_timeout=2000`, PORT: '0' });
  await soon(() => expect(office.posts('digest')).toHaveLength(1));
  const health = async () => (await fetch(`${/"url":"(.*?)"/.exec(bot.stderr)[1]}/health`)).json();
  silent = true;
  expect(await health()).toEqual({ healthy: false, store: 'unreachable' });
  silent = false;
  await soon(async () => expect(await health()).toMatchObject({ healthy: true }));
});

it('says what to fix when it cannot start', async () => {
  const { cwd, run } = await site();
  mkdirSync(path.join(cwd, 'wording'));
  writeFileSync(path.join(cwd, 'wording', 'digest.hbs'), '{{#if');
  const inProcfile = readFileSync('Procfile', 'utf8').trim().split(' ').slice(3);
  const cases = [
    [inProcfile, { DATABASE_URL: '' }, 'DATABASE_URL is not set'],
    [['serve'], { SLACK_BOT_TOKEN: '' }, 'SLACK_BOT_TOKEN is not set'],
    [['serve'], { SLACK_BOT_TOKEN: 'xoxb-wrong' }, 'Slack refuses SLACK_BOT_TOKEN'],
    [['serve'], { SLACK_APP_TOKEN: 'xapp-wrong' }, 'Slack refuses SLACK_APP_TOKEN'],
    [['serve'], { DRIFTWATCH_TEMPLATES: 'wording' }, 'digest.hbs is broken'],
  ];
  for (const [program, problem] of cases.map(([args, env, said]) => [run(args, env), said])) {
    expect([await program.exit, program.stderr]).toEqual([2, expect.stringContaining(problem)]);
  }
});

it('sets, rolls back and lists references, each with its reason', async () => {
  const { run } = await site();
  const set = (from, to) => ['reference', 'set', 'churn', '--from', day(from), '--to', day(to)];
  expect(await run(set(7, 34)).exit).toBe(2);
  await run([...set(7, 34), '--reason', 'Retrained.', '--by', RISK]).exit;
  await run([...set(14, 41), '--reason', 'A mistake.']).exit;
  await run(['reference', 'rollback', 'churn', '1', '--reason', 'Undone.']).exit;
  const listing = run(['reference', 'churn', '--json']);
  await listing.exit;
  expect(JSON.parse(listing.stdout).references).toMatchObject([
    { number: 1, actor: RISK, reason: 'Retrained.', rows: 28 * 400, inForce: false },
    { number: 2, reason: 'A mistake.', inForce: false },
    { number: 1, reason: 'Undone.', inForce: true },
  ]);
});

it('keeps secrets out of every part of a log line', () => {
  const [secret, lines] = ['pass"word\\1', []];
  createLog([secret], 'info', { write: (line) => lines.push(line) }).error(
    { err: new Error(`no entry for ${secret}`), deep: { secret } },
    secret,
  );
  expect(lines.join()).not.toContain('pass');
  expect(JSON.parse(lines[0]).err.message).toBe('no entry for [secret]');
});
