import { expect, it, onTestFinished } from 'vitest';
import { parseConfig } from '../../src/config/load.js';
import { checkRoutes } from '../../src/setup/check-routes.js';
import { ROUTING_KEY, startPagerDuty } from '../support/pagerduty.js';

const MODEL = {
  owner: 'U1',
  predictions: { file: 'scores.csv', time: 'at', score: 'p' },
  reference: { from: '2026-01-01', to: '2026-01-31' },
};
const NOWHERE = 'http://127.0.0.1:1/';
const load = (top, { webhooks = true, offline = false, model = {} } = {}) =>
  parseConfig(JSON.stringify({ channel: 'C1', models: { m: { ...MODEL, ...model } }, ...top }), 'd.yaml', {
    env: {},
    webhooks,
    offline,
  });

it.each([
  [{ routes: { a: {} } }, 'routes.a needs exactly one of'],
  [{ routes: { a: { channel: 'C2', webhook: NOWHERE } } }, 'routes.a needs exactly one of'],
  [{ routes: { a: { pagerduty: 'a-short-secret', url: NOWHERE } } }, 'is not an integration key'],
  [{ routes: { a: 'a-short-secret' } }, 'routes.a is not valid'],
  [{ routes: { a: { webhook: 'a-short-secret' } } }, 'is not a web address'],
  [{ routes: { oncall: { channel: 'C2' } }, incidents: { blocked: { route: 'oncal' } } }, 'Did you mean "oncall"?'],
  [{ incidents: { block: {} } }, 'Did you mean "blocked"?'],
  [{ incidents: { blocked: { severity: 'high' } } }, 'critical, error, warning, info'],
])('refuses %j', (top, message) => {
  expect(() => load(top)).toThrow(message);
  expect(() => load(top)).not.toThrow('a-short-secret');
});

it('needs the variables of routes only to send', () => {
  const top = { routes: { a: { pagerduty: `\${KEY}`, url: NOWHERE } }, incidents: { blocked: { route: 'a' } } };
  expect(() => load(top)).toThrow('needs KEY');
  expect(load(top, { webhooks: false }).routes).toEqual([]);
  expect(load(top, { offline: true }).routes).toHaveLength(1);
});

it("lets a model replace a kind's route and keep its severity", () => {
  const top = { routes: { a: { channel: 'C2' } }, incidents: { blocked: { severity: 'critical', route: 'a' } } };
  const [{ routing }] = load(top, { model: { incidents: { blocked: { route: [] } } } }).models;
  expect(routing.byKind.blocked).toEqual({ severity: 'critical', routes: [] });
});

it('checks routes without a request to any', async () => {
  const pager = await startPagerDuty();
  onTestFinished(pager.close);
  const routes = {
    oncall: { pagerduty: ROUTING_KEY, url: pager.url },
    unsigned: { webhook: pager.url },
    down: { webhook: NOWHERE },
    plain: { webhook: pager.url.replace('http', 'https') },
    spare: { channel: 'C2' },
  };
  const incidents = { blocked: { route: ['oncall', 'unsigned', 'down', 'plain'] } };
  const findings = await checkRoutes(load({ routes, incidents }), {});
  expect(findings.map(({ status, topic }) => `${status} ${topic}`)).toEqual([
    'ok route oncall',
    'warn route unsigned',
    'fail route down',
    'fail route plain',
    'warn route spare',
  ]);
  expect(pager.requests).toEqual([]);
});
