import { CHECK_IDS, CHECKS, type CheckId } from '../config/catalog.js';
import { suggest, UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import { type Config, type Model, metricsOf, modelNamed } from '../config/model.js';
import type { Proposal } from '../config/proposal.js';
import { lastCompleteDay, trailing } from '../days/days.js';
import { formatMetric } from '../messages/format.js';
import type { BacktestQuestion, PerformanceQuestion, PsiQuestion, WhyQuestion } from '../responses/questions.js';
import { takeSpan } from './parse-span.js';

/** What follows `/drift`. Each function here uses every word, or throws a UserError that says what to type instead. */
export interface Typed<Name = string> {
  name: Name;
  words: string[];
  config: Config;
  now: Date;
}

const SIDES = ['above', 'below', 'drop'];
const BACKTEST_DAYS = 90;

export function parseCommand<Name extends string>(text: string, names: Name[], config: Config, now: Date): Typed<Name> {
  if (text.length > LIMITS.textLength) throw new UserError(`A command holds at most ${LIMITS.textLength} characters.`);
  const [first = 'help', ...words] = text.split(/\s+/).filter(Boolean);
  const name = names.find((known) => known === first.toLowerCase());
  if (!name) throw new UserError(`There is no command "${first}". ${suggest(first, names)}`);
  return { name, words, config, now };
}

export function refuseMore({ name }: Typed, words: string[]): void {
  if (words.length > 0)
    throw new UserError(`/drift ${name} has no use for "${words.join(' ')}". See /drift help ${name}.`);
}

/** With a single model, a command that needs nothing more may leave out its name. */
function takeModel({ name, words: [first, ...words], config }: Typed): { model: Model; words: string[] } {
  if (first !== undefined) return { model: modelNamed(config, first), words };
  const [model, another] = config.models as [Model, ...Model[]];
  if (another) throw new UserError(`Say which model, such as "/drift ${name} ${model.name}".`);
  return { model, words };
}

/** For a command that takes a model and nothing else. */
export function onlyModel(typed: Typed): Model {
  const { model, words } = takeModel(typed);
  refuseMore(typed, words);
  return model;
}

/** `[SUBJECT] [by COLUMN]`. Either may hold spaces, and a feature's name may hold the word "by". */
function takeBy(words: string[], { features }: Model): { subject?: string; by?: string } {
  const isFeature = features.some(({ name }) => name === words.join(' '));
  const at = isFeature ? -1 : words.findLastIndex((word) => word.toLowerCase() === 'by');
  if (at < 0) return { subject: words.join(' ') || undefined };
  if (at === words.length - 1) throw new UserError('Name a column after "by", such as "by region".');
  return { subject: words.slice(0, at).join(' ') || undefined, by: words.slice(at + 1).join(' ') };
}

/** By its name in the configuration, or as messages spell it. */
function findMetric(model: Model, text: string): string | undefined {
  const spellings = (metric: string): string[] => [metric, formatMetric(metric), metric.replace('roc_', '')];
  return metricsOf(model).find((metric) => spellings(metric).some((one) => one.toLowerCase() === text.toLowerCase()));
}

function requireMetric(model: Model, text: string): string {
  const metric = findMetric(model, text);
  if (!metric) throw new UserError(`${model.name} has no metric "${text}". ${suggest(text, metricsOf(model))}`);
  return metric;
}

/** `CHECK [SUBJECT]`, or a metric alone, which stands for no check in particular. */
function signalOf(model: Model, words: string[]): { check?: CheckId; subject?: string } {
  const [first = '', ...rest] = words;
  const check = CHECK_IDS.find((id) => id === first.toLowerCase().replace('realized', 'realised'));
  const subject = (check ? rest : words).join(' ') || undefined;
  if (check)
    return { check, subject: subject && CHECKS[check].subject === 'metric' ? requireMetric(model, subject) : subject };
  const metric = findMetric(model, subject ?? '');
  if (!metric) throw new UserError(`There is no check "${first}". ${suggest(first, CHECK_IDS)}`);
  return { subject: metric };
}

function proposalOf(model: Model, words: string[]): Proposal {
  const at = words.findLastIndex((word) => SIDES.includes(word.toLowerCase()));
  const { check = 'realised', subject } = signalOf(model, at > 0 ? words.slice(0, at) : words);
  const [side = '', limit = '', ...extra] = at > 0 ? words.slice(at) : [];
  const value = limit.endsWith('%') ? Number.parseFloat(limit) / 100 : Number(limit || Number.NaN);
  if (!Number.isFinite(value) || extra.length > 0)
    throw new UserError(`End with above, below or drop and a number, such as "${check} above 0.3".`);
  return { check, subject, [side.toLowerCase()]: value };
}

export function psiQuestion(typed: Typed): PsiQuestion {
  const { model, words: all } = takeModel(typed);
  const { span, words } = takeSpan(all, model, typed.now);
  const isName = [...model.features.map(({ name }) => name), ...model.segments].includes('recheck');
  const rest = words.filter((word) => isName || word !== 'recheck');
  const { subject: feature, by } = takeBy(rest, model);
  return { model, span, feature, by, recheck: rest.length < words.length };
}

export function performanceQuestion(typed: Typed): PerformanceQuestion {
  const { model, words: all } = takeModel(typed);
  const { span, words } = takeSpan(all, model, typed.now);
  const { subject, by } = takeBy(words, model);
  return { model, span, by, metric: subject && requireMetric(model, subject) };
}

export function whyQuestion(typed: Typed): WhyQuestion {
  const { model, words } = takeModel(typed);
  if (words.length === 0) return { model };
  const { subject, by } = takeBy(words, model);
  return { model, by, ...(subject && signalOf(model, subject.split(' '))) };
}

export function backtestQuestion(typed: Typed): BacktestQuestion {
  const { model, words: all } = takeModel(typed);
  const { span = trailing(lastCompleteDay(typed.now, model), BACKTEST_DAYS), words } = takeSpan(all, model, typed.now);
  return { model, span, proposal: words.length > 0 ? proposalOf(model, words) : undefined };
}
