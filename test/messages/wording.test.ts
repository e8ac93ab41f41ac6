import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CHECK_IDS } from '../../src/config/catalog.js';
import { cut, sections } from '../../src/messages/blocks.js';
import { loadWording, unescaped } from '../../src/messages/wording.js';

const say = loadWording();
const awkward = fc
  .array(
    fc.oneof(fc.constantFrom('<!channel>', '<@U1>', '&amp;', '&#x27;', '{{model}}', '"', "'", '=', '`'), fc.string()),
  )
  .map((parts) => parts.join(''));

function overriddenBy(file, text) {
  const folder = mkdtempSync(path.join(tmpdir(), 'driftwatch-templates-'));
  writeFileSync(path.join(folder, file), text);
  return loadWording(folder);
}
const part = (name, body) => `{{#*inline "${name}"}}${body}{{/inline}}`;

it('escapes any value exactly once, as Slack asks', () => {
  const property = fc.property(awkward, (text) => {
    const said = say('common.verbatim', { text });
    expect(said).toBe(text.trim().replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'));
    expect(unescaped(said)).toBe(text.trim());
  });
  fc.assert(property, { seed: 1 });
});

it('lets no value become a mention or a link, through parts and helpers', () => {
  const property = fc.property(awkward, (text) => {
    const result = {
      check: 'psi',
      subject: text,
      version: text,
      segment: { column: text, value: text },
      from: '2026-01-01',
      to: '2026-01-01',
      value: null,
      reason: text,
    };
    const choice = { number: 1, version: text, rows: 1, actor: `x${text}`, reason: text };
    expect(say('signal.reading', result) + say('reference.chosen', { model: text, choice })).not.toMatch(/[<>]/);
  });
  fc.assert(property, { seed: 1 });
});

it('has plain words for every check', () => {
  for (const check of CHECK_IDS) expect(say('signal.name', { check, subject: null })).toMatch(/^[A-Z][^_]+$/);
});

it('shows enough digits to tell a value from its limit', () => {
  const result = {
    check: 'estimated',
    subject: 'roc_auc',
    from: '2026-04-06',
    to: '2026-04-12',
    status: 'breach',
    value: 0.77996,
  };
  expect(say('signal.reading', { ...result, limit: { side: 'below', value: 0.78 } })).toBe(
    'Estimated AUC is *0.77996*, below the floor of 0.78 (6–12 Apr)',
  );
});

it('never cuts through an entity or a mention, and splits long text without loss', () => {
  expect([cut('one &amp; two', 8), cut('for <@U012OWNER> now', 10)]).toEqual(['one …', 'for …']);
  const long = `${'word '.repeat(900)}${'&amp;'.repeat(900)}`;
  expect(
    sections(long)
      .map(({ text }) => text.text)
      .join('')
      .replaceAll(' ', ''),
  ).toBe(long.replaceAll(' ', ''));
});

it('takes single parts from a folder of overrides, wherever they are used', () => {
  const own = overriddenBy('check.hbs', part('psi', 'Verschiebung in {{code subject}}'));
  expect(own('signal.name', { check: 'psi', subject: 'a<b' })).toBe('Verschiebung in `a&lt;b`');
  expect(own('signal.name', { check: 'row_count' })).toBe('Row count');
});

it.each([
  [part('psi', '{{#if subject}}'), /check\.hbs is broken/],
  [part('pis', 'x'), /Did you mean "check.psi"/],
  [part('psi', '{{subjet}}'), /Did you mean "subject"/],
  [part('psi', '{{subject subject}}'), /unknown helper/],
  [part('psi', '{{{subject}}}'), /turns escaping off/],
  [part('psi', '{{part "signal.nmae"}}'), /Did you mean "signal.name"/],
  ['Drift in {{subject}}', /has no parts/],
])('refuses the override %s', (text, problem) => {
  expect(() => overriddenBy('check.hbs', text)).toThrow(problem);
});
