import type { Logger } from 'pino';
import { messageOf } from '../config/errors.js';
import type { Config, Model } from '../config/model.js';
import { redact } from '../config/secrets.js';
import type { Sources } from '../history/sources.js';
import type { Say } from '../messages/wording.js';
import { inTurn } from '../store/in-turn.js';
import type { Leases } from '../store/leases.js';
import type { Sql } from '../store/store.js';
import type { Metrics } from './metrics.js';

export interface Context {
  config: Config;
  sources: Sources;
  clock: () => Date;
  log: Logger;
  say: Say;
  leases: Leases;
  metrics: Metrics;
  webhookSecret?: string;
  /** Aborted when the bot is asked to stop. */
  stopping: AbortSignal;
}

/** One transaction, in which state, audit entries and outgoing messages change together. */
export interface Turn {
  sql: Sql;
  now: Date;
  say: Say;
  config: Config;
}

/** A full member of the workspace. */
export interface Person {
  id: string;
  name: string;
  /** Whether they are one of some member ids, or in one of some user groups. It may ask Slack. */
  isAmong(ids: string[]): Promise<boolean>;
}

/** Something a person may not do, named by its part in templates/refusal.hbs. */
export class Refusal extends Error {
  constructor(
    readonly part: string,
    readonly data: object = {},
  ) {
    super(part);
  }
}

export const refusalAbout = ({ name, review }: Model, part: string): Refusal =>
  new Refusal(part, { model: name, approvers: review.approvers });

export function takeTurn<T>({ sources, clock, say, config }: Context, work: (turn: Turn) => Promise<T>): Promise<T> {
  return inTurn(sources.store, (sql) => work({ sql, now: clock(), say, config }));
}

export const modelNames = ({ models }: Config): string[] => models.map(({ name }) => name);

/** An error's message, fit for Slack and the store. */
export const safeMessage = ({ secrets }: Config, error: unknown): string =>
  redact(messageOf(error), secrets).replaceAll('\0', '');
