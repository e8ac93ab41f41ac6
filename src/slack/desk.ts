import type { RespondFn } from '@slack/bolt';
import type { ModalView } from '@slack/types';
import { UserError } from '../config/errors.js';
import { type Context, type Person, Refusal, safeMessage } from '../jobs/context.js';
import { note } from '../messages/blocks.js';
import { fallbacksOf } from '../messages/fallbacks.js';
import type { Content } from '../store/outbox.js';
import type { Workspace } from './workspace.js';

type Reply = (content: Content) => Promise<unknown>;

/** What every listener does after its acknowledgement: check who is asking, do the work, and explain a refusal. */
export class Desk {
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(
    readonly context: Context,
    readonly workspace: Workspace,
    /** Does whatever the work has made due. */
    private readonly followUp: () => Promise<void>,
  ) {}

  /** Answers through a response URL, which says only that it failed and not why. */
  replyBy(respond: RespondFn, response_type: 'ephemeral' | 'in_channel' = 'ephemeral'): Reply {
    return async (content) => {
      const attempts = fallbacksOf(this.context.say, await this.workspace.withLinks(content));
      for (const [index, attempt] of attempts.entries()) {
        try {
          return await respond({ ...attempt, response_type, replace_original: false });
        } catch (error) {
          // Without a status Slack may have shown it, and must not show it twice.
          if (index === attempts.length - 1 || !(error instanceof Error && 'statusCode' in error)) throw error;
        }
      }
      return undefined;
    };
  }

  /** A form's submission has no response URL. */
  replyIn(channel: string, user: string): Reply {
    return async (content) =>
      this.workspace.client.chat.postEphemeral({ channel, user, ...(await this.workspace.withLinks(content)) });
  }

  async open(trigger_id: string, view: ModalView): Promise<void> {
    await this.workspace.client.views.open({ trigger_id, view });
  }

  async serve(user: string, reply: Reply, work: (person: Person) => Promise<unknown>): Promise<void> {
    await this.#track(
      this.workspace
        .member(user)
        .then(work)
        .catch((error: unknown) => reply(this.#explain(error))),
    );
  }

  /** For work that changes something. */
  async act(user: string, reply: Reply, work: (person: Person) => Promise<unknown>): Promise<void> {
    await this.#track(this.serve(user, reply, work).then(this.followUp));
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#underWay);
  }

  #track(work: Promise<unknown>): Promise<unknown> {
    this.#underWay.add(work);
    return work.finally(() => this.#underWay.delete(work));
  }

  #explain(error: unknown): Content {
    const { say, config, log } = this.context;
    if (error instanceof Refusal) return note(say, `refusal.${error.part}`, error.data);
    if (error instanceof UserError) return note(say, 'refusal.problem', { problem: safeMessage(config, error) });
    log.error({ err: error }, 'A request from Slack failed');
    return note(say, 'refusal.fault');
  }
}
