import { readFileSync } from 'node:fs';
import { unescape as percentDecode } from 'node:querystring';
import { messageOf, suggest, UserError } from '../../config/errors.js';
import type { WarehouseSettings } from '../../config/model.js';

export interface ConnectionOptions {
  server: string;
  /** The certificate of a private authority. */
  ca?: Buffer;
  headers: Record<string, string>;
  authorization?: string;
}

const PARAMETERS = ['tls', 'ca', 'token'];

/** Reads trino://user:password@host:port/catalog/schema?tls=true&ca=FILE&token=TOKEN. */
export function connectionOptions({ name, url: address }: WarehouseSettings): ConnectionOptions {
  const refusal = (problem: string): UserError => new UserError(`The address of warehouse "${name}" ${problem}`);
  if (!URL.canParse(address)) throw refusal('is not a URL. Percent-encode any / # ? or @ in its password.');
  const url = new URL(address);
  const unknown = [...url.searchParams.keys()].find((key) => !PARAMETERS.includes(key));
  if (unknown) throw refusal(`has an unknown parameter. ${suggest(unknown, PARAMETERS)}`);
  const { tls, ca, token } = Object.fromEntries(url.searchParams);
  const [user, password] = [percentDecode(url.username), percentDecode(url.password)];
  if (password && token) throw refusal('has both a password and a token. Keep one.');
  if (tls === 'false' && (password || token)) throw refusal('would send its secret in the clear. Remove tls=false.');
  const secure =
    tls === undefined ? Boolean(password || token || ca) || ['', '443'].includes(url.port) : tls !== 'false';
  const [catalog, schema] = url.pathname
    .split('/')
    .slice(1)
    .map((part) => percentDecode(part));
  const headers = {
    'x-trino-source': 'driftwatch',
    'x-trino-catalog': catalog ?? '',
    'x-trino-schema': schema ?? '',
    // Without this, a server that has the type sends it as text.
    'x-trino-client-capabilities': 'NUMBER',
    'x-trino-time-zone': 'UTC',
    // A token names its own user, and naming another would be impersonation.
    'x-trino-user': user || (token ? '' : 'driftwatch'),
  };
  function certificate(file: string): Buffer {
    try {
      return readFileSync(file);
    } catch (error) {
      throw refusal(`names a "ca" that cannot be read: ${messageOf(error)}. Check the path.`);
    }
  }
  return {
    server: `${secure ? 'https' : 'http'}://${url.host}`,
    ca: ca ? certificate(ca) : undefined,
    headers: Object.fromEntries(Object.entries(headers).filter(([, value]) => value)),
    authorization: password
      ? `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`
      : token && `Bearer ${token}`,
  };
}
