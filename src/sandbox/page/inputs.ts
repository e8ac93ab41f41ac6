import type { Checkboxes, InputBlock, Option } from '@slack/types';
import { createElement as h, type ReactElement } from 'react';

function checkboxes({ options, initial_options = [] }: Checkboxes, name: string | undefined): ReactElement {
  const checkbox = ({ value, text }: Option): ReactElement => {
    const defaultChecked = initial_options.some((option) => option.value === value);
    return h(
      'label',
      { className: 'choice' },
      h('input', { type: 'checkbox', name, value, defaultChecked }),
      h('span', null, text.text),
    );
  };
  return h('div', null, ...options.map(checkbox));
}

function control({ element, label, block_id: name }: InputBlock): ReactElement | null {
  const placeholder = 'placeholder' in element ? element.placeholder?.text : undefined;
  const common = { name, 'aria-label': label.text };
  switch (element.type) {
    case 'plain_text_input': {
      const props = { ...common, placeholder: placeholder ?? 'Write something', defaultValue: element.initial_value };
      return element.multiline ? h('textarea', { ...props, rows: 3 }) : h('input', { ...props, type: 'text' });
    }
    case 'datepicker':
      return h('input', { ...common, type: 'date', defaultValue: element.initial_date });
    case 'static_select':
      return h(
        'select',
        { ...common, defaultValue: element.initial_option?.value },
        h('option', { value: '' }, placeholder ?? 'Select an item'),
        ...(element.options ?? []).map(({ value, text }) => h('option', { value }, text.text)),
      );
    case 'checkboxes':
      return checkboxes(element, name);
    default:
      return null;
  }
}

/** A form field named after its block id, with room for the error that the bot may return. */
export function inputField(block: InputBlock): ReactElement {
  return h(
    'fieldset',
    { 'data-input': block.block_id },
    h('legend', null, block.label.text, block.optional && h('small', null, ' (optional)')),
    control(block),
    block.hint && h('small', null, block.hint.text),
    h('p', { className: 'error', role: 'alert' }),
  );
}
