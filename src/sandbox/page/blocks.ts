import type { Button, KnownBlock, TextObject } from '@slack/types';
import { createElement as h, type ReactElement, type ReactNode } from 'react';
import { buttonsOf } from '../slack/user-actions.js';
import type { Workspace } from '../slack/workspace.js';
import { drawChart, drawTable, drawText } from './drawn.js';
import { inputField } from './inputs.js';

function button(workspace: Workspace, block: KnownBlock, { action_id, style, text }: Button): ReactElement {
  const data = { 'data-action': action_id, 'data-block': block.block_id };
  return h('button', { type: 'button', className: `button ${style ?? ''}`, ...data }, drawText(workspace, text));
}

function render(workspace: Workspace, block: KnownBlock): ReactNode {
  const text = (object: TextObject): ReactElement => drawText(workspace, object);
  const buttons = buttonsOf([block]).map((one) => button(workspace, block, one));
  switch (block.type) {
    case 'header':
      return h('div', { className: 'header', role: 'heading', 'aria-level': 3 }, text(block.text));
    case 'section': {
      const fields = block.fields && h('div', { className: 'fields' }, ...block.fields.map(text));
      const body = h('div', { className: 'blocks' }, block.text && text(block.text), fields);
      return h('div', { className: 'section' }, body, ...buttons);
    }
    case 'context':
      return h('div', { className: 'context' }, ...block.elements.map((one) => one.type !== 'image' && text(one)));
    case 'actions':
      return h('div', { className: 'actions' }, ...buttons);
    case 'input':
      return inputField(block);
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
