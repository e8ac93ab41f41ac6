import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listenOnLoopback, shutDown } from '../../src/sandbox/slack/loopback.js';
import { openTrino } from '../../src/warehouse/trino/engine.js';

const page = (fields) => (response, origin) =>
  response.end(JSON.stringify({ id: 'q', ...fields, nextUri: fields.next && `${origin}/${fields.next}` }));
const status = (code, headers?) => (response) => response.writeHead(code, headers).end();
const text = (body) => (response) => response.end(body);
const silence = () => {};
const QUEUED = page({ next: 1 });

/** What a gateway in front of Trino may do, which a real server on loopback never does. */
async function gateway(...answers) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    (request.method === 'DELETE' ? status(204) : answers.shift())(response, `http://${request.headers.host}`);
  });
  const url = `trino://127.0.0.1:${await listenOnLoopback(server)}`;
  const engine = openTrino({ name: 'main', url, connections: 2, timeoutMs: 1000 });
  onTestFinished(() => engine.close().then(() => shutDown(server)));
  return { engine, requests };
}

test('takes the rows of every page, the first included', async () => {
  const { engine } = await gateway(page({ data: [[1]], next: 1 }), page({ next: 2 }), page({ data: [[2]] }));
  expect(await engine.query('select 1')).toEqual([[1], [2]]);
});

test.each([429, 502, 503, 504])('asks again after HTTP %i', async (code) => {
  const { engine, requests } = await gateway(status(code), QUEUED, status(code), page({ data: [[1]] }));
  expect(await engine.query('select 1')).toEqual([[1]]);
  expect(requests).toEqual(['POST /v1/statement', 'POST /v1/statement', 'GET /1', 'GET /1']);
});

test.each([
  ['an empty page', text(''), "not Trino's"],
  ["a proxy's page", text('<html>Sign in</html>'), "not Trino's"],
  ['HTTP 500', status(500), 'HTTP 500'],
])('fails on %s, and cancels the query', async (_, answer, problem) => {
  const { engine, requests } = await gateway(QUEUED, page({ data: [[1]], next: 2 }), answer);
  await expect(engine.query('select 1')).rejects.toThrow(problem);
  expect(requests.at(-1)).toBe('DELETE /2');
});

test.each([
  ['is silent', silence],
  ['asks for a longer wait than the timeout', status(429, { 'retry-after': '3600' })],
])('cancels the query when the server %s', async (_, answer) => {
  const { engine, requests } = await gateway(QUEUED, answer);
  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  const failure = expect(engine.query('select 1')).rejects.toThrow('did not answer');
  await vi.waitUntil(() => requests.length === 2, 20_000);
  const [giveUp] = timers.mock.calls.find(([, ms]) => ms === 31_000);
  giveUp();
  await failure;
  expect(requests).toEqual(['POST /v1/statement', 'GET /1', 'DELETE /1']);
});

test('closing cancels a query that is running', async () => {
  const { engine, requests } = await gateway(QUEUED, silence);
  const failure = expect(engine.query('select 1')).rejects.toThrow('stopping');
  await vi.waitUntil(() => requests.length === 2, 20_000);
  await engine.close();
  expect(requests.at(-1)).toBe('DELETE /1');
  await failure;
});

test('keeps the timeout itself where the session property is reserved', async () => {
  const message = 'Access Denied: Cannot set system session property query_max_run_time';
  const denied = page({ error: { message, errorType: 'USER_ERROR', errorName: 'PERMISSION_DENIED' } });
  const guarded = (answer) => (response, origin) =>
    (response.req.headers['x-trino-session'] ? denied : answer)(response, origin);
  const { engine, requests } = await gateway(...[silence, page({ data: [[1]] }), QUEUED, silence].map(guarded));
  expect(await engine.query('select 1')).toEqual([[1]]);
  await expect(engine.query('select 2')).rejects.toThrow('time limit');
  expect(requests.at(-1)).toBe('DELETE /1');
});

test('reads the type NUMBER, which a server shows only to a client that asks, as a number', async () => {
  const { engine } = await gateway((response) => {
    const type = /\bNUMBER\b/.test(response.req.headers['x-trino-client-capabilities']) ? 'number' : 'varchar';
    page({ columns: [{ name: 'amount', type }] })(response);
  });
  expect(await engine.describe('select amount')).toEqual([{ name: 'amount', kind: 'float' }]);
});
