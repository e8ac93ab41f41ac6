import { EventEmitter } from 'node:events';
import type { KnownBlock, PlainTextElement } from '@slack/types';
import { Refusal } from './refusal.js';

export const TEAM = { id: 'T0SANDBOX', name: 'Sandbox', domain: 'sandbox' } as const;
export const BOT = { id: 'B0DRIFTWATCH', userId: 'U0DRIFTWATCH', appId: 'A0DRIFTWATCH', name: 'Driftwatch' } as const;

export interface User {
  id: string;
  name: string;
  guest?: boolean;
  /** From another organisation, through Slack Connect. */
  stranger?: boolean;
  deleted?: boolean;
}

export interface Channel {
  id: string;
  name: string;
  private?: boolean;
  archived?: boolean;
  /** Default: true. */
  botIsMember?: boolean;
  /** User ids. Default: everyone. */
  members?: string[];
}

export interface UserGroup {
  id: string;
  name?: string;
  members: string[];
}

export interface Message {
  channel: string;
  ts: string;
  text: string;
  blocks?: KnownBlock[];
  thread_ts?: string;
  metadata?: { event_type: string; event_payload: Record<string, unknown> };
  edited?: { user: string; ts: string };
  /** Its thread takes no more replies. */
  locked?: boolean;
  /** It was deleted, and stays only to head its replies. */
  tombstone?: boolean;
  /** Set on ephemeral messages: the one user who sees it. */
  visibleTo?: string;
}

export interface View {
  id: string;
  hash: string;
  type: 'modal' | 'home';
  blocks: KnownBlock[];
  title?: PlainTextElement;
  submit?: PlainTextElement;
  close?: PlainTextElement;
  callback_id: string;
  private_metadata: string;
}

export interface WorkspaceSeed {
  users: User[];
  channels: Channel[];
  userGroups?: UserGroup[];
  /** The clock that message timestamps follow; it may be simulated. */
  now?: () => Date | number;
}

/** Everything the stand-in knows. Users, channels and groups may be edited while it runs. */
export class Workspace extends EventEmitter<{ change: [] }> {
  readonly users: User[];
  readonly channels: Channel[];
  readonly userGroups: UserGroup[];
  /** Oldest first, replies included. */
  readonly messages: Message[] = [];
  readonly ephemerals: Message[] = [];
  /** The open modal and the published Home tab, by user id. */
  readonly modals = new Map<string, View>();
  readonly homes = new Map<string, View>();
  readonly now: () => Date | number;
  #lastMicros = 0;

  constructor(seed: WorkspaceSeed) {
    super();
    this.users = structuredClone(seed.users);
    this.channels = structuredClone(seed.channels);
    this.userGroups = structuredClone(seed.userGroups ?? []);
    this.now = seed.now ?? Date.now;
  }

  /** Unique and increasing, even when the clock stands still or goes back. */
  nextTs(): string {
    this.#lastMicros = Math.max(this.#lastMicros + 1, Math.floor(Number(this.now())) * 1000);
    return `${Math.floor(this.#lastMicros / 1e6)}.${String(this.#lastMicros % 1e6).padStart(6, '0')}`;
  }

  user(id: unknown): User {
    const user = this.users.find((one) => one.id === id);
    if (!user) throw new Refusal('user_not_found');
    return user;
  }

  channel(id: unknown): Channel {
    const channel = this.channels.find((one) => one.id === id);
    if (!channel) throw new Refusal('channel_not_found');
    return channel;
  }

  channelJoinedByBot(id: unknown): Channel {
    const channel = this.channel(id);
    // A private channel does not exist for a bot outside it.
    if (channel.botIsMember === false) throw new Refusal(channel.private ? 'channel_not_found' : 'not_in_channel');
    return channel;
  }

  message(channel: string, ts: unknown, missing = 'message_not_found'): Message {
    const message = this.messages.find((one) => one.channel === channel && one.ts === ts);
    if (!message) throw new Refusal(missing);
    return message;
  }

  /** What the channel shows, oldest first. */
  topLevel(channel: string): Message[] {
    return this.messages.filter((one) => one.channel === channel && !one.thread_ts);
  }

  replies(parent: Pick<Message, 'channel' | 'ts'>): Message[] {
    return this.messages.filter((one) => one.channel === parent.channel && one.thread_ts === parent.ts);
  }

  ephemeralsFor(user: string): Message[] {
    return this.ephemerals.filter((one) => one.visibleTo === user);
  }

  add(draft: Omit<Message, 'ts'>): Message {
    const message = { ...draft, ts: this.nextTs() };
    this.#listOf(message).push(message);
    this.emit('change');
    return message;
  }

  edit(message: Message, changes: Partial<Message>): void {
    Object.assign(message, changes, { edited: { user: BOT.userId, ts: this.nextTs() } });
    this.emit('change');
  }

  remove(message: Message): void {
    const list = this.#listOf(message);
    if (!list.includes(message)) throw new Refusal('message_not_found');
    if (this.replies(message).length > 0) {
      this.edit(message, {
        tombstone: true,
        text: 'This message was deleted.',
        blocks: undefined,
        metadata: undefined,
      });
    } else {
      list.splice(list.indexOf(message), 1);
      this.emit('change');
    }
  }

  show(user: string, view: View): View {
    (view.type === 'home' ? this.homes : this.modals).set(user, view);
    this.emit('change');
    return view;
  }

  closeModal(user: string): void {
    this.modals.delete(user);
    this.emit('change');
  }

  #listOf(message: Message): Message[] {
    return message.visibleTo ? this.ephemerals : this.messages;
  }
}

export function isMember(channel: Channel, user: string): boolean {
  return channel.members?.includes(user) ?? true;
}

export function teamOf(user: User): string {
  return user.stranger ? 'T0ELSEWHERE' : TEAM.id;
}
