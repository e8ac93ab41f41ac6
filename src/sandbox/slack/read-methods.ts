import { type Answer, type Args, isTrue, type Methods } from './arguments.js';
import { onTheWire } from './chat-methods.js';
import { Refusal } from './refusal.js';
import { BOT, type Message, TEAM, teamOf, type Workspace } from './workspace.js';

// Slack may give fewer than were asked for, and gives some apps no more than this.
const LARGEST_PAGE = 15;

function between(messages: Message[], args: Args): Message[] {
  const oldest = Number(args.oldest || 0);
  const latest = Number(args.latest || Number.POSITIVE_INFINITY);
  if (Number.isNaN(oldest)) throw new Refusal('invalid_ts_oldest');
  if (Number.isNaN(latest)) throw new Refusal('invalid_ts_latest');
  return messages.filter(({ ts }) => {
    const at = Number(ts);
    return (at > oldest && at < latest) || (isTrue(args.inclusive) && (at === oldest || at === latest));
  });
}

export function readMethods(workspace: Workspace): Methods {
  // The cursor names a message, so one posted between two pages shifts nothing.
  function page(messages: Message[], args: Args): Answer {
    const start = args.cursor ? messages.findIndex(({ ts }) => btoa(ts) === args.cursor) : 0;
    if (start < 0) throw new Refusal('invalid_cursor');
    const end = start + Math.min(Number(args.limit) || LARGEST_PAGE, LARGEST_PAGE);
    const next = messages[end];
    return {
      messages: messages.slice(start, end).map((one) => onTheWire(workspace, one, isTrue(args.include_all_metadata))),
      has_more: next !== undefined,
      response_metadata: { next_cursor: next ? btoa(next.ts) : '' },
    };
  }

  return {
    'auth.test': () => ({
      url: `https://${TEAM.domain}.invalid/`,
      team: TEAM.name,
      team_id: TEAM.id,
      user: BOT.name.toLowerCase(),
      user_id: BOT.userId,
      bot_id: BOT.id,
      is_enterprise_install: false,
    }),

    'conversations.history': (args) => {
      const channel = workspace.channelJoinedByBot(args.channel);
      return page(between(workspace.topLevel(channel.id), args).reverse(), args);
    },

    'conversations.replies': (args) => {
      const parent = workspace.message(workspace.channelJoinedByBot(args.channel).id, args.ts, 'thread_not_found');
      return page([parent, ...between(workspace.replies(parent), args)], args);
    },

    'users.info': (args) => {
      const user = workspace.user(args.user);
      return {
        user: {
          id: user.id,
          team_id: teamOf(user),
          name: user.name,
          real_name: user.name,
          profile: { real_name: user.name, display_name: user.name },
          deleted: user.deleted ?? false,
          is_bot: false,
          is_restricted: user.guest ?? false,
          is_ultra_restricted: false,
          ...(user.stranger && { is_stranger: true }),
        },
      };
    },

    'usergroups.users.list': (args) => {
      const group = workspace.userGroups.find(({ id }) => id === args.usergroup);
      if (!group) throw new Refusal('no_such_subteam');
      return { users: group.members };
    },
  };
}
