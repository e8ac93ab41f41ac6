import { UserError } from '../config/errors.js';

/** Unless all is well, `text` gives the problem and then its fix. A warning does not stop the bot from working. */
export interface Finding {
  status: 'ok' | 'warn' | 'fail';
  topic: string;
  text: string;
}

export const ok = (topic: string, text: string): Finding => ({ status: 'ok', topic, text });
export const warn = (topic: string, text: string): Finding => ({ status: 'warn', topic, text });
export const fail = (topic: string, text: string): Finding => ({ status: 'fail', topic, text });

export const count = (rows: number): string => rows.toLocaleString('en');
export const percent = (share: number): string => `${Math.floor(share * 1000) / 10}%`;

/** Turns a refusal into a finding, so that the remaining checks still run. */
export async function examine(topic: string, check: () => Promise<Finding | Finding[]>): Promise<Finding[]> {
  try {
    return [await check()].flat();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.message.split('\n').map((text) => fail(topic, text));
  }
}
