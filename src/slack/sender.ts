import { WebAPIPlatformError, WebAPIRateLimitedError } from '@slack/web-api';
import { messageOf } from '../config/errors.js';
import { DeliveryFailure, type Sender } from '../jobs/deliver.js';
import { fallbacksOf } from '../messages/fallbacks.js';
import type { Say } from '../messages/wording.js';
import type { Content, Pending } from '../store/outbox.js';
import type { Workspace } from './workspace.js';

const EVENT_TYPE = 'driftwatch_message';
const CLOCK_SKEW_SECONDS = 600;
const RATE_PAUSE_MS = 30_000;

// Any other code is about the channel or the token. Someone has to act, and until then the message is kept.
const KINDS: [DeliveryFailure['kind'], RegExp][] = [
  ['unknown', /^(internal_error|fatal_error|service_unavailable|request_timeout)$/],
  ['limited', /^rate_?limited$/],
  ['gone', /^(message|thread)_not_found$/],
  [
    'unfit',
    /^(invalid_blocks.*|msg_(blocks_)?too_long|no_text|invalid_arguments|cant_update_message|edit_window_closed)$/,
  ],
];

function failureOf(error: unknown): DeliveryFailure {
  if (error instanceof WebAPIRateLimitedError)
    return new DeliveryFailure('limited', 'ratelimited', error.retryAfter * 1000);
  if (!(error instanceof WebAPIPlatformError)) return new DeliveryFailure('unknown', messageOf(error));
  const code = error.data.error;
  return new DeliveryFailure(KINDS.find(([, codes]) => codes.test(code))?.[0] ?? 'refused', code, RATE_PAUSE_MS);
}

export function createSender(workspace: Workspace, say: Say): Sender {
  const { client } = workspace;

  async function plainerUntilTaken<T>(content: Content, send: (attempt: Content) => Promise<T>): Promise<T> {
    let failure: DeliveryFailure | undefined;
    for (const attempt of fallbacksOf(say, await workspace.withLinks(content))) {
      try {
        return await send(attempt);
      } catch (error) {
        failure = failureOf(error);
        if (failure.kind !== 'unfit') break;
      }
    }
    throw failure;
  }

  async function search({ key, channel, threadTs }: Pending, since: Date): Promise<string | undefined> {
    const { bot_id } = await workspace.identity();
    const query = {
      channel,
      oldest: String(Math.floor(since.getTime() / 1000) - CLOCK_SKEW_SECONDS),
      include_all_metadata: true,
      limit: 200,
    };
    let cursor: string | undefined;
    do {
      const page = await (threadTs
        ? client.conversations.replies({ ...query, cursor, ts: threadTs })
        : client.conversations.history({ ...query, cursor }));
      const found = page.messages?.find(
        (message) => message.bot_id === bot_id && (message.metadata?.event_payload as { key?: string })?.key === key,
      );
      if (found) return found.ts;
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return undefined;
  }

  return {
    post: ({ key, channel, threadTs, content }) =>
      plainerUntilTaken(content, async ({ text, blocks }) => {
        const metadata = { event_type: EVENT_TYPE, event_payload: { key } };
        const posted = await client.chat.postMessage({
          channel,
          text,
          blocks,
          metadata,
          thread_ts: threadTs ?? undefined,
          unfurl_links: false,
          unfurl_media: false,
        });
        return posted.ts as string;
      }),
    edit: ({ channel, ts, content }) =>
      plainerUntilTaken(content, async ({ text, blocks }) => {
        await client.chat.update({ channel, ts: ts as string, text, blocks });
      }),
    find: (message, since) =>
      search(message, since).catch((error: unknown) => {
        const failure = failureOf(error);
        // Not being able to look is never a reason to give the message up.
        throw failure.kind === 'unfit' ? new DeliveryFailure('refused', failure.code) : failure;
      }),
  };
}
