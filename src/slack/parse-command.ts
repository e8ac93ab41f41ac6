import { CHECK_IDS } from '../config/catalog.js';
import { suggest, UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import { type Config, type Model, modelNamed } from '../config/model.js';
import { earlier, isDay, lastCompleteDay, type Span, spanLength, trailing } from '../days/days.js';
import type { BacktestQuestion, Proposal, PsiQuestion } from '../responses/questions.js';

/** What follows `/drift`. Each function here that cannot read it throws a UserError that says what to type instead. */
export interface Typed<Name = string> {
  name: Name;
  words: string[];
  config: Config;
  now: Date;
}

const LENGTH = /^(\d+)([dw])$/i;
const SIDES = ['above', 'below', 'drop'];

const isSpan = (word: string): boolean => LENGTH.test(word) || /^\d{4}-\d/.test(word);

function refuseLong(days: number): void {
  if (days < 1 || days > LIMITS.spanDays)
    throw new UserError(`A span runs forwards, for 1 to ${LIMITS.spanDays} days.`);
}

function spanOf(word: string, model: Model, now: Date): Span {
  const complete = lastCompleteDay(now, model);
  const [, amount, unit] = LENGTH.exec(word) ?? [];
  if (unit) {
    const days = Number(amount) * (unit.toLowerCase() === 'w' ? 7 : 1);
    refuseLong(days);
    return trailing(complete, days);
  }
  const [from = '', to = from, ...extra] = word.split('..');
  if (!isDay(from) || !isDay(to) || extra.length > 0)
    throw new UserError(`"${word}" is not a span. Write 7d or 2026-04-01..2026-04-30.`);
  refuseLong(spanLength({ from, to }));
  if (from > complete) throw new UserError(`The last complete day is ${complete}. Ask for a span that starts by then.`);
  return { from, to: earlier(to, complete) };
}

function proposalOf([check = '', ...rest]: string[]): Proposal {
  const known = CHECK_IDS.find((id) => id === check.toLowerCase());
  if (!known) throw new UserError(`There is no check "${check}". ${suggest(check, CHECK_IDS)}`);
  const [side = '', limit = ''] = rest.slice(-2);
  if (!SIDES.includes(side) || !Number.isFinite(Number(limit))) {
    throw new UserError(`End with above, below or drop and a number, such as "${known} above 0.3".`);
  }
  return { check: known, subject: rest.slice(0, -2).join(' ') || undefined, [side]: Number(limit) };
}

export function parseCommand<Name extends string>(text: string, names: Name[], config: Config, now: Date): Typed<Name> {
  if (text.length > LIMITS.textLength) throw new UserError(`A command holds at most ${LIMITS.textLength} characters.`);
  const [first = 'help', ...words] = text.split(/\s+/).filter(Boolean);
  const name = names.find((known) => known === first.toLowerCase());
  if (!name) throw new UserError(`There is no command "${first}". ${suggest(first, names)}`);
  return { name, words, config, now };
}

/** With a single model, a command that needs nothing more may leave out its name. */
export function takeModel({ name, words: [first, ...words], config }: Typed): { model: Model; words: string[] } {
  if (first !== undefined) return { model: modelNamed(config, first), words };
  const [model, another] = config.models as [Model, ...Model[]];
  if (another) throw new UserError(`Say which model, such as "/drift ${name} ${model.name}".`);
  return { model, words };
}

/** The span may stand anywhere after the model. */
function takeModelAndSpan(typed: Typed, usual: string): { model: Model; span: Span; words: string[] } {
  const { model, words } = takeModel(typed);
  const at = words.findLastIndex((word) => isSpan(word) && !model.features.some(({ name }) => name === word));
  return { model, span: spanOf(words[at] ?? usual, model, typed.now), words: words.filter((_, index) => index !== at) };
}

export function psiQuestion(typed: Typed): PsiQuestion {
  const { model, span, words: all } = takeModelAndSpan(typed, '7d');
  const recheck =
    all.at(-1) === 'recheck' && ![...model.features.map(({ name }) => name), ...model.segments].includes('recheck');
  const words = recheck ? all.slice(0, -1) : all;
  const at = words.lastIndexOf('by');
  if (at < 0) return { model, span, recheck, feature: words.join(' ') || undefined };
  return {
    model,
    span,
    recheck,
    feature: words.slice(0, at).join(' ') || undefined,
    by: words.slice(at + 1).join(' '),
  };
}

export function backtestQuestion(typed: Typed): BacktestQuestion {
  const { model, span, words } = takeModelAndSpan(typed, '90d');
  return { model, span, proposal: words.length > 0 ? proposalOf(words) : undefined };
}
