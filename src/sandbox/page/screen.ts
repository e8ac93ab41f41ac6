import { isMember, type Message, type User, type Workspace } from '../slack/workspace.js';
import type { Piece, Surfaces } from './surfaces.js';

/** What one person sees in one place. */
export interface Screen {
  user?: string;
  channel?: string;
  users: { id: string; name: string }[];
  channels: { id: string; name: string; private: boolean }[];
  main: Piece[];
  thread: Piece[];
  modal: Piece[];
}

function labelOf({ name, guest, stranger }: User): string {
  if (stranger) return `${name} (external)`;
  return guest ? `${name} (guest)` : name;
}

/** `place` names a `user`, a `channel` and perhaps a `thread` or `home`; the first user and channel are the default. */
export function screenFor(workspace: Workspace, surfaces: Surfaces, place: URLSearchParams): Screen {
  const users = workspace.users.filter(({ deleted }) => !deleted);
  const user = (users.find(({ id }) => id === place.get('user')) ?? users[0])?.id ?? '';
  const channels = workspace.channels.filter((one) => !one.archived && isMember(one, user));
  const channel = (channels.find(({ id }) => id === place.get('channel')) ?? channels[0])?.id ?? '';

  const withEphemerals = (messages: Message[], thread?: string): Message[] =>
    workspace
      .ephemeralsFor(user)
      .filter((one) => one.channel === channel && one.thread_ts === thread)
      .concat(messages)
      .sort((a, b) => Number(a.ts) - Number(b.ts));
  const posts = workspace.topLevel(channel);
  const parent = posts.find(({ ts }) => ts === place.get('thread'));
  const home = workspace.homes.get(user);
  const modal = workspace.modals.get(user);
  const homePieces = home ? [surfaces.home(home)] : [];

  return {
    user,
    channel,
    users: users.map((one) => ({ id: one.id, name: labelOf(one) })),
    channels: channels.map((one) => ({ id: one.id, name: one.name, private: one.private ?? false })),
    main: place.get('home') ? homePieces : surfaces.timeline(withEphemerals(posts)),
    thread: parent ? surfaces.thread(parent, withEphemerals(workspace.replies(parent), parent.ts)) : [],
    modal: modal ? [surfaces.modal(modal)] : [],
  };
}
