import type { Dialect } from './engine.js';
import { asText, type Field, isNumeric, literal } from './fields.js';

export const YES = ['1', 'true', 't', 'yes', 'y'];
export const NO = ['0', 'false', 'f', 'no', 'n'];

export const isAmong = (words: string[], word: string): boolean => words.includes(word.trim().toLowerCase());

export const spellsNumber = (word: string): boolean => word.trim() !== '' && Number.isFinite(Number(word));

/**
 * The one place where words of the configuration meet the data. Gives the place of the list that holds a field's
 * value, `otherwise` if none does, and null for a blank. Letter case, outer spaces and a number's spelling do not count.
 */
export function matchSql(dialect: Dialect, field: Field, lists: string[][], otherwise: number): string {
  const words = lists.flatMap((list, place) => list.map((word) => ({ word, place })));
  const text = asText(dialect, field);
  // Both sides are tidied by the engine, whose idea of lower case may not be JavaScript's.
  const tidy = (sql: string): string => `lower(trim(${sql}))`;
  const choose = (value: string, cases: string[], rest: string): string =>
    cases.length > 0 ? `case ${value} ${cases.join(' ')} else ${rest} end` : rest;

  const miss = `case when ${tidy(text)} <> '' then ${otherwise} end`;
  if (field.kind === 'boolean') {
    const placeOf = (meaning: string[]): number => words.find(({ word }) => isAmong(meaning, word))?.place ?? otherwise;
    return `case when ${field.sql} then ${placeOf(YES)} when not ${field.sql} then ${placeOf(NO)} end`;
  }
  const numbers = words
    .filter(({ word }) => spellsNumber(word))
    .map(({ word, place }) => `when ${literal(dialect, Number(word))} then ${place}`);
  const byNumber = choose(dialect.parseNumber(text), numbers, miss);
  const spellings = words.flatMap(({ word, place }) =>
    [...new Set([word, word.normalize('NFC').replaceAll('\u00a0', ' ')])].map((spelling) => ({
      sql: dialect.quote(spelling),
      place,
    })),
  );
  const tidied = spellings.map(({ sql, place }) => `when ${tidy(sql)} then ${place}`);
  // Tidying text is slow, and most values need none.
  const exact = isNumeric(field)
    ? words
        .filter(({ word }) => spellsNumber(word) && Number.isSafeInteger(Number(word)))
        .map(({ word, place }) => `when ${Number(word)} then ${place}`)
    : spellings.map(({ sql, place }) => `when ${sql} then ${place}`);
  return choose(isNumeric(field) ? field.sql : text, exact, choose(tidy(text), tidied, byNumber));
}
