import { format } from 'node:util';
import { type Logger as BoltLogger, LogLevel } from '@slack/bolt';
import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { redact } from '../config/secrets.js';

const STANDARD_ERROR = 2;

/** JSON lines. Secrets are removed from each finished line, so no field or stack can carry one out. */
export function createLog(
  secrets: readonly string[],
  level = 'info',
  stream: DestinationStream = destination(STANDARD_ERROR),
): Logger {
  const asInJson = secrets.map((secret) => JSON.stringify(secret).slice(1, -1));
  return pino(
    { level, timestamp: stdTimeFunctions.isoTime, hooks: { streamWrite: (line) => redact(line, asInJson) } },
    stream,
  );
}

/** Slack's libraries log whole requests at debug level, so that level is dropped. */
export function boltLogger(log: Logger): BoltLogger {
  const at =
    (level: 'info' | 'warn' | 'error') =>
    (...parts: unknown[]): void =>
      log[level]({ from: 'slack' }, format(...parts));
  const ignore = (): void => {};
  return {
    debug: ignore,
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    setLevel: ignore,
    setName: ignore,
    getLevel: () => LogLevel.INFO,
  };
}
