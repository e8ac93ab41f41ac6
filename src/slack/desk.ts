import type { RespondFn } from '@slack/bolt';
import type { ModalView } from '@slack/types';
import { type Context, type Person, Refusal, safeMessage } from '../bot/context.js';
import { UserError } from '../config/errors.js';
import { message, sections } from '../messages/blocks.js';
import { fallbacksOf } from '../messages/fallbacks.js';
import { type FieldId, noticeView } from '../messages/forms.js';
import { FieldRefusal } from '../responses/acts.js';
import type { Content } from '../store/outbox.js';
import type { Workspace } from './workspace.js';

/** Why something was not done, as mrkdwn. */
export interface Notice {
  text: string;
  /** The field of a form that is at fault. */
  field?: FieldId;
}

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

  /** A private message at the foot of the channel would be out of sight of whoever clicked, so that is the last resort. */
  replyOver(trigger_id: string, respond: RespondFn): Reply {
    return async (content) => {
      const view = await this.workspace.withLinks(noticeView(this.context.say, 'notice', content.blocks));
      return this.open(trigger_id, view).catch(() => this.replyBy(respond)(content));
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
  serve(user: string, reply: Reply, work: Work): Promise<void> {
    return this.track(this.#attempt(user, work).then((notice) => this.tell(reply, notice)));
  }

  /** For work that changes something. What that makes due follows in the background. Never throws. */
  act(user: string, work: Work): Promise<Notice | undefined> {
    const attempted = this.#attempt(user, work);
    void this.track(attempted.then(this.followUp));
    return attempted;
  }

  async tell(reply: Reply, notice: Notice | undefined): Promise<void> {
    const { say, log } = this.context;
    if (!notice) return;
    await reply(message(say, notice.text, sections(notice.text))).catch((err: unknown) =>
      log.error({ err }, 'A request from Slack could not be answered'),
    );
  }

  /** `idle` waits for what is tracked. */
  track<T>(work: Promise<T>): Promise<T> {
    this.#underWay.add(work);
    return work.finally(() => this.#underWay.delete(work));
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#underWay);
  }

  async #attempt(user: string, work: Work): Promise<Notice | undefined> {
    const { say, config, log } = this.context;
    try {
      await work(await this.workspace.member(user));
      return undefined;
    } catch (error) {
      const field = error instanceof FieldRefusal ? error.field : undefined;
      if (error instanceof Refusal) return { text: say(`refusal.${error.part}`, error.data), field };
      if (error instanceof UserError) return { text: say('refusal.problem', { problem: safeMessage(config, error) }) };
      log.error({ err: error }, 'A request from Slack failed');
      return { text: say('refusal.fault') };
    }
  }
}
