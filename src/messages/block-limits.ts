import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';

/** Slack's Block Kit limits, in characters or items. */
export const LIMITS = {
  messageBlocks: 50,
  viewBlocks: 100,
  /** Undocumented: Slack is reported to refuse messages near 13,000. */
  totalText: 12_000,
  postText: 40_000,
  updateText: 4000,
  id: 255,
  headerText: 150,
  sectionText: 3000,
  sectionFields: 10,
  fieldText: 2000,
  contextElements: 10,
  actionElements: 25,
  buttonText: 75,
  buttonValue: 2000,
  inputLabel: 2000,
  inputText: 3000,
  placeholder: 150,
  optionText: 75,
  optionValue: 75,
  selectOptions: 100,
  choiceOptions: 10,
  modalTitle: 24,
  privateMetadata: 3000,
  tables: 1,
  tableRows: 100,
  tableColumns: 20,
  tableText: 10_000,
  charts: 2,
  chartTitle: 50,
  chartSeries: 12,
  chartPoints: 20,
  chartLabel: 20,
} as const;

export type Surface = 'message' | 'modal' | 'home';

const words = (max: number): z.ZodString => z.string().min(1).max(max);
const some = <T extends z.ZodType>(item: T, max: number): z.ZodArray<T> => z.array(item).min(1).max(max);
const kind = <T extends string, S extends z.ZodRawShape>(
  type: T,
  shape: S,
): z.ZodObject<S & { type: z.ZodLiteral<T> }, z.core.$strict> => z.strictObject({ ...shape, type: z.literal(type) });
const distinct = (values: unknown[]): boolean => new Set(values).size === values.length;
const flag = z.boolean().optional();
const id = words(LIMITS.id).optional();

const plain = (max: number): z.ZodObject => kind('plain_text', { text: words(max), emoji: flag });
const text = (max: number): z.ZodType =>
  z.discriminatedUnion('type', [plain(max), kind('mrkdwn', { text: words(max), verbatim: flag })]);

const button = kind('button', {
  action_id: id,
  text: plain(LIMITS.buttonText),
  value: words(LIMITS.buttonValue).optional(),
  style: z.enum(['primary', 'danger']).optional(),
});

const option = z.strictObject({ text: plain(LIMITS.optionText), value: words(LIMITS.optionValue) });
const options = (max: number): z.ZodArray<typeof option> =>
  some(option, max).refine((all) => distinct(all.map((one) => one.value)), 'option values must differ');
const offered = (all: unknown[], initial: unknown[]): boolean =>
  initial.every((one) => !one || all.some((other) => isDeepStrictEqual(one, other)));
const NOT_OFFERED = 'an initial option must be exactly one of the options';
const placeholder = plain(LIMITS.placeholder).optional();
const field = z.discriminatedUnion('type', [
  kind('plain_text_input', {
    action_id: id,
    placeholder,
    initial_value: z.string().max(LIMITS.inputText).optional(),
    multiline: flag,
    min_length: z.int().min(0).max(LIMITS.inputText).optional(),
    max_length: z.int().min(1).max(LIMITS.inputText).optional(),
  }),
  kind('static_select', {
    action_id: id,
    placeholder,
    options: options(LIMITS.selectOptions),
    initial_option: option.optional(),
  }).refine((menu) => offered(menu.options, [menu.initial_option]), NOT_OFFERED),
  kind('checkboxes', {
    action_id: id,
    options: options(LIMITS.choiceOptions),
    initial_options: options(LIMITS.choiceOptions).optional(),
  }).refine((boxes) => offered(boxes.options, boxes.initial_options ?? []), NOT_OFFERED),
  kind('datepicker', { action_id: id, placeholder, initial_date: z.iso.date().optional() }),
]);

const cell = kind('raw_text', { text: z.string().min(1) });
const column = z.strictObject({ align: z.enum(['left', 'center', 'right']).optional(), is_wrapped: flag });
const table = kind('table', {
  block_id: id,
  rows: some(some(cell, LIMITS.tableColumns), LIMITS.tableRows),
  column_settings: z.array(column.nullable()).max(LIMITS.tableColumns).optional(),
}).refine(({ rows }) => textLength(rows) <= LIMITS.tableText, `a table holds ${LIMITS.tableText} characters at most`);

