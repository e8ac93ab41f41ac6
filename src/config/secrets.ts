import { unescape as percentDecode } from 'node:querystring';
import type { Environment } from './environment.js';
import { UserError } from './errors.js';
import type { RawConfig } from './schema.js';

const SECRET_VARIABLES = ['SLACK_BOT_TOKEN', 'SLACK_APP_TOKEN', 'SLACK_SIGNING_SECRET', 'WEBHOOK_SECRET'];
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

export function secretsOf(config: RawConfig, env: Environment): string[] {
  const endpoints = [...Object.values(config.warehouses), ...Object.values(config.models).map((m) => m.review.webhook)];
  const urls = endpoints.map((endpoint) => (typeof endpoint === 'string' ? endpoint : endpoint?.url));
  const headers = endpoints.flatMap((endpoint) =>
    typeof endpoint === 'object' && 'headers' in endpoint ? Object.entries(endpoint.headers) : [],
  );
  const secrets = [
    ...[...urls, env.DATABASE_URL, env.HEARTBEAT_URL].flatMap(secretsInUrl),
    ...headers
      .filter(([header]) => !/^(accept|content-type)$|version$/i.test(header))
      .flatMap(([, value]) => [value, value.replace(/^\w+ /, '')]),
    ...SECRET_VARIABLES.map((name) => env[name] ?? ''),
  ];
  return redactable(secrets);
}

export function redact(text: string, secrets: readonly string[]): string {
  return secrets.reduce((cleaned, secret) => cleaned.replaceAll(secret, '[secret]'), text);
}

export function redactError(error: unknown, secrets: readonly string[]): unknown {
  return error instanceof UserError ? new UserError(redact(error.message, secrets)) : error;
}
