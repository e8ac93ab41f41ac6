import type { Button, KnownBlock, MrkdwnElement, PlainTextElement } from '@slack/types';
import type { Content } from '../store/outbox.js';
import { LIMITS, textLength } from './block-limits.js';
import { NO_VALUE, shorten } from './format.js';
import { type Say, unescaped } from './wording.js';

/** Builders return no block for empty text, so a template decides whether its part appears. */
export type Blocks = KnownBlock[];

export type ActionId =
  | 'acknowledge'
  | 'snooze'
  | 'expected'
  | 'undo'
  | 'reference'
  | 'approve'
  | 'reject'
  | 'retry'
  | 'share'
  | 'plan'
  | 'unplan';

// Links grow when their addresses are filled in, and a shared answer gains a line.
const HEADROOM = 0.9;
const TEXT_LENGTH = 600;

/** Never cuts through an entity, a mention or a link. */
export function cut(mrkdwn: string, length: number): string {
  return mrkdwn.length <= length ? mrkdwn : shorten(mrkdwn, length).replace(/(&\w*|<[^>]*)…$/, '…');
}

// Without `verbatim`, Slack would turn a bare @here in a value into a mention.
export const mrkdwn = (text: string): MrkdwnElement => ({
  type: 'mrkdwn',
  text: cut(text, LIMITS.sectionText * HEADROOM),
  verbatim: true,
});

export const plain = (text: string, length: number): PlainTextElement => ({
  type: 'plain_text',
  text: shorten(unescaped(text), length),
  emoji: true,
});

export const header = (text: string): Blocks =>
  text ? [{ type: 'header', text: plain(text, LIMITS.headerText) }] : [];

/** `expand` stops Slack from folding the text under "see more". */
export const section = (text: string): Blocks => (text ? [{ type: 'section', text: mrkdwn(text), expand: true }] : []);

export const context = (text: string): Blocks => (text ? [{ type: 'context', elements: [mrkdwn(text)] }] : []);

export const divider: Blocks = [{ type: 'divider' }];

/** Text that may be longer than one section holds, broken between lines where it can be and else between words. */
export function sections(text: string): Blocks {
  const pieces = text.match(/[\s\S]{1,2600}(?:\n|$)|[\s\S]{1,2600}\s|(?:&\w+;|[\s\S]){1,500}/gu) ?? [];
  return pieces.flatMap((piece) => section(piece.trim()));
}

export function button(say: Say, id: ActionId, value: string, style?: Button['style']): Button {
  return { type: 'button', action_id: id, text: plain(say(`buttons.${id}`), LIMITS.buttonText), value, style };
}

export const actions = (buttons: Button[]): Blocks =>
  buttons.length > 0 ? [{ type: 'actions', elements: buttons }] : [];

/** Rows are text from a template, with cells parted by tabs. The first column names the row. */
export function table(rows: string[]): Blocks {
  const cells = rows.map((row) =>
    row.split('\t').map((cell) => ({ type: 'raw_text' as const, text: unescaped(cell) || NO_VALUE })),
  );
  const column_settings = (cells[0] ?? []).map(() => ({ is_wrapped: true }));
  return cells.length > 1 ? [{ type: 'table', rows: cells, column_settings }] : [];
}

/** Drops what Slack would refuse from the end of `body`, and says so. `foot` always stays. */
export function message(say: Say, text: string, body: Blocks, foot: Blocks = []): Content {
  const fits = (blocks: Blocks): boolean =>
    blocks.length <= LIMITS.messageBlocks * HEADROOM && textLength(blocks) <= LIMITS.totalText * HEADROOM;
  let blocks = [...body, ...foot];
  for (let kept = Math.min(body.length, LIMITS.messageBlocks) - 1; kept >= 0 && !fits(blocks); kept--) {
    blocks = [...body.slice(0, kept), ...context(say('common.cut')), ...foot];
  }
  return { text: cut(text, TEXT_LENGTH), blocks };
}

/** A message that is one part of a template. */
export function note(say: Say, name: string, data?: object, foot: Blocks = []): Content {
  const text = say(name, data);
  return message(say, text, sections(text), foot);
}
