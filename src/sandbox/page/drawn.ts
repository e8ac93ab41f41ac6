import type { DataVisualizationBlock, RichTextBlock, TableBlock, TextObject } from '@slack/types';
import { createElement as h, type ReactElement, type ReactNode } from 'react';
import { type Block, Message } from 'slack-blocks-to-jsx';
import { BOT, TEAM, type Workspace } from '../slack/workspace.js';
import { parseMrkdwn, plainSpans } from './mrkdwn.js';

/** How many characters of axis labels fit side by side under a chart of each width. */
const AXIS_CHARACTERS = { wide: 60, narrow: 44 };

/** Only web and mail links are live; a permalink opens its message in the page. */
function linkAttributes(href: string): Record<string, string> {
  const url = URL.canParse(href) ? new URL(href) : undefined;
  if (!url || !['http:', 'https:', 'mailto:'].includes(url.protocol)) return {};
  const [, channel, seconds, micros] = /^\/archives\/(\w+)\/p(\d+)(\d{6})$/.exec(url.pathname) ?? [];
  if (url.hostname !== `${TEAM.domain}.invalid` || !channel)
    return { href, target: '_blank', rel: 'noreferrer noopener' };
  return {
    href: '#',
    'data-channel': channel,
    'data-thread': url.searchParams.get('thread_ts') ?? `${seconds}.${micros}`,
  };
}

function draw(workspace: Workspace, block: RichTextBlock | TableBlock | DataVisualizationBlock): ReactElement {
  return h(Message, {
    name: BOT.name,
    logo: '',
    theme: 'light',
    withoutWrapper: true,
    // The renderer uses block ids as element ids, where they could shadow the page's own.
    blocks: [{ ...block, block_id: undefined } as Block],
    data: {
      users: [...workspace.users, { id: BOT.userId, name: BOT.name }],
      channels: workspace.channels,
      user_groups: workspace.userGroups.map(({ id, name }) => ({ id, name: name ?? id })),
    },
    hooks: {
      // The renderer drops the colons round a name that it does not know; Slack keeps them.
      emoji: (emoji, parse): string => (/\P{ASCII}/u.test(parse(emoji)) ? parse(emoji) : `:${emoji.name}:`),
      link: ({ href, children, className }): ReactNode => h('a', { className, ...linkAttributes(href) }, children),
    },
  });
}

export function drawText(workspace: Workspace, { type, text }: TextObject): ReactElement {
  const elements: RichTextBlock['elements'] =
    type === 'mrkdwn' ? parseMrkdwn(text) : [{ type: 'rich_text_section', elements: plainSpans(text) }];
  return h('div', { className: 'text' }, draw(workspace, { type: 'rich_text', elements }));
}

/** The renderer reads raw text as Markdown, so every cell becomes rich text. */
export function drawTable(workspace: Workspace, table: TableBlock): ReactElement {
  const rows = table.rows.map((row) =>
    row.map((cell): RichTextBlock => {
      const elements = [{ type: 'text' as const, text: 'text' in cell ? cell.text : '' }];
      return { type: 'rich_text', elements: [{ type: 'rich_text_section', elements }] };
    }),
  );
  return h('div', { className: 'table', tabIndex: 0 }, draw(workspace, { ...table, rows }));
}

/** The renderer prints every axis label; the stylesheet keeps one in `data-wide` or `data-narrow` of them. */
export function drawChart(workspace: Workspace, block: DataVisualizationBlock): ReactElement {
  const labels = block.chart.type === 'pie' ? [''] : block.chart.axis_config.categories;
  const needed = labels.length * (Math.max(...labels.map(({ length }) => length)) + 2);
  const stride = (room: number): number => Math.min(Math.ceil(needed / room), 6);
  const strides = { 'data-wide': stride(AXIS_CHARACTERS.wide), 'data-narrow': stride(AXIS_CHARACTERS.narrow) };
  return h('div', { className: 'chart', ...strides }, draw(workspace, block));
}
