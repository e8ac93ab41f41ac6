import type { Button, KnownBlock } from '@slack/types';
import { onTheWire } from './chat-methods.js';
import { controlsOf, randomId, readView } from './content.js';
import type { Ack, Envelope } from './envelope.js';
import { type FormValues, fillIn } from './modal-form.js';
import { type ResponseUrls, respond } from './response-urls.js';
import type { Triggers } from './view-methods.js';
import { BOT, isMember, type Message, TEAM, teamOf, type User, type View, type Workspace } from './workspace.js';

/** What a person can do. Each goes to the bot over the wire and resolves with its acknowledgement. */
export interface UserActions {
  /** `text` is what is typed, such as `/drift psi churn`; without a leading slash, `/drift` is assumed. */
  command(user: string, channel: string, text: string): Promise<Ack>;
  /**
   * Clicks a button, by action id or label. `blockId` picks between equal buttons.
   * Pass a copy of a message to click a button that has since been replaced.
   */
  click(user: string, target: Message | View, button: string, blockId?: string): Promise<Ack>;
  /** Submits the user's open modal. A field that Slack's client would refuse gives `errors` and never reaches the bot. */
  submit(user: string, values?: FormValues): Promise<Ack>;
  cancel(user: string): Promise<Ack>;
  openHome(user: string): Promise<Ack>;
}

interface Wiring {
  workspace: Workspace;
  triggers: Triggers;
  responseUrls: ResponseUrls;
  deliver(type: Envelope['type'], payload: Envelope['payload']): Promise<Ack>;
}

/** Every button in some blocks, with the id of the block that holds it. */
export function buttonsOf(blocks: KnownBlock[] = []): (Button & { block_id?: string })[] {
  return blocks.flatMap((block) =>
    controlsOf(block).flatMap((control) => (control.type === 'button' ? { ...control, block_id: block.block_id } : [])),
  );
}

function findButton(target: Message | View, name: string, blockId: string | undefined): Button {
  const buttons = buttonsOf(target.blocks).filter(({ block_id }) => !blockId || block_id === blockId);
  const button = buttons.find(({ action_id }) => action_id === name) ?? buttons.find(({ text }) => text.text === name);
  if (!button) {
    throw new Error(
      `There is no button "${name}". Buttons here: ${buttons.map((b) => b.text.text).join(', ') || 'none'}.`,
    );
  }
  return button;
}

export function userActions({ workspace, triggers, responseUrls, deliver }: Wiring): UserActions {
  function actor(id: string, channel?: string): User {
    const user = workspace.user(id);
    if (user.deleted) throw new Error(`${user.name} has been deactivated.`);
    if (channel && !isMember(workspace.channel(channel), id)) throw new Error(`${user.name} is not in that channel.`);
    return user;
  }

  function interact(user: User, type: string, fields: object): Promise<Ack> {
    return deliver('interactive', {
      type,
      api_app_id: BOT.appId,
      team: { id: TEAM.id, domain: TEAM.domain },
      user: { id: user.id, name: user.name, username: user.name, team_id: teamOf(user) },
      trigger_id: triggers.issue(user.id),
      is_enterprise_install: false,
      ...fields,
    });
  }

  function openModal(user: string): View {
    const view = workspace.modals.get(user);
    if (!view) throw new Error(`${user} has no open modal.`);
    return view;
  }

  function withState(view: View, values: object = {}): object {
    return { ...view, team_id: TEAM.id, app_id: BOT.appId, bot_id: BOT.id, state: { values } };
  }

  function messageContext(user: string, message: Message): object {
    const { channel, ts, thread_ts, visibleTo } = message;
    if (visibleTo && visibleTo !== user) throw new Error(`That message is only visible to ${visibleTo}.`);
    const source = [...workspace.messages, ...workspace.ephemerals].find((one) => one.ts === ts);
    return {
      container: { type: 'message', channel_id: channel, message_ts: ts, thread_ts, is_ephemeral: Boolean(visibleTo) },
      channel: { id: channel, name: workspace.channel(channel).name },
      // Slack does not keep ephemeral messages, so it cannot send one back.
      message: visibleTo ? undefined : onTheWire(workspace, message, true),
      response_url: responseUrls.issue({ user, channel, source }),
    };
  }

  return {
    async command(userId, channel, typed) {
      const user = actor(userId, channel);
      if (user.stranger) throw new Error("People from another organisation cannot run this workspace's commands.");
      const [, command = '/drift', text = ''] = /^(\/\S*)?\s*(.*)$/s.exec(typed.trim()) ?? [];
      const origin = { user: user.id, channel };
      const ack = await deliver('slash_commands', {
        command,
        text,
        api_app_id: BOT.appId,
        team_id: TEAM.id,
        team_domain: TEAM.domain,
        channel_id: channel,
        channel_name: workspace.channel(channel).name,
        user_id: user.id,
        user_name: user.name,
        is_enterprise_install: 'false',
        trigger_id: triggers.issue(user.id),
        response_url: responseUrls.issue(origin),
      });
      if (ack.text || ack.blocks) respond(workspace, origin, ack);
      return ack;
    },

    async click(userId, target, button, blockId) {
      const user = actor(userId, 'ts' in target ? target.channel : undefined);
      const actions = [{ ...findButton(target, button, blockId), action_ts: workspace.nextTs() }];
      const context =
        'ts' in target
          ? messageContext(user.id, target)
          : { container: { type: 'view', view_id: target.id }, view: withState(target) };
      return interact(user, 'block_actions', { ...context, actions });
    },

    async submit(userId, given = {}) {
      const user = actor(userId);
      const view = openModal(user.id);
      if (!view.submit) throw new Error('The modal has no submit button.');
      const { values, errors } = fillIn(view, given);
      if (Object.keys(errors).length > 0) return { response_action: 'errors', errors };

      const ack = await interact(user, 'view_submission', { view: withState(view, values), response_urls: [] });
      if (ack.response_action === 'errors') {
        const stray = Object.keys(ack.errors ?? {}).find((blockId) => !Object.hasOwn(values, blockId));
        if (stray) throw new Error(`The bot gave an error for "${stray}", which is not an input block.`);
      } else if (workspace.modals.get(user.id)?.id === view.id) {
        if (ack.response_action === 'update') workspace.show(user.id, readView(ack.view, 'modal', view.id));
        else workspace.closeModal(user.id);
      }
      return ack;
    },

    async cancel(userId) {
      workspace.closeModal(userId);
      return {};
    },

    async openHome(userId) {
      const user = actor(userId).id;
      const event_ts = workspace.nextTs();
      return deliver('events_api', {
        type: 'event_callback',
        api_app_id: BOT.appId,
        team_id: TEAM.id,
        event_id: randomId('Ev'),
        event_time: Math.floor(Number(event_ts)),
        event: { type: 'app_home_opened', tab: 'home', user, channel: `D${user}`, event_ts },
      });
    },
  };
}
