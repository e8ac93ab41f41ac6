import type { App, BlockButtonAction } from '@slack/bolt';
import type { ModalView } from '@slack/types';
import type { Person } from '../bot/context.js';
import type { ActionId } from '../messages/blocks.js';
import { signalHandle, UNLISTED } from '../messages/forms.js';
import { ALL_MODELS, type PlanScope } from '../messages/plans.js';
import type { ReviewRef } from '../messages/review.js';
import { acceptReference, askForReference } from '../responses/accept-reference.js';
import { acknowledge } from '../responses/acknowledge.js';
import { askToPlan, askToUnplan, plan, unplan } from '../responses/change-plans.js';
import { askForDecision, decideReview, retryCall } from '../responses/decide-review.js';
import { modelsIn } from '../responses/list-plans.js';
import { askIfExpected, askToSnooze, type MuteRequest, markExpected, snooze } from '../responses/mute-signals.js';
import { requestReview } from '../responses/request-review.js';
import { askToUndo, undoMutes } from '../responses/undo-mutes.js';
import type { Desk } from './desk.js';
import { type Submission, submissionsTo } from './submissions.js';

type MuteSubmission = Submission<{ thread: string; listed: string[] }>;

function muteRequest({ target: { thread, listed }, reason, field }: MuteSubmission): MuteRequest {
  const ticked = field('signals')?.selected_options?.map(({ value }) => value) ?? [];
  const covers = (key: string): boolean =>
    ticked.includes(listed.includes(signalHandle(key)) ? signalHandle(key) : UNLISTED);
  return { thread, covers, reason };
}

export function listenForButtons(app: App, desk: Desk): void {
  const { context } = desk;
  const onSubmit = submissionsTo(app, desk);

  /** A button that acts at once. */
  function onClick(id: ActionId, work: (person: Person, value: string) => Promise<void>): void {
    app.action<BlockButtonAction>(id, async ({ ack, action, body, respond }) => {
      await ack();
      const acted = desk.act(body.user.id, (person) => work(person, action.value ?? ''));
      await desk.track(acted.then((notice) => desk.tell(desk.replyOver(body.trigger_id, respond), notice)));
    });
  }

  function onClickAsk(id: ActionId, form: (person: Person, value: string) => Promise<ModalView>): void {
    app.action<BlockButtonAction>(id, async ({ ack, action, body, respond }) => {
      await ack();
      await desk.serve(body.user.id, desk.replyOver(body.trigger_id, respond), async (person) =>
        desk.open(body.trigger_id, await form(person, action.value ?? '')),
      );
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
  onSubmit('expected', (form: MuteSubmission) => markExpected(context, form.person, muteRequest(form)));

  onClickAsk('undo', (_, thread) => askToUndo(context, thread));
  onSubmit('undo', (form: MuteSubmission) => undoMutes(context, form.person, muteRequest(form)));

  onClickAsk('reference', (person, thread) => askForReference(context, person, thread));
  onSubmit<{ thread: string }>('reference', ({ person, target, reason, field }) => {
    const span = { from: field('from')?.selected_date as string, to: field('to')?.selected_date as string };
    return acceptReference(context, person, target.thread, span, reason);
  });
}
