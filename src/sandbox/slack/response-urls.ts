import { type Args, isTrue } from './arguments.js';
import { randomId, readContent } from './content.js';
import { Refusal } from './refusal.js';
import type { Message, Workspace } from './workspace.js';

const USES = 5;
const LIFE_MS = 30 * 60_000;

/** Who acted and where; `source` is the message whose button was clicked. */
export interface Origin {
  user: string;
  channel: string;
  source?: Message;
}

/** Applies an answer to a command or click. As in Slack, the bot need not be in the channel. */
export function respond(workspace: Workspace, { user, channel, source }: Origin, args: Args): void {
  if (source && isTrue(args.delete_original)) {
    workspace.remove(source);
  } else if (source && isTrue(args.replace_original ?? true)) {
    workspace.edit(source, readContent(args));
  } else {
    workspace.add({
      channel,
      thread_ts: args.thread_ts ? workspace.message(channel, args.thread_ts, 'thread_not_found').ts : undefined,
      visibleTo: args.response_type === 'in_channel' ? undefined : user,
      ...readContent(args),
    });
  }
}

export class ResponseUrls {
  readonly #issued = new Map<string, { origin: Origin; uses: number; expires: number }>();

  constructor(
    private readonly workspace: Workspace,
    private readonly baseUrl: string,
  ) {}

  issue(origin: Origin): string {
    const id = randomId('');
    this.#issued.set(id, { origin, uses: 0, expires: Date.now() + LIFE_MS });
    return this.baseUrl + id;
  }

  use(id: string, args: Args): void {
    const url = this.#issued.get(id);
    if (!url || Date.now() > url.expires) throw new Refusal('expired_url');
    if (++url.uses > USES) throw new Refusal('used_url');
    respond(this.workspace, url.origin, args);
  }
}
