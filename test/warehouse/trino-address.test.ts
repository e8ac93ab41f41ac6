import { expect, test } from 'vitest';
import { connectionOptions } from '../../src/warehouse/trino/address.js';

const options = (url) => connectionOptions({ name: 'main', url, connections: 2, timeoutMs: 1000 });

test.each([
  ['trino://me@host:8080/hive/ml', 'http://host:8080'],
  ['trino://me@host/hive', 'https://host'],
  ['trino://me@host:8443?tls=true', 'https://host:8443'],
  ['trino://me:secret@host:8080', 'https://host:8080'],
  ['trino://host:8080?token=abc', 'https://host:8080'],
])('%s is reached at %s', (url, server) => expect(options(url).server).toBe(server));

test.each([
  ['trino://me:secret@host?tls=false', 'in the clear'],
  ['trino://me:secret@host?token=abc', 'Keep one'],
  ['trino://host?ca=absent.pem', 'a "ca" that cannot be read'],
  ['trino://host?tokn=abc', 'Did you mean "token"'],
])('%s is refused', (url, message) => expect(() => options(url)).toThrow(message));
