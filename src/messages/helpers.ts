import Handlebars from 'handlebars';
import { baseMetric, type CheckId, LOWER_IS_BETTER, type TaskName } from '../config/catalog.js';
import { dayAt } from '../days/days.js';
import { adviceOn } from '../explain/advice.js';
import {
  formatApart,
  formatDate,
  formatDay,
  formatMetric,
  formatMoney,
  formatMonth,
  formatNumber,
  formatPercent,
  formatSpan,
  formatValue,
  isPastLimit,
  isReadable,
  shorten,
} from './format.js';
import { bandOf, caveatOf, expectationOf, formOf, stanceOf } from './stance.js';

/** `task` is that of the enclosing part. */
export type Render = (name: string, data: object, task?: TaskName) => string;

const NAME_LENGTH = 60;

const markup = (text: string): Handlebars.SafeString => new Handlebars.SafeString(text);
const clip = (text: unknown, length: number): string => shorten(String(text ?? '').replace(/\s+/g, ' '), length);

function mention(id: string): Handlebars.SafeString | string {
  if (!/^[UWS][A-Z0-9]+$/.test(id)) return clip(id, NAME_LENGTH);
  return markup(id.startsWith('S') ? `<!subteam^${id}>` : `<@${id}>`);
}

export const LINK = /<driftwatch:([^|>]+)\|([^>]*)>/g;

/** What templates can call. Whatever a helper returns as a plain string is escaped like any other value. */
export function helpersFor(render: Render, timezone = 'UTC'): Record<string, Handlebars.HelperDelegate> {
  const firstFew =
    (separator: string) =>
    (items: unknown[], most: number, { fn }: Handlebars.HelperOptions): string => {
      const shown = items.slice(0, most).map((item) => fn(item).trim());
      return [...shown, ...(items.length > most ? [render('common.more', { amount: items.length - most })] : [])].join(
        separator,
      );
    };
  return {
    /** `{{part "file.name"}}`, `{{part "file" variable}}`, and either with an object to use as its data. */
    part(this: object, ...args: unknown[]): Handlebars.SafeString {
      const given = args.slice(0, -1);
      const { task } = (args.at(-1) as Handlebars.HelperOptions).data;
      const name = given.filter((arg) => typeof arg === 'string').join('.');
      return markup(render(name, given.find((arg) => typeof arg === 'object') ?? this, task));
    },
    /** A link to one of the bot's messages. Its address is filled in when the message is sent. */
    link(this: unknown, key: string | undefined, { fn }: Handlebars.HelperOptions): string {
      return key ? `<driftwatch:${Buffer.from(key).toString('base64url')}|${fn(this)}>` : fn(this);
    },
    list: firstFew(', '),
    lines: firstFew('\n'),
    is: (a, b) => a === b,
    given: (value) => value !== undefined && value !== null,
    count: (amount: number, one: string, many: string) => `${formatNumber(amount)} ${amount === 1 ? one : many}`,
    negative: (value: number) => value < 0,
    size: (value: number) => Math.abs(value),
    /** A part loses the spaces around it. This puts one before it, unless it is empty. */
    spaced: (part: Handlebars.SafeString) => markup(String(part) && ` ${part}`),
    lower: (part: Handlebars.SafeString) => markup(String(part).replace(/^./, (first) => first.toLowerCase())),
    stance: stanceOf,
    caveat: caveatOf,
    expectation: expectationOf,
    form: formOf,
    band: bandOf,
    adviceOn,
    readable: isReadable,
    pastLimit: isPastLimit,
    lowerIsBetter: (subject: string | null) => LOWER_IS_BETTER.includes(baseMetric(subject ?? '')),
    metric: (subject: string) => clip(formatMetric(subject), NAME_LENGTH),
    clip,
    short: (name) => clip(name, NAME_LENGTH),
    code: (name) => `\`${clip(name, NAME_LENGTH).replaceAll('`', "'")}\``,
    mention,
    channelLink: (id: string) => markup(`<#${Handlebars.escapeExpression(id)}>`),
    moment: (instant: string | Date) => formatDay(dayAt(new Date(instant), timezone)),
    day: formatDay,
    date: formatDate,
    span: formatSpan,
    number: formatNumber,
    percent: formatPercent,
    measure: formatValue,
    apart: formatApart,
    between(check: CheckId, low: number, high: number) {
      const [from, to] = [formatValue(check, low), formatValue(check, high)];
      return markup(from === to ? from : render('common.between', { from, to }));
    },
    month: formatMonth,
    money: formatMoney,
  };
}
