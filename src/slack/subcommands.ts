import type { ModalView } from '@slack/types';
import pLimit from 'p-limit';
import type { Context, Person } from '../bot/context.js';
import { note } from '../messages/blocks.js';
import type { PlanScope } from '../messages/plans.js';
import { listPlans, modelsIn, namesOf } from '../responses/list-plans.js';
import { askToSnoozeModel } from '../responses/mute-signals.js';
import { backtest, digest, help, performance, psi, status, why } from '../responses/questions.js';
import { askForReview } from '../responses/request-review.js';
import { openIncidents } from '../store/incidents.js';
import type { Content } from '../store/outbox.js';
import {
  backtestQuestion,
  onlyModel,
  parseCommand,
  performanceQuestion,
  psiQuestion,
  refuseMore,
  type Typed,
  whyQuestion,
} from './parse-command.js';

/** One use of `/drift`, and the ways to answer it. */
export interface Command {
  context: Context;
  person: Person;
  channel: string;
  typed: Typed;
  /** Privately. */
  tell(content: Content): Promise<unknown>;
  /** Privately, with a button to share it. */
  answer(content: Content): Promise<unknown>;
  open(form: ModalView): Promise<unknown>;
}

const planScope = (channel: string, typed: Typed): PlanScope => ({
  channel,
  model: typed.words.length > 0 ? onlyModel(typed).name : undefined,
});

// A replay keeps the process busy.
const oneAtATime = pLimit(1);

/** Each has a part in templates/usage.hbs. */
export const SUBCOMMANDS = {
  async status({ context, typed, answer }) {
    const models = typed.words.length > 0 ? [onlyModel(typed)] : context.config.models;
    await answer(await status(context, models));
  },
  async psi({ context, typed, answer }) {
    await answer(await psi(context, psiQuestion(typed)));
  },
  async perf({ context, typed, answer }) {
    await answer(await performance(context, performanceQuestion(typed)));
  },
  async why({ context, typed, answer }) {
    await answer(await why(context, whyQuestion(typed)));
  },
  async backtest({ context, typed, tell, answer }) {
    const question = backtestQuestion(typed);
    await tell(note(context.say, 'answers.working'));
    await answer(await oneAtATime(backtest, context, question));
  },
  async snooze({ context, channel, typed, open, tell }) {
    const scope = planScope(channel, typed);
    const incidents = await openIncidents(context.sources.store, namesOf(modelsIn(context.config, scope)));
    if (incidents.some(({ findings }) => findings.some(({ mute }) => !mute)))
      await open(await askToSnoozeModel(context, onlyModel(typed)));
    else await tell(await listPlans(context, scope, { nothingOpen: true }));
  },
  async plan({ context, channel, typed, tell }) {
    await tell(await listPlans(context, planScope(channel, typed)));
  },
  async review({ context, person, typed, open }) {
    await open(await askForReview(context, person, onlyModel(typed)));
  },
  async digest({ context, channel, typed, answer }) {
    refuseMore(typed, typed.words);
    await answer(await digest(context, channel));
  },
  async help({ context, typed, tell }): Promise<void> {
    const topic = parseCommand(typed.words.join(' '), SUBCOMMAND_NAMES, typed.config, typed.now);
    refuseMore(typed, topic.words);
    await tell(help(context, typed.words.length > 0 ? topic.name : undefined));
  },
} satisfies Record<string, (command: Command) => Promise<void>>;

export const SUBCOMMAND_NAMES = Object.keys(SUBCOMMANDS) as (keyof typeof SUBCOMMANDS)[];
