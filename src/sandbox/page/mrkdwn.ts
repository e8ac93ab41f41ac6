import type { RichTextBlockElement, RichTextElement, RichTextStyleable, RichTextText } from '@slack/types';

type Style = NonNullable<RichTextStyleable['style']>;

const MARKS: Record<string, Style> = { '*': { bold: true }, _: { italic: true }, '~': { strike: true } };
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };
const EMOJI = /(?<![\p{L}\p{N}]):([a-z0-9_+-]+):/u;
// A mark counts only at the edge of a word, which leaves snake_case alone.
const INLINE =
  /<(?<token>[^<>\n]+)>|`(?<code>[^`\n]+)`|(?<![\p{L}\p{N}])(?<mark>[*_~])(?<inner>(?!\s|\k<mark>).+?)\k<mark>(?![\p{L}\p{N}])/gu;
const QUOTE = /^(?:>|&gt;) ?/gm;
const QUOTED_LINES = /((?:^(?:>|&gt;).*\n?)+)/m;

function literal(text: string, style: Style): RichTextText {
  return { type: 'text', text: text.replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity), style };
}

/** Text with no markup but `:emoji:`. */
export function plainSpans(text: string, style: Style = {}): RichTextElement[] {
  return text.split(EMOJI).flatMap((part, i): RichTextElement[] => {
    if (i % 2 === 1) return [{ type: 'emoji', name: part }];
    return part ? [literal(part, style)] : [];
  });
}

function tokenSpan(token: string, style: Style): RichTextElement {
  const [target = '', ...rest] = token.split('|');
  const label = literal(rest.join('|') || target, style);
  const [command, first = '', format = ''] = target.split('^');
  if (target.startsWith('@')) return { type: 'user', user_id: target.slice(1), style };
  if (target.startsWith('#')) return { type: 'channel', channel_id: target.slice(1), style };
  if (command === '!subteam') return { type: 'usergroup', usergroup_id: first, style };
  if (command === '!date' && /^\d{1,11}$/.test(first)) return { type: 'date', timestamp: Number(first), format, style };
  const range = (['here', 'channel', 'everyone'] as const).find((name) => command === `!${name}`);
  if (range) return { type: 'broadcast', range };
  if (!URL.canParse(target)) return literal(`<${token}>`, style);
  return { type: 'link', url: literal(target, style).text, text: label.text, style };
}

function spans(text: string, style: Style = {}): RichTextElement[] {
  const found: RichTextElement[] = [];
  let end = 0;
  for (const match of text.matchAll(INLINE)) {
    const { token, code, mark = '', inner = '' } = match.groups ?? {};
    found.push(...plainSpans(text.slice(end, match.index), style));
    if (token) found.push(tokenSpan(token, style));
    else if (code) found.push(literal(code, { ...style, code: true }));
    else found.push(...spans(inner, { ...style, ...MARKS[mark] }));
    end = match.index + match[0].length;
  }
  return [...found, ...plainSpans(text.slice(end), style)];
}

function trimBreaks(text: string): string {
  return text.replace(/^\n|\n$/g, '');
}

function paragraphs(text: string): RichTextBlockElement[] {
  return text.split(QUOTED_LINES).flatMap((part, i): RichTextBlockElement[] => {
    if (i % 2 === 1) return [{ type: 'rich_text_quote', elements: spans(trimBreaks(part).replace(QUOTE, '')) }];
    return part.trim() ? [{ type: 'rich_text_section', elements: spans(trimBreaks(part)) }] : [];
  });
}

/**
 * Slack's mrkdwn as rich text. The renderer's own parser is CommonMark: it drops lines that look like headings or
 * HTML, and turns escaped text back into mentions and links. Rich text it draws literally.
 */
export function parseMrkdwn(text: string): RichTextBlockElement[] {
  return text
    .split(/```(.+?)```/s)
    .flatMap((part, i) =>
      i % 2 === 1 ? [{ type: 'rich_text_preformatted', elements: [literal(trimBreaks(part), {})] }] : paragraphs(part),
    );
}
