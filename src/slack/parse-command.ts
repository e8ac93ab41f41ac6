import { CHECK_IDS } from '../config/catalog.js';
import { suggest, UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import { type Config, type Model, modelNamed } from '../config/model.js';
import type { Proposal, Question } from '../jobs/questions.js';
import { earlier, isDay, lastCompleteDay, type Span, spanLength, trailing } from '../profile/days.js';

export type Command = Question | { name: 'snooze'; model: Model } | { name: 'review'; model: Model };

const NAMES = ['status', 'psi', 'perf', 'why', 'backtest', 'snooze', 'review', 'digest', 'help'] as const;
const USUAL_DAYS = { psi: 7, backtest: 90 };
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

/** With a single model, a command that needs nothing more may leave out its name. */
function takeModel(config: Config, command: string, [first, ...rest]: string[]): [Model, string[]] {
  if (first !== undefined) return [modelNamed(config, first), rest];
  const [one, another] = config.models as [Model, ...Model[]];
  if (another) throw new UserError(`Say which model, such as "/drift ${command} ${one.name}".`);
  return [one, []];
}

/** Gives a command, or throws a UserError that says what to type instead. */
export function parseCommand(text: string, config: Config, now: Date): Command {
  if (text.length > LIMITS.textLength) throw new UserError(`A command holds at most ${LIMITS.textLength} characters.`);
  const [typed = 'help', ...given] = text.split(/\s+/).filter(Boolean);
  const name = NAMES.find((known) => known === typed.toLowerCase());
  if (!name) throw new UserError(`There is no command "${typed}". ${suggest(typed, NAMES)}`);
  if (name === 'help' || name === 'digest' || (name === 'status' && given.length === 0)) return { name };

  const [model, words] = takeModel(config, name, given);
  if (name === 'why') return { name, model, check: words.join(' ') || undefined };
  if (name !== 'psi' && name !== 'backtest') return { name, model };

  const spanAt = words.findLastIndex(
    (word) => isSpan(word) && !model.features.some((feature) => feature.name === word),
  );
  const span = spanOf(words[spanAt] ?? `${USUAL_DAYS[name]}d`, model, now);
  const rest = words.filter((_, index) => index !== spanAt);
  if (name === 'backtest') return { name, model, span, proposal: rest.length > 0 ? proposalOf(rest) : undefined };
  const byAt = rest.lastIndexOf('by');
  if (byAt < 0) return { name, model, span, feature: rest.join(' ') || undefined };
  return { name, model, span, feature: rest.slice(0, byAt).join(' ') || undefined, by: rest.slice(byAt + 1).join(' ') };
}
