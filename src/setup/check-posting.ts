import { randomUUID } from 'node:crypto';
import { WebAPIPlatformError, type WebClient } from '@slack/web-api';
import { messageOf } from '../config/errors.js';
import { type Blocks, section } from '../messages/blocks.js';
import { sampleBlocks } from '../messages/trial.js';
import type { Say } from '../messages/wording.js';
import { type Finding, fail, ok, warn } from './finding.js';

function answerOf(error: unknown): string {
  if (!(error instanceof WebAPIPlatformError)) return `Slack cannot be reached: ${messageOf(error)}.`;
  const details = error.data.response_metadata?.messages?.join('; ');
  return `Slack answers ${error.data.error}${details ? ` (${details})` : ''}.`;
}

const attempt = (topic: string, call: Promise<unknown>, fix: string, finding = fail): Promise<Finding> =>
  call.then(
    () => ok(topic, 'It works.'),
    (error) => finding(topic, `${answerOf(error)} ${fix}`),
  );

/** Does in one thread all that the bot does to a message: post each kind of block, edit, and find a post again. */
export async function checkPosting(client: WebClient, say: Say, channel: string): Promise<Finding[]> {
  const key = `trial/${randomUUID()}`;
  const metadata = { event_type: 'driftwatch_message', event_payload: { key } };
  const post = async (text: string, blocks?: Blocks, thread_ts?: string): Promise<string> =>
    (await client.chat.postMessage({ channel, text, blocks, thread_ts, metadata })).ts as string;

  const opening = post(say('trial.opening'));
  const posted = await attempt('post', opening, "Give the channel's id, and type /invite @Driftwatch there.");
  if (posted.status === 'fail') return [posted];
  const ts = await opening;
  const findings = [posted];
  let edit = { ts, text: say('trial.opening') };
  for (const [kind, blocks] of Object.entries(sampleBlocks(say))) {
    const reply = post(say('trial.sample', { kind }), blocks, ts).then((replyTs) => {
      if (kind === 'button') edit = { ts: replyTs, text: say('trial.edited') };
    });
    findings.push(
      kind === 'button'
        ? await attempt('post button', reply, 'Nobody could answer an alert or a review. Please report this.')
        : await attempt(
            `post ${kind}`,
            reply,
            'The bot will send such messages in a plainer form. Please report this.',
            warn,
          ),
    );
  }
  const edited = client.chat.update({ channel, ...edit, blocks: section(edit.text), parse: 'none' });
  findings.push(await attempt('edit', edited, 'Cards would go out of date. Let the app edit its own messages.'));

  const twice = 'After a lost answer, the bot could not tell whether a post had arrived.';
  const found = await client.conversations.replies({ channel, ts, include_all_metadata: true }).then(
    ({ messages = [] }) =>
      messages.some((message) => (message.metadata?.event_payload as { key?: string })?.key === key)
        ? ok('find', 'It works.')
        : fail('find', `Slack did not keep the post's metadata. ${twice} Please report this.`),
    (error) => fail('find', `${answerOf(error)} ${twice} Check the history scopes.`),
  );
  return [...findings, found];
}
