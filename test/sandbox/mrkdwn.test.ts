import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMrkdwn } from '../../src/sandbox/page/mrkdwn.js';

test.each([
  [
    '*a _b_*',
    [
      { text: 'a ', style: { bold: true } },
      { text: 'b', style: { bold: true, italic: true } },
    ],
  ],
  ['cpu_p95 and mem_p95', [{ text: 'cpu_p95 and mem_p95' }]],
  ['_load1_mean_', [{ text: 'load1_mean', style: { italic: true } }]],
  ['`*a* &lt; b`', [{ text: '*a* < b', style: { code: true } }]],
  ['<https://a.invalid/?b&amp;c|docs>', [{ type: 'link', url: 'https://a.invalid/?b&c', text: 'docs' }]],
  [
    '<@U1><#C1|ml><!subteam^S1><!here>',
    [{ user_id: 'U1' }, { channel_id: 'C1' }, { usergroup_id: 'S1' }, { range: 'here' }],
  ],
  ['<!date^1772442000^{date_short}|2 March>', [{ timestamp: 1772442000, format: '{date_short}' }]],
  [':warning::x:', [{ name: 'warning' }, { name: 'x' }]],
])('reads %s', (text, elements) => {
  expect(parseMrkdwn(text)).toMatchObject([{ elements }]);
});

test('separates quotes and code from paragraphs', () => {
  expect(parseMrkdwn('Why:\n> one\n&gt; two\n```\n> *raw*\n```')).toMatchObject([
    { type: 'rich_text_section', elements: [{ text: 'Why:' }] },
    { type: 'rich_text_quote', elements: [{ text: 'one\ntwo' }] },
    { type: 'rich_text_preformatted', elements: [{ text: '> *raw*' }] },
  ]);
});

test('escaped text comes back as it was, never as a mention or link', () => {
  const pieces = fc.constantFrom('<', '>', '&', '&lt;', '@U1', '!here', 'https://a.invalid', '|', '# ', '[a](b)');
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const text = `value ${parts.join('')}`;
      const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
      expect(parseMrkdwn(escaped)).toMatchObject([{ elements: [{ type: 'text', text }] }]);
    }),
    { seed: 1 },
  );
});
