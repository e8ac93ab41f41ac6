import { expect, onTestFinished, test } from 'vitest';
import { startStandIn } from '../../src/sandbox/slack/stand-in.js';
import { checkModel } from '../../src/setup/check-model.js';
import { checkSlack } from '../../src/setup/check-slack.js';
import { checkStore } from '../../src/setup/check-store.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { newDatabase } from '../support/database.js';
import { freePort } from '../support/postgres-server.js';
import { modelOf } from '../warehouse/tables.js';

const MODEL = {
  predictions: { table: 'scores', id: 'id', time: 'at', score: 'p' },
  labels: { table: 'outcomes', label: 'y', delay: '5d' },
  reference: { from: '2026-01-01', to: '2026-01-20' },
  features: { tenure: 'numeric' },
};
const troubles = (findings) =>
  findings.filter(({ status }) => status !== 'ok').map(({ status, topic, text }) => `${status} ${topic}: ${text}`);
const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

async function examined(url, changes = {}) {
  const warehouses = openWarehouses();
  const model = modelOf({ ...MODEL, ...changes }, url);
  return troubles(await checkModel(warehouses, model, new Date('2026-02-10T12:00Z')).finally(() => warehouses.close()));
}

test('each fault of a model is named with its fix', async () => {
  const { url, run } = await newDatabase();
  await run(`create table scores as select i as id, timestamptz '2026-01-01Z' + i * interval '24 min' as at, i % 97 / 100.0 as p,
      i % 13 as tenure from generate_series(0, 2399) i;
    create table outcomes as select id, id % 11 / 11.0 < p as y, p >= 0.5 as decided from scores; create index on scores (id)`);
  expect(await examined(url)).toEqual(like(/^warn m index: "at" has no usable index.* Index it/));
  await run('create index on scores (at)');
  expect(await examined(url)).toEqual([]);
  expect(await examined(url, { features: { tenur: 'numeric' } })).toEqual(
    like(/^fail m columns: .*Did you mean "tenure"/),
  );
  expect(await examined(url, { reference: { from: '2025-01-01', to: '2025-02-01' } })).toEqual(
    like(/^fail m reference: .*has rows from 2026-01-01/),
  );
  expect(await examined(url, { labels: { ...MODEL.labels, table: 'absent' } })).toEqual(
    like(/^fail m source: Cannot read table absent.*SELECT is granted/),
  );
  const labels = (change) => ({ labels: { ...MODEL.labels, ...change } });
  expect(await examined(url, labels({ label: 'decided' }))).toEqual(like(/^warn m reference: .*That is perfect/));
  expect(await examined(url, labels({ positive: 'false' }))).toEqual(
    like(/^warn m reference: .*no better than chance/),
  );
  expect(await examined(url, labels({ positive: 'default' }))).toEqual(like(/^fail m reference: .*all of one class/));
  expect(await examined(url, { predictions: { ...MODEL.predictions, cutoff: 0.99 } })).toEqual(
    like(/^warn m reference: None of its rows is flagged/),
  );
  expect(await examined(url, labels({ delay: '90d' }))).toEqual(like(/^warn m labels: .*or wait/));
  await run('alter table scores add column nps integer');
  expect(await examined(url, { features: { nps: 'numeric' } })).toEqual(
    like(/^warn m reference: .*no values of "nps"/),
  );
  await run('delete from outcomes where id % 2 = 0');
  expect(await examined(url)).toEqual(like(/^fail m labels: 50% of .* Check labels.join/));
});

test('a warehouse or store that is down is a failure, and a new store is left empty', async () => {
  const down = `postgres://postgres@127.0.0.1:${await freePort()}/ml`;
  expect(await examined(down)).toEqual(like(/^fail m source: .*Check its host and port/));
  expect(await checkStore({ DATABASE_URL: down })).toMatchObject({
    status: 'fail',
    text: expect.stringContaining('Check DATABASE_URL'),
  });
  expect((await checkStore({ DATABASE_URL: 'driftwatch' })).text).toMatch(/not a PostgreSQL address/);
  const { url, run } = await newDatabase();
  expect(await checkStore({ DATABASE_URL: url })).toMatchObject({ status: 'ok' });
  expect(await run("select 1 from pg_tables where schemaname = 'public'")).toEqual([]);
});

