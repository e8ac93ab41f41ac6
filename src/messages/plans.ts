import type { ModalView, PlainTextOption } from '@slack/types';
import type { DatedOccasion } from '../days/calendar.js';
import type { Day } from '../days/days.js';
import type { Content } from '../store/outbox.js';
import { LIMITS } from './block-limits.js';
import { actions, button, context, message, section, sections } from './blocks.js';
import { field, form, option, signalHandle } from './forms.js';
import type { Say } from './wording.js';

/** Where `/drift plan` was typed, and the model that it named. */
export interface PlanScope {
  channel: string;
  model?: string;
}

/** One holiday or event, with all the models that have it. Only one that was planned in Slack has `id` and `by`. */
export interface Coming extends DatedOccasion {
  models: string[];
  id?: string;
  by?: string;
}

export interface Outlook {
  models: string[];
  planned: Coming[];
  configured: Coming[];
  /** How far ahead `configured` goes. */
  days: number;
  /** It answers `/drift snooze`. */
  nothingOpen: boolean;
}

export const ALL_MODELS = 'all';
const NAME_LENGTH = 60;

export function plansAnswer(say: Say, scope: PlanScope, outlook: Outlook): Content {
  const [title, value] = [say('plans.title', outlook), JSON.stringify(scope)];
  const remove = outlook.planned.length > 0 ? [button(say, 'unplan', value)] : [];
  return message(
    say,
    title,
    [...section(title), ...sections(say('plans.planned', outlook)), ...sections(say('plans.configured', outlook))],
    [...actions([button(say, 'plan', value, 'primary'), ...remove]), ...context(say('plans.foot'))],
  );
}

function choice(options: PlainTextOption[]): Parameters<typeof field>[2] {
  return { type: 'static_select', options: options.slice(0, LIMITS.selectOptions), initial_option: options[0] };
}

export function planForm(say: Say, scope: PlanScope, models: string[], suggested: Day): ModalView {
  const all = models.length > 1 ? [option(say('forms.allModels', { models }), ALL_MODELS)] : [];
  const each = models.map((text) => option(say('common.verbatim', { text }), signalHandle(text)));
  const fields = [
    field(say, 'name', { type: 'plain_text_input', max_length: NAME_LENGTH }),
    field(say, 'kind', choice(['event', 'holiday'].map((kind) => option(say(`forms.${kind}Option`), kind)))),
    field(say, 'models', choice([...all, ...each])),
    field(say, 'first', { type: 'datepicker', initial_date: suggested }),
    field(say, 'last', { type: 'datepicker' }, true),
  ];
  return form(say, 'plan', {}, scope, fields);
}

export function unplanForm(say: Say, scope: PlanScope, planned: Coming[]): ModalView {
  const options = planned.map((plan) => option(say('forms.planOption', plan), plan.id as string));
  return form(say, 'unplan', {}, scope, [field(say, 'chosen', choice(options))]);
}
