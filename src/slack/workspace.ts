import type { KnownBlock } from '@slack/types';
import type { AuthTestResponse, WebClient } from '@slack/web-api';
import { type Person, Refusal } from '../bot/context.js';
import { LINK } from '../messages/helpers.js';
import { postedAs } from '../store/outbox.js';
import type { Sql } from '../store/store.js';

/** The Slack workspace that the bot is installed in. */
export class Workspace {
  #identity: AuthTestResponse | undefined;

  constructor(
    readonly client: WebClient,
    private readonly sql: Sql,
  ) {}

  async identity(): Promise<AuthTestResponse> {
    this.#identity ??= await this.client.auth.test();
    return this.#identity;
  }

  /** Asks Slack every time, and refuses anyone but a full member. If Slack cannot say, it throws. */
  async member(id: string): Promise<Person> {
    const [us, { user }] = await Promise.all([this.identity(), this.client.users.info({ user: id })]);
    const sameGrid = us.enterprise_id !== undefined && user?.enterprise_user?.enterprise_id === us.enterprise_id;
    const ours = user !== undefined && (user.team_id === us.team_id || sameGrid);
    if (!ours || user.is_restricted || user.is_ultra_restricted || user.is_stranger || user.deleted || user.is_bot)
      throw new Refusal('outsider');

    const groups = new Map<string, Promise<string[]>>();
    const membersOf = (usergroup: string): Promise<string[]> => {
      if (!groups.has(usergroup))
        groups.set(
          usergroup,
          this.client.usergroups.users.list({ usergroup }).then(({ users }) => users ?? []),
        );
      return groups.get(usergroup) as Promise<string[]>;
    };
    return {
      id,
      name: user.real_name ?? user.name ?? id,
      isAmong: async (ids) =>
        ids.includes(id) ||
        (await Promise.all(ids.filter((other) => other.startsWith('S')).map(membersOf))).flat().includes(id),
    };
  }

  /** Gives links to the bot's own messages their addresses. One to a message that is not posted becomes its label. */
  async withLinks<Holder extends { blocks: unknown[]; text?: string }>(holder: Holder): Promise<Holder> {
    const decoded = (key: string): string => Buffer.from(key, 'base64url').toString();
    const keys = [...JSON.stringify(holder.blocks).matchAll(LINK)].map(([, key]) => decoded(key as string));
    if (keys.length === 0) return holder;
    const [{ url }, posted] = await Promise.all([
      this.identity(),
      postedAs(
        this.sql,
        keys.filter((key) => !key.includes('\0')),
      ),
    ]);
    const linked = (text: string): string =>
      text.replace(LINK, (_, key: string, label: string) => {
        const target = posted.find((message) => message.key === decoded(key));
        return target ? `<${url}archives/${target.channel}/p${target.ts.replace('.', '')}|${label}>` : label;
      });
    const blocks: KnownBlock[] = JSON.parse(JSON.stringify(holder.blocks), (_, node) =>
      node?.type === 'mrkdwn' ? { ...node, text: linked(node.text) } : node,
    );
    return { ...holder, blocks, ...(holder.text && { text: linked(holder.text) }) };
  }
}
