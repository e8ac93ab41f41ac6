import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blockProblems, viewProblems } from '../../src/messages/block-limits.js';
import { actions, approval, button, chart, input, option, plain, review, section, table } from './fixtures.js';

const x = (length) => 'x'.repeat(length);
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const line = (points) => chart('PSI', times(points, String), { psi: times(points, Number) });

test.each([
  ['blocks', 50, (n) => times(n, () => ({ type: 'divider' }))],
  ['header characters', 150, (n) => [{ type: 'header', text: plain(x(n)) }]],
  ['section characters', 3000, (n) => [section(x(n))]],
  ['fields', 10, (n) => [{ type: 'section', fields: times(n, () => plain('a')) }]],
  ['field characters', 2000, (n) => [{ type: 'section', fields: [plain(x(n))] }]],
  ['context elements', 10, (n) => [{ type: 'context', elements: times(n, () => plain('a')) }]],
  ['buttons', 25, (n) => [actions(...times(n, (i) => button(`b${i}`)))]],
  ['button characters', 75, (n) => [actions(button(x(n)))]],
  ['button value characters', 2000, (n) => [actions(button('Go', { value: x(n) }))]],
  ['block id characters', 255, (n) => [{ type: 'divider', block_id: x(n) }]],
  ['tables', 1, (n) => times(n, () => table(['a', 1]))],
  ['table rows', 100, (n) => [table(...times(n, () => ['a']))]],
  ['table columns', 20, (n) => [table(times(n, Number))]],
  ['table characters', 10_000, (n) => [table([x(n)])]],
  ['charts', 2, (n) => times(n, () => line(3))],
  ['chart points', 20, (n) => [line(n)]],
  ['series name characters', 20, (n) => [chart('PSI', ['a'], { [x(n)]: [1] })]],
  ['thousands of characters', 12, (n) => times(n, () => section(x(1000)))],
])('a message takes so many %s and no more: %i', (_, limit, build) => {
  expect(blockProblems(build(limit), 'message')).toEqual([]);
  expect(blockProblems(build(limit + 1), 'message')).not.toEqual([]);
});

test.each([
  [[section('')], 'blocks.0.text.text'],
  [[{ type: 'section' }], 'needs text or fields'],
  [[{ type: 'divider', colour: 'red' }], 'colour'],
  [[{ type: 'marquee' }], 'blocks.0.type'],
  [[table([''])], 'blocks.0.rows.0.0.text'],
  [[actions(button('Go'), button('Go'))], 'action ids'],
  [times(2, () => ({ type: 'divider', block_id: 'same' })), 'block ids'],
  [[input('a', 'A', { type: 'static_select', options: [option('A')], initial_option: option('B') })], 'initial option'],
  [[input('a', 'A', { type: 'checkboxes', options: [option('A')], initial_options: [option('B')] })], 'initial option'],
  [[chart('PSI', ['a', 'b'], { psi: [1] })], 'one point per category'],
  [[chart('PSI', ['a'], { psi: [Number.NaN] })], 'data.0.value'],
])('names the problem in %j', (blocks, problem) => {
  expect(blockProblems(blocks, 'message').join()).toContain(problem);
});

test('views have their own rules', () => {
  expect(viewProblems(approval)).toEqual([]);
  expect(viewProblems({ type: 'home', blocks: [...review, ...times(98, () => section('a'))] })).toEqual([]);
  expect(viewProblems({ type: 'home', blocks: [line(2)] })).toEqual(['blocks: 1 charts, but a home allows 0']);
  expect(viewProblems({ ...approval, submit: undefined }).join()).toContain('needs a submit button');
  expect(viewProblems({ ...approval, title: plain(x(25)) }).join()).toContain('view.title.text');
});

test('any JSON in place of a block is a problem, never a crash', () => {
  const type = fc.constantFrom('section', 'actions', 'table', 'data_visualization', 'input');
  const junk = fc.jsonValue();
  fc.assert(
    fc.property(fc.record({ type, rows: junk, elements: junk, chart: junk }), (block) => {
      expect(blockProblems([block], 'message')).not.toEqual([]);
      expect(viewProblems({ ...approval, blocks: block.rows, title: null })).not.toEqual([]);
    }),
    { seed: 1 },
  );
});
