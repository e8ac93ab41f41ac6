import type { Dialect, Engine, Zones } from './engine.js';
import type { Field, NumberForm } from './fields.js';
import { asInstant } from './time.js';

/** These are also Unix seconds, of 2033 to 2036. They are hours if the least and the greatest both start with a real day. */
const HOURS: NumberForm = { from: 2_000_010_100, to: 2_100_010_100, digits: 10 };
const OTHER_FORMS: NumberForm[] = [
  ...[1, 1e3, 1e6, 1e9].map((perSecond) => ({ from: 1e9 * perSecond, to: 4e9 * perSecond, perSecond })),
  ...[8, 12, 14].map((digits) => ({
    from: 19_700_101 * 10 ** (digits - 8),
    to: 21_000_101 * 10 ** (digits - 8),
    digits,
  })),
];

// PostgreSQL has no cast that forgives 20260231.
const REAL_TIME = String.raw`^(\d{4}((0[1-9]|1[0-2])(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])(29|30)|(0[13578]|1[02])31)|\d\d([02468][048]|[13579][26])0229)(([01]\d|2[0-3])([0-5]\d)*)?$`;

const withinSql = (number: string, { from, to }: NumberForm): string => `${number} between ${from} and ${to}`;

export const isNumberTimeSql = (number: string): string =>
  OTHER_FORMS.map((form) => withinSql(number, form)).join(' or ');

/** Numbers outside the form are no time. */
function inForm(dialect: Dialect, sql: string, form: NumberForm): Field {
  const field = (time: string, kind: Field['kind']): Field => ({
    sql: `case when ${withinSql(sql, form)} then ${time} end`,
    kind,
    number: { ...form, sql },
  });
  if (form.perSecond) {
    const seconds = `floor(cast(${sql} as ${dialect.double}) * 1000 / ${form.perSecond}) / 1000`;
    return field(dialect.fromEpochSeconds(seconds), 'timestamptz');
  }
  const digits = `cast(cast(${sql} as bigint) as ${dialect.text})`;
  const pair = (at: number): string => (at < (form.digits as number) ? `substr(${digits}, ${at}, 2)` : "'00'");
  const day = `substr(${digits}, 1, 4) || '-' || ${pair(5)} || '-' || ${pair(7)}`;
  const ifReal = (time: string): string =>
    `case when ${dialect.matches(digits, dialect.quote(REAL_TIME))} then ${time} end`;
  if (form.digits === 8) return field(ifReal(`cast(${day} as date)`), 'date');
  const clock = `${day} || ' ' || ${pair(9)} || ':' || ${pair(11)} || ':' || ${pair(13)}`;
  return field(ifReal(dialect.parseTimestamp(clock)), 'timestamp');
}

/** Reads a column of numbers as times, unless it has numbers and none is one. Placeholders such as 0 do not count. */
export async function numbersAsTime(
  { dialect, query }: Pick<Engine, 'dialect' | 'query'>,
  relation: string,
  sql: string,
  zones: Zones,
): Promise<Field | undefined> {
  async function ends(condition: string): Promise<number[]> {
    const [found = []] = await query(`select min(${sql}), max(${sql}) from ${relation} where ${condition}`);
    return found.filter((end) => end !== null).map(Number);
  }
  const holds = ({ from, to }: NumberForm, values: number[]): boolean =>
    values.every((value) => from <= value && value <= to);
  const areHours = (values: number[]): boolean =>
    values.length > 0 &&
    holds(HOURS, values) &&
    values.every((value) => new RegExp(REAL_TIME).test(String(value).slice(0, 8)));

  const found = await ends(isNumberTimeSql(sql));
  // In an empty table any form will do.
  if (found.length === 0 && (await ends(`${sql} > 0 and ${sql} <> 99991231`)).length > 0) return undefined;
  if (areHours(found)) return inForm(dialect, sql, HOURS);
  const [least = 0, greatest = 0] = found;
  const hasHours = least <= HOURS.to && greatest >= HOURS.from && areHours(await ends(withinSql(sql, HOURS)));
  const only = !hasHours && OTHER_FORMS.find((form) => holds(form, found));
  if (only) return inForm(dialect, sql, only);
  const forms = [...(hasHours ? [HOURS] : []), ...OTHER_FORMS];
  const instants = forms.map((form) => asInstant(dialect, inForm(dialect, sql, form), zones));
  return { sql: `coalesce(${instants.join(', ')})`, kind: 'timestamptz' };
}
