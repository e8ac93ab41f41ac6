import type { App, BlockButtonAction, ViewStateValue } from '@slack/bolt';
import type { ModalView } from '@slack/types';
import pTimeout from 'p-timeout';
import type { Person } from '../bot/context.js';
import type { ActionId } from '../messages/blocks.js';
import { type FieldId, type FormId, signalHandle, UNLISTED } from '../messages/forms.js';
import { ALL_MODELS, type PlanScope } from '../messages/plans.js';
import type { ReviewRef } from '../messages/review.js';
import { unescaped } from '../messages/wording.js';
import { acknowledge } from '../responses/acknowledge.js';
import { askToPlan, askToUnplan, FieldRefusal, plan, unplan } from '../responses/change-plans.js';
import { askForDecision, decideReview, retryCall } from '../responses/decide-review.js';
import { modelsIn } from '../responses/list-plans.js';
import { askIfExpected, askToSnooze, type MuteRequest, markExpected, snooze } from '../responses/mute-signals.js';
import { requestReview } from '../responses/request-review.js';
import type { Desk } from './desk.js';

interface Submission<Target> {
  person: Person;
  /** What the form was opened for. */
  target: Target;
  reason: string;
  field(id: FieldId): ViewStateValue | undefined;
}

type MuteSubmission = Submission<{ thread: string; listed: string[] }>;

// Slack allows three seconds, the network included.
const ACK_WITHIN_MS = 2000;

function muteRequest({ target: { thread, listed }, reason, field }: MuteSubmission): MuteRequest {
  const ticked = field('signals')?.selected_options?.map(({ value }) => value) ?? [];
  const covers = (key: string): boolean =>
    ticked.includes(listed.includes(signalHandle(key)) ? signalHandle(key) : UNLISTED);
  return { thread, covers, reason };
}

export function listenForButtons(app: App, desk: Desk): void {
  const { context } = desk;

  /** A button that acts at once. */
  function onClick(id: ActionId, work: (person: Person, value: string) => Promise<void>): void {
    app.action<BlockButtonAction>(id, async ({ ack, action, body, respond }) => {
      await ack();
      await desk.act(body.user.id, desk.replyBy(respond), (person) => work(person, action.value ?? ''));
    });
  }

  function onClickAsk(id: ActionId, form: (person: Person, value: string) => Promise<ModalView>): void {
    app.action<BlockButtonAction>(id, async ({ ack, action, body, respond }) => {
      await ack();
      await desk.serve(body.user.id, desk.replyBy(respond), async (person) =>
        desk.open(body.trigger_id, await form(person, action.value ?? '')),
      );
    });
  }

  /** The acknowledgement closes the form, so it waits for the work to be stored, as long as Slack allows. */
  function onSubmit<Target>(id: FormId, work: (submission: Submission<Target>) => Promise<void>): void {
    app.view(id, async ({ ack, body, view }) => {
      const keepOpen = (part: string, under: FieldId = 'reason', data?: object): Promise<void> =>
        ack({ response_action: 'errors', errors: { [under]: unescaped(context.say(part, data)) } });
      const field = (name: FieldId): ViewStateValue | undefined => view.state.values[name]?.[name];
      const reason = field('reason')?.value?.trim();
      if (!reason) return keepOpen('refusal.noReason');
      const target = JSON.parse(view.private_metadata);
      const form: { isOpen: boolean; refusal?: FieldRefusal } = { isOpen: true };
      const acted = desk.act(body.user.id, desk.replyIn(target.channel, body.user.id), (person) =>
        work({ person, target, reason, field }).catch((error: unknown) => {
          // Once the form has closed, the desk answers in the channel.
          if (!(error instanceof FieldRefusal && form.isOpen)) throw error;
          form.refusal = error;
        }),
      );
      const outcome = await pTimeout(acted, { milliseconds: ACK_WITHIN_MS, message: false });
      form.isOpen = false;
      if (form.refusal) return keepOpen(`refusal.${form.refusal.part}`, form.refusal.field, form.refusal.data);
      return outcome === 'failed' ? keepOpen('refusal.fault') : ack();
    });
  }

  onClick('acknowledge', (person, thread) => acknowledge(context, person, thread));
  onClick('retry', (person, ref) => retryCall(context, person, JSON.parse(ref)));

  for (const decision of ['approve', 'reject'] as const) {
    onClickAsk(decision, (person, ref) => askForDecision(context, person, decision, JSON.parse(ref)));
    onSubmit<ReviewRef>(decision, ({ person, target, reason }) =>
      decideReview(context, person, decision, target, reason),
    );
  }
  onSubmit<{ model: string }>('request', ({ person, target, reason }) =>
    requestReview(context, person, target.model, reason),
  );

  onClickAsk('snooze', (_, thread) => askToSnooze(context, thread));
  onSubmit('snooze', (form: MuteSubmission) =>
    snooze(context, form.person, muteRequest(form), Number(form.field('days')?.selected_option?.value)),
  );

  onClickAsk('plan', (person, scope) => askToPlan(context, person, JSON.parse(scope)));
  onSubmit<PlanScope>('plan', async ({ person, target, reason, field }) => {
    const picked = field('models')?.selected_option?.value;
    const models = modelsIn(context.config, target).filter(
      ({ name }) => picked === ALL_MODELS || picked === signalHandle(name),
    );
    const kind = field('kind')?.selected_option?.value === 'holiday' ? 'holiday' : 'event';
    const from = field('first')?.selected_date as string;
    const [name, to] = [field('name')?.value ?? '', field('last')?.selected_date ?? from];
    await plan(context, person, models, { kind, name, from, to }, reason);
  });

  onClickAsk('unplan', (_, scope) => askToUnplan(context, JSON.parse(scope)));
  onSubmit<PlanScope>('unplan', ({ person, target, reason, field }) =>
    unplan(context, person, target, field('chosen')?.selected_option?.value ?? '', reason),
  );

  onClickAsk('expected', (person, thread) => askIfExpected(context, person, thread));
  onSubmit('expected', (form: MuteSubmission) => {
    const [from, to] = [form.field('from')?.selected_date, form.field('to')?.selected_date];
    const accept = form.field('accept')?.selected_options?.length && from && to ? { from, to } : undefined;
    return markExpected(context, form.person, muteRequest(form), accept);
  });
}
