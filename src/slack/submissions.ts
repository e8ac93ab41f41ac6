import { setTimeout as sleep } from 'node:timers/promises';
import type { App, SlackViewMiddlewareArgs, ViewStateValue, ViewSubmitAction } from '@slack/bolt';
import type { InputBlock, KnownBlock, ModalView } from '@slack/types';
import pTimeout from 'p-timeout';
import type { Person } from '../bot/context.js';
import { section } from '../messages/blocks.js';
import { type FieldId, type FormId, noticeView } from '../messages/forms.js';
import { unescaped } from '../messages/wording.js';
import { FieldRefusal } from '../responses/acts.js';
import type { Desk, Notice } from './desk.js';

export interface Submission<Target> {
  person: Person;
  /** What the form was opened for. */
  target: Target;
  reason: string;
  field(id: FieldId): ViewStateValue | undefined;
}

type Submitted = SlackViewMiddlewareArgs<ViewSubmitAction>;
type Work<Target> = (submission: Submission<Target>) => Promise<void>;

// Slack allows three seconds, the network included.
const ACK_WITHIN_MS = 2000;
// The acknowledgement and the update travel apart, and "Saving" must not arrive last.
const SAVING_AT_LEAST_MS = 500;

function filledIn(block: InputBlock, entered: ViewStateValue | undefined): InputBlock {
  const initial = {
    plain_text_input: { initial_value: entered?.value ?? undefined },
    datepicker: { initial_date: entered?.selected_date ?? undefined },
    static_select: { initial_option: entered?.selected_option ?? undefined },
    checkboxes: { initial_options: entered?.selected_options?.length ? entered.selected_options : undefined },
  }[block.element.type as string];
  return { ...block, element: { ...block.element, ...initial } } as InputBlock;
}

/** The form as it was sent, under a notice. */
function formAgain(view: Submitted['view'], notice: string): ModalView {
  const { title, submit, close, callback_id, private_metadata, state } = view;
  const blocks = (view.blocks as KnownBlock[])
    .filter(({ block_id }) => block_id !== 'notice')
    .map((block) =>
      block.type === 'input' ? filledIn(block, state.values[block.block_id ?? '']?.[block.block_id ?? '']) : block,
    );
  const above = section(notice).map((block) => ({ ...block, block_id: 'notice' }));
  const frame = { title, submit: submit ?? undefined, close: close ?? undefined, callback_id, private_metadata };
  return { type: 'modal', ...frame, blocks: [...above, ...blocks] };
}

async function answer<Target>(desk: Desk, { ack, body, view }: Submitted, work: Work<Target>): Promise<void> {
  const { say, log } = desk.context;
  const field = (name: FieldId): ViewStateValue | undefined => view.state.values[name]?.[name];
  const [reason, target] = [field('reason')?.value?.trim(), JSON.parse(view.private_metadata)];
  const refused = (notice: Notice): ModalView => formAgain(view, `${say('forms.refused')} ${notice.text}`);
  const outcome = desk.act(body.user.id, (person) => {
    if (!reason) throw new FieldRefusal('reason', 'noReason');
    return work({ person, target, reason, field });
  });

  const soon = await pTimeout(outcome, { milliseconds: ACK_WITHIN_MS, fallback: () => 'slow' as const });
  if (soon === undefined) return ack();
  if (soon !== 'slow') {
    // An error under a field is plain text, which cannot name a person or link to a message.
    if (soon.text.includes('<'))
      return ack({ response_action: 'update', view: await desk.workspace.withLinks(refused(soon)) });
    return ack({ response_action: 'errors', errors: { [soon.field ?? 'reason']: unescaped(soon.text) } });
  }

  await ack({ response_action: 'update', view: noticeView(say, 'saving', section(say('forms.saving', { reason }))) });
  const [notice] = await Promise.all([outcome, sleep(SAVING_AT_LEAST_MS)]);
  const next = notice ? refused(notice) : noticeView(say, 'saved', section(say('forms.saved')));
  try {
    await desk.workspace.client.views.update({ view_id: view.id, view: await desk.workspace.withLinks(next) });
  } catch (err) {
    log.warn({ err }, 'A form could not show its outcome, and may have been closed');
    if (notice) await desk.tell(desk.replyIn(target.channel, body.user.id), notice);
  }
}

/** A form closes only once its work is stored. Until then it says so, and a refusal keeps all that was typed. */
export function submissionsTo(app: App, desk: Desk): <Target>(id: FormId, work: Work<Target>) => void {
  return (id, work) => app.view<ViewSubmitAction>(id, (submitted) => desk.track(answer(desk, submitted, work)));
}
