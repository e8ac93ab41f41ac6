import { randomBytes } from 'node:crypto';
import type { ActionsBlockElement, InputBlockElement, KnownBlock, SectionBlockAccessory } from '@slack/types';
import { blockProblems, LIMITS, textLength, viewProblems } from '../../messages/block-limits.js';
import { type Args, isRecord, structured } from './arguments.js';
import { Refusal } from './refusal.js';
import type { Message, View } from './workspace.js';

/** Slack documents the error but not the size. */
const METADATA_BYTES = 8000;

export function randomId(prefix: string): string {
  return prefix + randomBytes(8).toString('hex').toUpperCase();
}

export function controlsOf(block: KnownBlock): (ActionsBlockElement | SectionBlockAccessory | InputBlockElement)[] {
  if (block.type === 'actions') return block.elements;
  if (block.type === 'input') return [block.element];
  return block.type === 'section' && block.accessory ? [block.accessory] : [];
}

/** Slack invents the ids that an app leaves out. */
function withIds(blocks: KnownBlock[]): KnownBlock[] {
  const copy = structuredClone(blocks);
  for (const block of copy) {
    block.block_id ??= randomId('b');
    for (const control of controlsOf(block)) {
      if (!('action_id' in control)) Object.assign(control, { action_id: randomId('a') });
    }
  }
  return copy;
}

export function readContent(args: Args): Pick<Message, 'text' | 'blocks'> {
  const text = String(args.text ?? '').slice(0, LIMITS.postText);
  const blocks = structured(args.blocks, 'invalid_blocks_format') ?? [];
  if (!Array.isArray(blocks)) throw new Refusal('invalid_blocks_format');
  if (!text && blocks.length === 0) throw new Refusal('no_text');
  const problems = blockProblems(blocks, 'message');
  if (problems.length > 0) {
    throw new Refusal(textLength(blocks) > LIMITS.totalText ? 'msg_blocks_too_long' : 'invalid_blocks', problems);
  }
  return { text, blocks: blocks.length > 0 ? withIds(blocks) : undefined };
}

/** Slack posts the message without malformed metadata, and only warns. */
export function readMetadata(args: Args): Pick<Message, 'metadata'> & { warning?: string } {
  if (args.metadata === undefined) return {};
  const metadata = structured(args.metadata, 'invalid_metadata_format');
  if (!isRecord(metadata)) throw new Refusal('invalid_metadata_format');
  if (Buffer.byteLength(JSON.stringify(metadata)) > METADATA_BYTES) throw new Refusal('metadata_too_large');
  const { event_type, event_payload } = metadata;
  if (typeof event_type !== 'string' || !/^[\w-]+$/.test(event_type) || !isRecord(event_payload)) {
    return { warning: 'invalid_metadata_schema' };
  }
  return { metadata: { event_type, event_payload } };
}

export function readView(value: unknown, type: View['type'], id: string = randomId('V')): View {
  const candidate = structured(value, 'invalid_arguments');
  const problems = viewProblems(candidate);
  if (problems.length > 0) throw new Refusal('invalid_arguments', problems);
  const view = candidate as Pick<View, 'type' | 'blocks'>;
  if (view.type !== type) throw new Refusal('invalid_arguments', [`view.type must be ${type}`]);
  return { callback_id: '', private_metadata: '', ...view, blocks: withIds(view.blocks), id, hash: randomId('') };
}
