import { createHash } from 'node:crypto';
import type { InputBlock, ModalView, PlainTextOption } from '@slack/types';
import type { TaskName } from '../config/catalog.js';
import type { Day, Span } from '../days/days.js';
import type { Finding } from '../incidents/findings.js';
import type { Incident } from '../incidents/incident.js';
import type { Decision, Review } from '../reviews/review.js';
import { LIMITS } from './block-limits.js';
import { type Blocks, plain, section } from './blocks.js';
import { forTask, type Say } from './wording.js';

type SignalsFormId = 'snooze' | 'expected' | 'undo';
export type FormId = Decision | SignalsFormId | 'reference' | 'request' | 'plan' | 'unplan';
export type FieldId =
  'reason' | 'signals' | 'days' | 'from' | 'to' | 'name' | 'kind' | 'models' | 'first' | 'last' | 'chosen';

const SNOOZE_DAYS = [1, 3, 7, 14, 30];
const USUAL_SNOOZE = 7;

/** Short enough for an option's value, which a signal's key or a model's name need not be. */
export const signalHandle = (key: string): string => createHash('sha256').update(key).digest('hex').slice(0, 16);

/** The handle of the last option when there are more signals than a form can list. */
export const UNLISTED = 'unlisted';

export const option = (label: string, value: string): PlainTextOption => ({
  text: plain(label, LIMITS.optionText),
  value,
});

export function field(say: Say, id: FieldId, element: InputBlock['element'], optional = false): InputBlock {
  return {
    type: 'input',
    block_id: id,
    label: plain(say(`forms.${id}`), LIMITS.inputLabel),
    element: { ...element, action_id: id },
    optional,
  };
}

export function form(say: Say, id: FormId, data: object, target: object, fields: Blocks = []): ModalView {
  const placeholder = plain(say(`forms.${id}Hint`), LIMITS.placeholder);
  return {
    type: 'modal',
    callback_id: id,
    private_metadata: JSON.stringify(target),
    title: plain(say(`forms.${id}Title`), LIMITS.modalTitle),
    submit: plain(say(`forms.${id}Submit`), LIMITS.modalTitle),
    close: plain(say('forms.cancel'), LIMITS.modalTitle),
    blocks: [
      ...section(say(`forms.${id}`, data)),
      ...fields,
      field(say, 'reason', { type: 'plain_text_input', multiline: true, max_length: LIMITS.inputText, placeholder }),
    ],
  };
}

/** A modal with nothing to fill in. */
export const noticeView = (say: Say, id: 'notice' | 'saving' | 'saved', blocks: Blocks): ModalView => ({
  type: 'modal',
  title: plain(say(`forms.${id}Title`), LIMITS.modalTitle),
  close: plain(say('forms.close'), LIMITS.modalTitle),
  blocks,
});

export function decisionForm(
  say: Say,
  decision: Decision,
  review: Review,
  effect: { last: boolean; hasWebhook: boolean },
): ModalView {
  const { model, number, edition, channel } = review;
  return form(say, decision, { model, day: review.evidence.day, ...effect }, { model, number, edition, channel });
}

export const requestForm = (say: Say, model: string, channel: string): ModalView =>
  form(say, 'request', { model }, { model, channel });

export interface MuteChoices {
  thread: string;
  channel: string;
  models: string[];
  task: TaskName;
  findings: Finding[];
}

function signalsField(say: Say, findings: Finding[]): { block: InputBlock; listed: string[] } {
  const shown = findings.length > LIMITS.choiceOptions ? findings.slice(0, LIMITS.choiceOptions - 1) : findings;
  const options = shown.map(({ key, breach }) =>
    option(say('signal.name', breach).replaceAll('`', ''), signalHandle(key)),
  );
  if (shown.length < findings.length)
    options.push(option(say('forms.unlisted', { amount: findings.length - shown.length }), UNLISTED));
  return {
    block: field(say, 'signals', { type: 'checkboxes', options, initial_options: options }),
    listed: options.map(({ value }) => value as string),
  };
}

function daysField(say: Say): InputBlock {
  const length = (days: number): PlainTextOption => option(say('forms.length', { days }), String(days));
  return field(say, 'days', {
    type: 'static_select',
    options: SNOOZE_DAYS.map(length),
    initial_option: length(USUAL_SNOOZE),
  });
}

export function signalsForm(
  say: Say,
  id: SignalsFormId,
  { thread, channel, models, task, findings }: MuteChoices,
): ModalView {
  const { block, listed } = signalsField(forTask(say, task), findings);
  const data = { models, blocked: findings.some(({ breach }) => breach.blocks) };
  return form(say, id, data, { thread, channel, listed }, id === 'snooze' ? [block, daysField(say)] : [block]);
}

export function referenceForm(
  say: Say,
  { thread, channel, model, task }: Incident,
  offer: { period: Span; days: number; labelledThrough?: Day; hasReview: boolean },
): ModalView {
  const dates = (['from', 'to'] as const).map((end) =>
    field(say, end, { type: 'datepicker', initial_date: offer.period[end] }),
  );
  return form(say, 'reference', { model, task, ...offer }, { thread, channel }, dates);
}
