import { unescape as percentDecode } from 'node:querystring';
import { inspect } from 'node:util';
import type { Environment, Substitution } from './environment.js';
import { UserError } from './errors.js';
import type { Problem } from './problems.js';
import type { RawConfig } from './schema.js';

const SECRET_VARIABLES = [
  'SLACK_BOT_TOKEN',
  'SLACK_APP_TOKEN',
  'SLACK_SIGNING_SECRET',
  'WEBHOOK_SECRET',
  'HASH_SECRET',
  'METRICS_TOKEN',
];
// The schema lets these hold nothing but a Slack id, a time zone or a name, which logs and messages must be able to name.
const PUBLIC_KEYS: PropertyKey[] = ['channel', 'owner', 'approvers', 'timezone', 'severity', 'route'];
// Anything shorter would blank out ordinary words and numbers.
const SHORTEST_SECRET = 6;

/** Longest first, so that a password inside an address does not hide the address from `redact`. */
const redactable = (secrets: string[]): string[] =>
  [...new Set(secrets)].filter((secret) => secret.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);

export function secretsInUrl(text = ''): string[] {
  if (!URL.canParse(text)) return redactable([text]);
  const { password, searchParams } = new URL(text);
  const credentials = [...searchParams].filter(([key]) => /token|password|secret|key/i.test(key));
  return redactable([text, password, percentDecode(password), ...credentials.map(([, value]) => value)]);
}

export function secretsOf(config: RawConfig, env: Environment, made: Substitution[]): string[] {
  const substituted = made
    .filter(({ path }) => !PUBLIC_KEYS.includes(path.findLast((step) => typeof step === 'string') ?? ''))
    .flatMap(({ variables }) => variables.map((name) => env[name]));
  const routes = Object.values(config.routes);
  const endpoints = [
    ...Object.values(config.warehouses),
    ...Object.values(config.models).map((m) => m.review.webhook),
    ...routes.flatMap(({ webhook, url }) => [webhook, url]),
  ];
  const urls = endpoints.map((endpoint) => (typeof endpoint === 'string' ? endpoint : endpoint?.url));
  const headers = endpoints.flatMap((endpoint) =>
    typeof endpoint === 'object' && 'headers' in endpoint ? Object.entries(endpoint.headers) : [],
  );
  const secrets = [
    ...[...new Set(substituted), ...urls, env.DATABASE_URL, env.HEARTBEAT_URL].flatMap(secretsInUrl),
    ...headers
      .filter(([header]) => !/^(accept|content-type)$|version$/i.test(header))
      .flatMap(([, value]) => [value, value.replace(/^\w+ /, '')]),
    ...routes.flatMap(({ pagerduty = '', secret = '' }) => [pagerduty, secret]),
    ...SECRET_VARIABLES.map((name) => env[name] ?? ''),
  ];
  return redactable(secrets);
}

/** A problem as the file alone would have it. What is said of a value from the environment can quote any part of it. */
export function withoutVariables(found: Problem, made: Substitution[], env: Environment): Problem {
  const { path, problem, fix } = found;
  const own = made.find((one) => one.path.length === path.length && one.path.every((step, at) => step === path[at]));
  const names = [...new Set(made.flatMap(({ variables }) => variables))].filter((name) => env[name]);
  const hidden = names.filter((name) => own?.variables.includes(name) || redactable([env[name] as string]).length > 0);
  const masked = (text: string): string =>
    hidden.reduce((cleaned, name) => cleaned.replaceAll(env[name] as string, `\${${name}}`), text);
  const quotes = own && /^(cannot be|is "|is not valid)/.test(problem);
  if (quotes) return { path, problem: `cannot be ${JSON.stringify(own.written)} as that is set`, fix };
  return { path, problem: masked(problem), fix: masked(fix) };
}

export function redact(text: string, secrets: readonly string[]): string {
  return secrets.reduce((cleaned, secret) => cleaned.replaceAll(secret, '[secret]'), text);
}

export function redactError(error: unknown, secrets: readonly string[]): UserError {
  return new UserError(redact(error instanceof UserError ? error.message : inspect(error), secrets));
}