const label = words(LIMITS.chartLabel);
const points = some(z.strictObject({ label, value: z.number() }), LIMITS.chartPoints);
const chart = z
  .strictObject({
    type: z.enum(['line', 'bar', 'area']),
    series: some(z.strictObject({ name: label, data: points }), LIMITS.chartSeries),
    axis_config: z.strictObject({
      categories: some(label, LIMITS.chartPoints).refine(distinct, 'categories must differ'),
      x_label: words(LIMITS.chartTitle).optional(),
      y_label: words(LIMITS.chartTitle).optional(),
    }),
  })
  .refine(({ series }) => distinct(series.map(({ name }) => name)), 'series names must differ')
  .refine(
    ({ series, axis_config: { categories } }) =>
      series.every(
        ({ data }) => data.length === categories.length && categories.every((c) => data.some((p) => p.label === c)),
      ),
    'each series needs exactly one point per category',
  );

const block = z.discriminatedUnion('type', [
  kind('header', { block_id: id, text: plain(LIMITS.headerText) }),
  kind('divider', { block_id: id }),
  kind('section', {
    block_id: id,
    text: text(LIMITS.sectionText).optional(),
    fields: some(text(LIMITS.fieldText), LIMITS.sectionFields).optional(),
    accessory: button.optional(),
    expand: flag,
  }).refine((section) => section.text || section.fields, 'a section needs text or fields'),
  kind('context', { block_id: id, elements: some(text(LIMITS.sectionText), LIMITS.contextElements) }),
  kind('actions', { block_id: id, elements: some(button, LIMITS.actionElements) }).refine(
    ({ elements }) => distinct(elements.flatMap((element) => element.action_id ?? [])),
    'action ids must differ within a block',
  ),
  kind('input', {
    block_id: id,
    label: plain(LIMITS.inputLabel),
    hint: plain(LIMITS.inputLabel).optional(),
    element: field,
    optional: flag,
  }),
  table,
  kind('data_visualization', {
    block_id: id,
    title: words(LIMITS.chartTitle),
    chart,
  }),
]);

const viewFields = {
  blocks: z.array(z.looseObject({ type: z.string() })),
  callback_id: id,
  private_metadata: z.string().max(LIMITS.privateMetadata).optional(),
};
const view = z.discriminatedUnion('type', [
  kind('home', viewFields),
  kind('modal', {
    ...viewFields,
    title: plain(LIMITS.modalTitle),
    submit: plain(LIMITS.modalTitle).optional(),
    close: plain(LIMITS.modalTitle).optional(),
  }).refine(
    ({ submit, blocks }) => submit || !blocks.some(({ type }) => type === 'input'),
    'a modal with inputs needs a submit button',
  ),
]);

/** The characters in every `text` field of some blocks: what `LIMITS.totalText` bounds. */
export function textLength(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  return Object.entries(value).reduce(
    (sum, [key, child]) => sum + (key === 'text' && typeof child === 'string' ? child.length : textLength(child)),
    0,
  );
}

function describe(root: string, error: z.ZodError): string[] {
  return error.issues.map(({ path, message }) => `${[root, ...path].join('.')}: ${message}`);
}

/** Why Slack would refuse these blocks, if it would. Parts of Block Kit that the bot never sends are refused too. */
export function blockProblems(blocks: unknown, surface: Surface): string[] {
  const parsed = z.array(block).safeParse(blocks);
  if (!parsed.success) return describe('blocks', parsed.error);
  const all = parsed.data;
  const inMessage = surface === 'message';
  const ofType = (type: string): number => all.filter((one) => one.type === type).length;
  const budgets: [what: string, used: number, allowed: number][] = [
    ['blocks', all.length, inMessage ? LIMITS.messageBlocks : LIMITS.viewBlocks],
    ['charts', ofType('data_visualization'), inMessage ? LIMITS.charts : 0],
    ['tables', ofType('table'), inMessage ? LIMITS.tables : 0],
    ['characters', textLength(all), inMessage ? LIMITS.totalText : Number.POSITIVE_INFINITY],
  ];
  const problems = budgets
    .filter(([, used, allowed]) => used > allowed)
    .map(([what, used, allowed]) => `blocks: ${used} ${what}, but a ${surface} allows ${allowed}`);
  if (!distinct(all.flatMap((one) => one.block_id ?? []))) problems.push('blocks: block ids must differ');
  return problems;
}

/** Why Slack would refuse this modal or Home view; empty when it would not. */
export function viewProblems(candidate: unknown): string[] {
  const parsed = view.safeParse(candidate);
  return parsed.success ? blockProblems(parsed.data.blocks, parsed.data.type) : describe('view', parsed.error);
}