test('each fault in Slack is named with its fix, and nothing is posted', async () => {
  const slack = await startStandIn({
    users: [
      { id: 'U1', name: 'Model owner' },
      { id: 'U2', name: 'Guest', guest: true },
    ],
    channels: [
      { id: 'C1', name: 'ml' },
      { id: 'C2', name: 'other', botIsMember: false },
    ],
    userGroups: [{ id: 'S1', members: ['U1'] }],
  });
  onTestFinished(() => slack.close());
  const env = { SLACK_API_URL: slack.apiUrl, SLACK_BOT_TOKEN: slack.botToken, SLACK_APP_TOKEN: slack.appToken };
  const checked = async (changes, variables = {}) =>
    troubles(
      await checkSlack(
        { routes: [], models: [modelOf({ ...MODEL, ...changes }, 'postgres://unused')] },
        { ...env, ...variables },
      ),
    );

  expect(await checked({ review: { approvers: ['S1'] } })).toEqual([]);
  expect(await checked({}, { SLACK_BOT_TOKEN: 'xoxb-stale' })).toEqual(
    like(/^fail SLACK_BOT_TOKEN: .*invalid_auth. Copy it again/),
  );
  expect(await checked({}, { SLACK_APP_TOKEN: slack.botToken })).toEqual(like(/^fail SLACK_APP_TOKEN/));
  expect(await checked({}, { SLACK_APP_TOKEN: '' })).toEqual(like(/Set SLACK_APP_TOKEN/));
  expect(await checked({ channel: 'C2' })).toEqual(like(/^fail channel C2: .*\/invite/));
  expect(await checked({ owner: 'U0000000000' })).toEqual(like(/^fail owner: .*placeholder/));
  expect(await checked({ review: { approvers: ['U2', 'U9'] } })).toEqual(
    like(/^fail approver U2: It is a guest/, /^fail approver U9: .*Check the id/),
  );
  for (const scope of ['commands', 'usergroups:read']) slack.scopes.splice(slack.scopes.indexOf(scope), 1);
  expect(await checked({ review: { approvers: ['S1'] } })).toEqual(
    like(/lacks commands/, /Add the scope usergroups:read/),
  );
  expect(slack.calls.filter(({ method }) => method.startsWith('chat.'))).toEqual([]);
});

test.each(['9999-12-31', 'infinity'])('a row dated %s does not make stale data look fresh', async (time) => {
  const { url, run } = await newDatabase();
  await run(`create table scores as select i as id, timestamptz '2026-01-01Z' + i * interval '24 min' as at, i % 97 / 100.0 as p,
      i % 13 as tenure from generate_series(0, 1499) i;
    insert into scores values (-1, '${time}', 0.5, 1), (-2, '-infinity', 0.5, 1); create index on scores (at)`);
  expect(await examined(url, { labels: undefined })).toEqual(
    like(
      /^warn m rows: Rows run from 2026-01-01 to 2026-01-25. .* missing batch/,
      /^warn m rows: .* future/,
      /^warn m rows: Some have no time/,
      /^warn m labels/,
    ),
  );
});

test('--post sends each kind of block in one thread, and says which Slack refused', async () => {
  const slack = await startStandIn({
    users: [{ id: 'U1', name: 'Model owner' }],
    channels: [{ id: 'C1', name: 'ml' }],
  });
  onTestFinished(() => slack.close());
  const env = { SLACK_API_URL: slack.apiUrl, SLACK_BOT_TOKEN: slack.botToken, SLACK_APP_TOKEN: slack.appToken };
  const posting = async (channel) =>
    troubles(await checkSlack({ routes: [], models: [modelOf(MODEL, 'postgres://unused')] }, env, channel));

  expect(await posting('C1')).toEqual([]);
  expect(slack.workspace.topLevel('C1')).toHaveLength(1);
  const sent = slack.calls
    .filter(({ method }) => method === 'chat.postMessage')
    .map(({ args }) => JSON.stringify(args));
  for (const type of ['header', 'section', 'context', 'divider', 'table', 'data_visualization', 'actions'])
    expect(sent.join()).toContain(type);
  expect(JSON.stringify(slack.workspace.messages)).not.toContain('action_id');

  slack.faults.hook = (_, args) =>
    /data_visualization/.test(JSON.stringify(args)) ? { kind: 'error', error: 'invalid_blocks' } : undefined;
  expect(await posting('C1')).toEqual(like(/^warn post chart: Slack answers invalid_blocks/));
  expect(await posting('C9')).toEqual(like(/^fail post: .*channel_not_found/));
});
