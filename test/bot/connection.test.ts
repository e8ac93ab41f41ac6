import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, it, onTestFinished, vi } from 'vitest';
import { connect } from '../../src/slack/connection.js';
import { Workspace } from '../../src/slack/workspace.js';
import { startSlack } from '../sandbox/fixtures.js';

function connectTo(slack, env = {}) {
  const connection = connect(
    { SLACK_API_URL: slack.apiUrl, SLACK_BOT_TOKEN: slack.botToken, SLACK_APP_TOKEN: slack.appToken, ...env },
    pino({ enabled: false }),
  );
  onTestFinished(() => connection.close());
  return { ...connection, open: () => connection.open(new Workspace(connection.client, undefined), () => {}) };
}

const attempts = (slack) => slack.calls.filter(({ method }) => method === 'apps.connections.open').length;
const failSockets = (slack, fault) => {
  slack.faults.hook = (method) => (method === 'apps.connections.open' ? fault : undefined);
};

it('refuses a bot token in place of the app token', async () => {
  const { slack } = await startSlack();
  await expect(connectTo(slack, { SLACK_APP_TOKEN: slack.botToken }).open()).rejects.toThrow(
    'Slack refuses SLACK_APP_TOKEN (not_allowed_token_type)',
  );
});

it('names the scope that an app token lacks', async () => {
  const { slack } = await startSlack();
  failSockets(slack, { kind: 'error', error: 'missing_scope' });
  await expect(connectTo(slack).open()).rejects.toThrow('connections:write');
});

it('starts while Socket Mode is down, and connects once it is back', async () => {
  const { slack } = await startSlack();
  failSockets(slack, { kind: 'http', status: 503 });
  await connectTo(slack).open();
  slack.faults.clear();
  await vi.waitUntil(() => slack.sockets.connections === 1, 20_000);
});

it('stops trying to connect once it is closed', async () => {
  const { slack } = await startSlack();
  slack.faults.hook = () => ({ kind: 'http', status: 503 });
  const connection = connectTo(slack);
  await connection.open();
  await vi.waitUntil(() => attempts(slack) === 1, 20_000);
  await connection.close();
  // The first pause is a second.
  await sleep(1300);
  expect(attempts(slack)).toBe(1);
});

it('gives up on a response URL that does not answer', async () => {
  const { slack } = await startSlack();
  const connection = connectTo(slack);
  await connection.open();
  const outcome = new Promise((resolve) =>
    connection.app.command('/drift', async ({ ack, respond }) => {
      await ack();
      const limit = new AbortController();
      vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(limit.signal);
      slack.faults.hook = () => {
        limit.abort(new Error('Time is up'));
        return { kind: 'hang' };
      };
      resolve(respond('Here'));
    }),
  );
  onTestFinished(() => vi.restoreAllMocks());
  await Promise.all([slack.command('UOWNER', 'CML', 'status'), expect(outcome).rejects.toThrow('Time is up')]);
});
