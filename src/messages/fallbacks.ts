import type { KnownBlock } from '@slack/types';
import type { Content } from '../store/outbox.js';
import { LIMITS } from './block-limits.js';
import { type Blocks, cut, message, mrkdwn, sections } from './blocks.js';
import { formatNumber } from './format.js';
import type { Say } from './wording.js';

function asText(say: Say, block: KnownBlock): string {
  const verbatim = (text: string): string => say('common.verbatim', { text });
  switch (block.type) {
    case 'header':
      return verbatim(block.text.text);
    case 'section':
      return block.text?.text ?? '';
    case 'context':
      return block.elements.map((element) => ('text' in element ? element.text : '')).join(' ');
    case 'table':
      return verbatim(
        block.rows.map((row) => row.map((cell) => ('text' in cell ? cell.text : '')).join(' · ')).join('\n'),
      );
    case 'data_visualization': {
      const series = 'series' in block.chart ? block.chart.series : [];
      const lines = series.map(({ name, data }) => ({
        name,
        from: data[0]?.label,
        to: data.at(-1)?.label,
        values: data.map(({ value }) => formatNumber(value)),
      }));
      return say('common.chart', { title: block.title, lines });
    }
    default:
      return '';
  }
}

/**
 * What to try, in order, while Slack refuses the blocks: the message itself, then with charts and tables as text
 * (some workspaces lack them), then one short section with the buttons, then text alone.
 */
export function fallbacksOf(say: Say, content: Content): Content[] {
  const classic = (block: KnownBlock): Blocks =>
    block.type === 'table' || block.type === 'data_visualization' ? sections(asText(say, block)) : [block];
  const lines = [content.text, ...content.blocks.map((block) => asText(say, block))].filter(Boolean);
  const text = [...new Set(lines)].join('\n');
  const buttons = content.blocks.filter(({ type }) => type === 'actions');
  return [
    content,
    message(say, content.text, content.blocks.filter(({ type }) => type !== 'actions').flatMap(classic), buttons),
    { text: content.text, blocks: [{ type: 'section', text: mrkdwn(text) }, ...buttons] },
    { text: cut(text, LIMITS.updateText), blocks: [] },
  ];
}
