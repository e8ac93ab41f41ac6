import { hash } from 'node:crypto';
import { UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import type { Dialect } from './engine.js';

// A category's key is a salted hash of its value. With a secret, that hash is hashed again, so that stored keys can be
// given a secret later without their values. The salt then says which secret it was.
const KEY_LENGTH = 16;
const KEYED = ' keyed by ';

export const isKeyed = (salt: string): boolean => salt.includes(KEYED);

export const keyedSalt = (salt: string, hashKey: string): string =>
  `${salt.split(KEYED)[0]}${KEYED}${hash('sha256', hashKey).slice(0, 8)}`;

export const keyedLevel = (key: string, hashKey: string): string => hash('md5', hashKey + key).slice(0, KEY_LENGTH);

export function levelKeySql(dialect: Dialect, { name, hashKey }: Model, salt: string, text: string): string {
  const hashed = (prefix: string, value: string): string =>
    `substr(${dialect.md5(`${dialect.quote(prefix)} || ${value}`)}, 1, ${KEY_LENGTH})`;
  const salted = hashed(salt.split(KEYED)[0] as string, text);
  if (!isKeyed(salt)) return salted;
  if (hashKey && keyedSalt(salt, hashKey) === salt) return hashed(hashKey, salted);
  throw new UserError(
    `The categories of ${name} were stored under ${hashKey ? 'another' : 'a'} HASH_SECRET. ` +
      'Set it to that secret. If that is lost, choose a new reference with "driftwatch reference set".',
  );
}
