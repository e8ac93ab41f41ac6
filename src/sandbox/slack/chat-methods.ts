import { LIMITS } from '../../messages/block-limits.js';
import { type Answer, type Args, isTrue, type Methods } from './arguments.js';
import { readContent, readMetadata } from './content.js';
import { Refusal } from './refusal.js';
import { BOT, type Channel, isMember, type Message, TEAM, type Workspace } from './workspace.js';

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
    ...(message.reply_broadcast && { subtype: 'thread_broadcast' }),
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

  function threadOf(channel: Channel, args: Args): string | undefined {
    if (!args.thread_ts) return undefined;
    const parent = workspace.message(channel.id, args.thread_ts, 'thread_not_found');
    return parent.thread_ts ?? parent.ts;
  }

  function receipt(message: Message, warning: string | undefined): Answer {
    return { channel: message.channel, ts: message.ts, message: onTheWire(workspace, message, true), warning };
  }

  return {
    'chat.postMessage': (args) => {
      const channel = writable(args.channel);
      const { warning, ...metadata } = readMetadata(args);
      const thread_ts = threadOf(channel, args);
      const broadcast = thread_ts && isTrue(args.reply_broadcast) ? { reply_broadcast: true } : {};
      const draft = { channel: channel.id, thread_ts, ...broadcast, ...readContent(args), ...metadata };
      return receipt(workspace.add(draft), warning);
    },

    'chat.update': (args) => {
      const channel = workspace.channelJoinedByBot(args.channel);
      if (channel.archived) throw new Refusal('is_inactive');
      const message = workspace.message(channel.id, args.ts);
      if (String(args.text ?? '').length > LIMITS.updateText) throw new Refusal('msg_too_long');
      const { warning, ...metadata } = readMetadata(args);
      workspace.edit(message, { ...readContent(args), ...metadata });
      return { ...receipt(message, warning), text: message.text };
    },

    'chat.postEphemeral': (args) => {
      const channel = writable(args.channel);
      const user = workspace.user(args.user);
      if (user.deleted || !isMember(channel, user.id)) throw new Refusal('user_not_in_channel');
      const draft = { channel: channel.id, thread_ts: threadOf(channel, args), visibleTo: user.id };
      return { message_ts: workspace.add({ ...draft, ...readContent(args) }).ts };
    },

    'chat.getPermalink': (args) => {
      const { channel, ts, thread_ts } = workspace.message(
        workspace.channelSeenByBot(args.channel).id,
        args.message_ts,
      );
      const query = thread_ts ? `?thread_ts=${thread_ts}&cid=${channel}` : '';
      return {
        channel,
        permalink: `https://${TEAM.domain}.invalid/archives/${channel}/p${ts.replace('.', '')}${query}`,
      };
    },
  };
}
