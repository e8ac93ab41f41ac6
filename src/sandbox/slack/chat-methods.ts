import { LIMITS } from '../../messages/block-limits.js';
import type { Answer, Args, Methods } from './arguments.js';
import { readContent, readMetadata } from './content.js';
import { Refusal } from './refusal.js';
import { BOT, type Channel, isMember, type Message, TEAM, type Workspace } from './workspace.js';

/** An update reads this only when it is given `parse=none`. */
const LINK_MARKUP = /<(https?:[^>]*)>/g;

/** A message as Slack's API shows it. */
export function onTheWire(workspace: Workspace, message: Message, withMetadata: boolean): Answer {
  const { ts, text, blocks, thread_ts, edited } = message;
  const replies = workspace.replies(message);
  return {
    type: 'message',
    user: BOT.userId,
    bot_id: BOT.id,
    app_id: BOT.appId,
    team: TEAM.id,
    ...{ ts, text, blocks, thread_ts, edited },
    ...(replies.length > 0 && { thread_ts: ts, reply_count: replies.length, latest_reply: replies.at(-1)?.ts }),
    ...(withMetadata && { metadata: message.metadata }),
  };
}

export function chatMethods(workspace: Workspace): Methods {
  function writable(idOrName: unknown): Channel {
    const named = workspace.channels.find(({ name }) => name === String(idOrName).replace(/^#/, ''));
    const channel = workspace.channelJoinedByBot(named?.id ?? idOrName);
    if (channel.archived) throw new Refusal('is_archived');
    return channel;
  }

  /** Slack gives no error for a reply to a message that is not there, and posts it in the channel. */
  function threadOf(channel: Channel, args: Args): string | undefined {
    const parent = workspace.messages.find((one) => one.channel === channel.id && one.ts === args.thread_ts);
    if (parent?.locked) throw new Refusal('restricted_action_thread_locked');
    return parent?.thread_ts ?? parent?.ts;
  }

  function receipt(message: Message, warning: string | undefined): Answer {
    return { channel: message.channel, ts: message.ts, message: onTheWire(workspace, message, true), warning };
  }

  return {
    'chat.postMessage': (args) => {
      const channel = writable(args.channel);
      const { warning, ...metadata } = readMetadata(args);
      const draft = { channel: channel.id, thread_ts: threadOf(channel, args), ...readContent(args), ...metadata };
      return receipt(workspace.add(draft), warning);
    },

    'chat.update': (args) => {
      const channel = workspace.channelJoinedByBot(args.channel);
      if (channel.archived) throw new Refusal('is_inactive');
      const message = workspace.message(channel.id, args.ts);
      if (message.tombstone) throw new Refusal('cant_update_message');
      if (String(args.text ?? '').length > LIMITS.updateText) throw new Refusal('msg_too_long');
      const { warning, ...metadata } = readMetadata(args);
      const content = readContent(args);
      if (args.parse !== 'none') content.text = content.text.replace(LINK_MARKUP, '&lt;$1&gt;');
      workspace.edit(message, { ...content, ...metadata });
      return { ...receipt(message, warning), text: message.text };
    },

    'chat.postEphemeral': (args) => {
      const channel = writable(args.channel);
      const user = workspace.user(args.user);
      if (user.deleted || !isMember(channel, user.id)) throw new Refusal('user_not_in_channel');
      const draft = { channel: channel.id, thread_ts: threadOf(channel, args), visibleTo: user.id };
      return { message_ts: workspace.add({ ...draft, ...readContent(args) }).ts };
    },
  };
}
