import { Refusal } from './refusal.js';

/** A call's arguments. In a form body every one is a string; in a JSON body they keep their types. */
export type Args = Record<string, unknown>;
export type Answer = Record<string, unknown>;
export type Methods = Record<string, (args: Args) => Answer>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isTrue(value: unknown): boolean {
  return ['true', '1'].includes(String(value));
}

export function structured(value: unknown, errorCode: string): unknown {
  if (typeof value !== 'string') return value;
  try {
    return JSON.parse(value);
  } catch {
    throw new Refusal(errorCode);
  }
}

export function parseBody(contentType: string | undefined, body: string): Args {
  if (!contentType?.includes('json')) return Object.fromEntries(new URLSearchParams(body));
  const args = structured(body || '{}', 'invalid_json');
  if (!isRecord(args)) throw new Refusal('json_not_object');
  return args;
}
