import type { ActionsBlockElement, KnownBlock, SectionBlockAccessory, TextObject } from '@slack/types';
import { createElement as h, type ReactElement, type ReactNode } from 'react';
import type { Workspace } from '../slack/workspace.js';
import { drawChart, drawRichText, drawTable, drawText, linkAttributes } from './drawn.js';
import { inputField } from './inputs.js';

function control(
  workspace: Workspace,
  block: KnownBlock,
  element: ActionsBlockElement | SectionBlockAccessory,
): ReactNode {
  if (element.type !== 'button')
    return h('small', null, `The sandbox cannot operate a ${element.type} outside a form.`);
  const { confirm, style = '', url } = element;
  const question = confirm && [confirm.title, confirm.text, confirm.confirm, confirm.deny].map((part) => part?.text);
  return h(
    url ? 'a' : 'button',
    {
      ...(url ? linkAttributes(url) : { type: 'button' }),
      className: `button ${style}`,
      'aria-label': element.accessibility_label,
      'data-action': element.action_id,
      'data-block': block.block_id,
      'data-confirm': question && JSON.stringify(question),
    },
    drawText(workspace, element.text),
  );
}

function render(workspace: Workspace, block: KnownBlock): ReactNode {
  const text = (object: TextObject): ReactElement => drawText(workspace, object);
  switch (block.type) {
    case 'header':
      return h('div', { className: 'header', role: 'heading', 'aria-level': 3 }, text(block.text));
    case 'section': {
      const fields = block.fields && h('div', { className: 'fields' }, ...block.fields.map(text));
      const body = h('div', { className: 'blocks' }, block.text && text(block.text), fields);
      return h('div', { className: 'section' }, body, block.accessory && control(workspace, block, block.accessory));
    }
    case 'context':
      return h('div', { className: 'context' }, ...block.elements.map((one) => one.type !== 'image' && text(one)));
    case 'actions':
      return h('div', { className: 'actions' }, ...block.elements.map((one) => control(workspace, block, one)));
    case 'input':
      return inputField(block);
    case 'rich_text':
      return drawRichText(workspace, block);
    case 'table':
      return drawTable(workspace, block);
    case 'data_visualization':
      return drawChart(workspace, block);
    default:
      // A divider: the stand-in admits no other kind.
      return h('hr');
  }
}

/** The renderer draws text, tables and charts. Layout and controls are ours, because its own need React in the browser. */
export function renderBlocks(workspace: Workspace, blocks: KnownBlock[]): ReactElement {
  return h('div', { className: 'blocks' }, ...blocks.map((block) => render(workspace, block)));
}
