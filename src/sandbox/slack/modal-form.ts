import type { InputBlock, Option } from '@slack/types';
import { z } from 'zod';
import { LIMITS } from '../../messages/block-limits.js';
import type { View } from './workspace.js';

/** By each input's block id, action id or label. Options go by value or label; checkboxes take a list. */
export type FormValues = Record<string, string | string[]>;

type Field = { state: Record<string, unknown> } | { error: string };

function readOptions(options: Option[], picks: string[]): Option[] {
  return picks.map((pick) => {
    const option = options.find(({ value }) => value === pick) ?? options.find(({ text }) => text.text === pick);
    if (!option)
      throw new Error(`There is no option "${pick}". Choose from: ${options.map((o) => o.value).join(', ')}.`);
    return option;
  });
}

function readField({ element, optional }: InputBlock, given: string | string[] | undefined): Field {
  const entered = given === undefined ? undefined : [given].flat().filter((value) => value.trim() !== '');
  const field = (key: string, value: unknown, isEmpty = !value): Field =>
    isEmpty && !optional ? { error: 'Please complete this required field.' } : { state: { [key]: value ?? null } };

  switch (element.type) {
    case 'plain_text_input': {
      const value = entered ? entered[0] : element.initial_value;
      const { min_length = 0, max_length = LIMITS.inputText } = element;
      if (value && value.length < min_length) return { error: `Enter at least ${min_length} characters.` };
      if (value && value.length > max_length) return { error: `Enter no more than ${max_length} characters.` };
      return field('value', value);
    }
    case 'datepicker': {
      const date = entered ? entered[0] : element.initial_date;
      return date && !z.iso.date().safeParse(date).success ? { error: 'Enter a date.' } : field('selected_date', date);
    }
    case 'static_select':
      return field(
        'selected_option',
        entered ? readOptions(element.options ?? [], entered)[0] : element.initial_option,
      );
    case 'checkboxes': {
      const picked = entered ? readOptions(element.options, entered) : (element.initial_options ?? []);
      return field('selected_options', picked, picked.length === 0);
    }
    default:
      throw new Error(`The stand-in cannot fill in a ${element.type}.`);
  }
}

/** Fills in a modal as Slack's client would: `values` is `view.state.values`, and any `errors` stop the submission. */
export function fillIn(view: View, given: FormValues): { values: object; errors: Record<string, string> } {
  const values: Record<string, object> = {};
  const errors: Record<string, string> = {};
  const unused = new Set(Object.keys(given));
  for (const block of view.blocks.filter((one) => one.type === 'input')) {
    const { block_id = '', element, label } = block;
    const { action_id = '', type } = element;
    const key = [block_id, action_id, label.text].find((name) => unused.delete(name));
    const field = readField(block, key === undefined ? undefined : given[key]);
    if ('error' in field) errors[block_id] = field.error;
    else values[block_id] = { [action_id]: { type, ...field.state } };
  }
  if (unused.size > 0) throw new Error(`The modal has no input called ${[...unused].join(' or ')}.`);
  return { values, errors };
}
