import {
  type ConversationsHistoryResponse,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
} from '@slack/web-api';
import { messageOf } from '../config/errors.js';
import { BAD_TOKEN, DeliveryFailure, FAILURES_TO_GO_PLAINER, type Sender } from '../delivery/sender.js';
import { fallbacksOf } from '../messages/fallbacks.js';
import type { Say } from '../messages/wording.js';
import type { Content, Pending } from '../store/outbox.js';
import type { Workspace } from './workspace.js';

const EVENT_TYPE = 'driftwatch_message';
const CLOCK_SKEW_SECONDS = 600;
const RATE_PAUSE_MS = 30_000;

// Any other code is a refusal. Someone may have to act, and until then the message is kept.
const KINDS: [DeliveryFailure['kind'], RegExp][] = [
  ['unknown', /^(internal_error|fatal_error|service_unavailable|request_timeout|update_failed)$/],
  ['limited', /^(rate_?limited|team_added_to_org|org_login_required|external_channel_migrating)$/],
  // A deleted message that has replies stays behind as Slackbot's, which the bot may not update.
  ['gone', /^(message_not_found|cant_update_message)$/],
  ['unfit', /^(invalid_blocks.*|block_mismatch|msg_(blocks_)?too_long|no_text|invalid_arguments|edit_window_closed)$/],
  ['unfit', /^(invalid_attachments|attachment_payload_limit_exceeded|too_many_attachments)$/],
];
// These meet every message alike. Any other code, even one that Slack has yet to invent, may be about the message.
const NOT_THE_MESSAGE =
  /^(not_in_channel|channel_not_found|is_archived|is_inactive|restricted_action.*|missing_scope|no_permission|ekm_access_denied|service_unavailable)$/;
const CLOSED_THREAD =
  /^(thread_not_found|cannot_reply_to_message|restricted_action_(thread_locked|non_threadable_channel))$/;

function failureOf(error: unknown): DeliveryFailure {
  if (error instanceof WebAPIRateLimitedError)
    return new DeliveryFailure('limited', 'ratelimited', error.retryAfter * 1000);
  if (!(error instanceof WebAPIPlatformError)) {
    const crashed = error instanceof WebAPIHTTPError && [413, 500].includes(error.statusCode);
    return new DeliveryFailure('unknown', messageOf(error), 0, crashed);
  }
  const code = error.data.error;
  // The library gives a body that is not JSON, such as a proxy's page, as if it were Slack's code.
  if (!/^\w+$/.test(code ?? '')) return new DeliveryFailure('unknown', 'an answer that was not from Slack');
  const kind = KINDS.find(([, codes]) => codes.test(code))?.[0] ?? 'refused';
  const mayBeOwnFault = ['unknown', 'refused'].includes(kind) && !NOT_THE_MESSAGE.test(code) && !BAD_TOKEN.test(code);
  return new DeliveryFailure(kind, code, RATE_PAUSE_MS, mayBeOwnFault);
}

/**
 * Slack puts a reply to a deleted message in the channel, without an error. A reply that a thread refuses goes there
 * too, or it would hold up all that is behind it. So a reply may be in either place.
 */
async function threadThenChannel<T>({ threadTs }: Pending, call: (threadTs?: string) => Promise<T>): Promise<T> {
  if (!threadTs) return call();
  const inThread = await call(threadTs).catch((error: unknown) => {
    if (!CLOSED_THREAD.test(failureOf(error).code)) throw error;
  });
  return inThread || call();
}

export function createSender(workspace: Workspace, say: Say): Sender {
  const { client } = workspace;

  /** A post that may have arrived cannot be followed at once by another, so it gets one plainer form each time. */
  async function plainerUntilTaken<T>(message: Pending, send: (attempt: Content) => Promise<T>): Promise<T> {
    const forms = fallbacksOf(say, await workspace.withLinks(message.content));
    const plainer = Math.max(0, message.failures + 1 - FAILURES_TO_GO_PLAINER);
    let failure: DeliveryFailure | undefined;
    for (const attempt of forms.slice(message.ts ? 0 : plainer % forms.length)) {
      try {
        return await send(attempt);
      } catch (error) {
        failure = failureOf(error);
        const goesOn = failure.kind === 'refused' || (Boolean(message.ts) && plainer > 0);
        if (failure.kind !== 'unfit' && !(failure.mayBeOwnFault && goesOn)) break;
      }
    }
    throw failure;
  }

  async function search({ key, channel }: Pending, since: Date, threadTs?: string): Promise<string | undefined> {
    const { bot_id } = await workspace.identity();
    const pages = client.paginate(threadTs ? 'conversations.replies' : 'conversations.history', {
      channel,
      ts: threadTs,
      oldest: String(Math.floor(since.getTime() / 1000) - CLOCK_SKEW_SECONDS),
      include_all_metadata: true,
    });
    for await (const { messages } of pages as AsyncIterable<ConversationsHistoryResponse>) {
      const found = messages?.find(
        (message) => message.bot_id === bot_id && (message.metadata?.event_payload as { key?: string })?.key === key,
      );
      if (found) return found.ts;
    }
    return undefined;
  }

  async function post({ key, channel }: Pending, { text, blocks }: Content, threadTs?: string): Promise<string> {
    const posted = await client.chat.postMessage({
      channel,
      text,
      blocks,
      metadata: { event_type: EVENT_TYPE, event_payload: { key } },
      thread_ts: threadTs,
      unfurl_links: false,
      unfurl_media: false,
    });
    return posted.ts as string;
  }

  return {
    post: (message) =>
      plainerUntilTaken(message, (attempt) => threadThenChannel(message, (ts) => post(message, attempt, ts))),
    edit: (message) =>
      plainerUntilTaken(message, async ({ text, blocks }) => {
        // Unlike a post, an update does not read the markup of links unless it is told to.
        await client.chat.update({ channel: message.channel, ts: message.ts as string, text, blocks, parse: 'none' });
      }),
    find: (message, since) =>
      threadThenChannel(message, (ts) => search(message, since, ts)).catch((error: unknown) => {
        const { kind, code, retryAfterMs } = failureOf(error);
        // Not being able to look is never a reason to give the message up.
        throw new DeliveryFailure(kind === 'unfit' ? 'refused' : kind, code, retryAfterMs);
      }),
  };
}
