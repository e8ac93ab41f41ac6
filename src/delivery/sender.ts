import type { Pending } from '../store/outbox.js';

/** Why a call to Slack failed. After all but `unknown`, Slack has certainly not acted on it. */
export class DeliveryFailure extends Error {
  constructor(
    readonly kind: 'unknown' | 'limited' | 'refused' | 'gone' | 'unfit',
    readonly code: string,
    readonly retryAfterMs = 0,
    /** Slack itself failed on this post or edit, and did not blame the channel, the token or the rate. */
    readonly mayBeOwnFault = false,
  ) {
    super(code);
  }
}

/** Each method throws a DeliveryFailure, and none retries. */
export interface Sender {
  post(message: Pending): Promise<string>;
  edit(message: Pending): Promise<void>;
  /** Finds a message in the history by its key. */
  find(message: Pending, since: Date): Promise<string | undefined>;
}

/** Slack's codes for a token that works nowhere. */
export const BAD_TOKEN =
  /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive|not_allowed_token_type)$/;

/** Slack fails now and then for reasons of its own, so once is no reason to simplify a message. */
export const FAILURES_TO_GO_PLAINER = 2;
