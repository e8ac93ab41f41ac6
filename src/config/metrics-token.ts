import { createHash, timingSafeEqual } from 'node:crypto';
import type { Environment } from './environment.js';
import { UserError } from './errors.js';

export function metricsTokenOf({ METRICS_TOKEN: token }: Environment): string | undefined {
  if (token && !/^\S{16,}$/.test(token))
    throw new UserError('METRICS_TOKEN is too short, or has a space. Give it 16 or more random characters.');
  return token || undefined;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export const isSameToken = (offered: string, token: string): boolean => timingSafeEqual(digest(offered), digest(token));
