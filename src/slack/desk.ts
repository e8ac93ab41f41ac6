import type { RespondFn } from '@slack/bolt';
import type { ModalView } from '@slack/types';
import { type Context, type Person, Refusal, safeMessage } from '../bot/context.js';
import { UserError } from '../config/errors.js';
import { note } from '../messages/blocks.js';
import { fallbacksOf } from '../messages/fallbacks.js';
import type { Content } from '../store/outbox.js';
import type { Workspace } from './workspace.js';

export type Outcome = 'done' | 'refused' | 'failed';

type Work = (person: Person) => Promise<unknown>;
type Reply = (content: Content) => Promise<unknown>;

/** What every listener does: check who is asking, do the work, and explain a refusal. */
export class Desk {
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(
    readonly context: Context,
    readonly workspace: Workspace,
    /** Does whatever the work has made due. It never throws. */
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

  /** Never throws. */
  serve(user: string, reply: Reply, work: Work): Promise<Outcome> {
    return this.#track(this.#attempt(user, reply, work));
  }

  /** For work that changes something. What that makes due follows in the background. */
  act(user: string, reply: Reply, work: Work): Promise<Outcome> {
    const served = this.serve(user, reply, work);
    void this.#track(served.then(this.followUp));
    return served;
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#underWay);
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#underWay.add(work);
    return work.finally(() => this.#underWay.delete(work));
  }

  async #attempt(user: string, reply: Reply, work: Work): Promise<Outcome> {
    const { say, log } = this.context;
    try {
      await work(await this.workspace.member(user));
      return 'done';
    } catch (error) {
      const refusal = this.#refusalIn(error);
      if (!refusal) log.error({ err: error }, 'A request from Slack failed');
      await reply(refusal ?? note(say, 'refusal.fault')).catch((err: unknown) =>
        log.error({ err }, 'A request from Slack could not be answered'),
      );
      return refusal ? 'refused' : 'failed';
    }
  }

  #refusalIn(error: unknown): Content | undefined {
    const { say, config } = this.context;
    if (error instanceof Refusal) return note(say, `refusal.${error.part}`, error.data);
    if (error instanceof UserError) return note(say, 'refusal.problem', { problem: safeMessage(config, error) });
    return undefined;
  }
}
