import { randomUUID } from 'node:crypto';
import type { ModalView } from '@slack/types';
import { type Context, type Person, Refusal, type Turn, takeTurn } from '../bot/context.js';
import { LIMITS } from '../config/limits.js';
import { type Model, modelNamed } from '../config/model.js';
import type { DatedOccasion } from '../days/calendar.js';
import { addDays, contains, dayAt, later, spanLength } from '../days/days.js';
import { digestOf } from '../history/shape.js';
import type { Act } from '../incidents/mutes.js';
import { note } from '../messages/blocks.js';
import type { FieldId } from '../messages/forms.js';
import { type PlanScope, planForm, unplanForm } from '../messages/plans.js';
import { groupsByKey } from '../plumbing/groups.js';
import { appendAudit } from '../store/audit-log.js';
import { batchesToLookAt } from '../store/blocked-batches.js';
import { show } from '../store/outbox.js';
import { addPlan, endPlan, type Plan } from '../store/plans.js';
import { actOf, FieldRefusal, forTheRecord, signed } from './acts.js';
import { comingPlans, firstOpenDays, modelsIn, namesOf, together } from './list-plans.js';

// A snooze is anyone's, since it covers signals that they have seen and ends if those get worse. A plan does neither.
const mayPlanEvents = (person: Person, { owner, review }: Model): Promise<boolean> =>
  person.isAmong([owner, ...review.approvers]);

/** Called before the turn, which must not wait for Slack. A holiday excuses a missing batch, so it takes an approver. */
async function refuseUnentitled(person: Person, models: Model[], kind: Plan['kind'], field: FieldId): Promise<void> {
  for (const model of models) {
    const may = await (kind === 'event' ? mayPlanEvents(person, model) : person.isAmong(model.review.approvers));
    if (!may) throw new FieldRefusal(field, `may_not_plan_${kind}`, { model: model.name });
  }
}

/** An audit entry for each model, and one note in each of their channels. */
async function record(
  { sql, now, say, config }: Turn,
  change: 'added' | 'removed',
  plans: Plan[],
  act: Act,
): Promise<void> {
  await appendAudit(
    sql,
    now,
    plans.map(({ model, kind, name, from, to }) => ({
      kind: `plan.${change}`,
      model,
      ...signed(act),
      detail: { plan: { kind, name, from, to } },
    })),
  );
  for (const [channel, here] of groupsByKey(plans, ({ model }) => modelNamed(config, model).channel)) {
    const content = note(say, `plans.${change}`, { ...together(here)[0], by: act.by, reason: act.reason });
    await show(sql, now, { key: `plan/${randomUUID()}`, channel, content });
  }
}

export async function askToPlan({ config, say, clock }: Context, person: Person, scope: PlanScope): Promise<ModalView> {
  const models = modelsIn(config, scope);
  const entitled = await Promise.all(models.map((model) => mayPlanEvents(person, model)));
  if (!entitled.includes(true)) {
    const people = new Set(models.flatMap(({ owner, review }) => [owner, ...review.approvers]));
    throw new Refusal('may_not_plan', { people: [...people] });
  }
  return planForm(say, scope, namesOf(models), addDays(dayAt(clock(), config.timezone), 1));
}

export async function plan(
  context: Context,
  person: Person,
  models: Model[],
  occasion: DatedOccasion,
  reason: string,
): Promise<void> {
  const { kind, from, to } = occasion;
  const name = forTheRecord(context.config, occasion.name).trim();
  if (!name) throw new FieldRefusal('name', 'no_name');
  if (models.length === 0) throw new FieldRefusal('models', 'no_model');
  if (from > to) throw new FieldRefusal('last', 'backwards');
  if (spanLength(occasion) > LIMITS.eventDays) throw new FieldRefusal('last', 'too_long', { limit: LIMITS.eventDays });
  await refuseUnentitled(person, models, kind, kind === 'event' ? 'models' : 'kind');
  for (const model of models) {
    const blocked = await batchesToLookAt(context.sources.store, model.name, addDays(from, -1));
    if (blocked.some(({ day }) => contains(occasion, day)) && !(await person.isAmong(model.review.approvers)))
      throw new FieldRefusal('first', 'plan_over_block', { model: model.name });
  }
  await takeTurn(context, async (turn) => {
    const firstOpen = namesOf(models)
      .map(await firstOpenDays(turn.sql, models, turn.now))
      .reduce(later);
    if (from < firstOpen) throw new FieldRefusal('first', 'already_judged', { firstOpen });
    const added: Plan[] = [];
    for (const model of namesOf(models)) {
      // The same form sent twice has the same id.
      const one = { id: digestOf([kind, name, from, to]), model, kind, name, from, to, by: person.id };
      if (await addPlan(turn.sql, one)) added.push(one);
    }
    if (added.length === 0) throw new FieldRefusal('name', 'already_planned');
    await record(turn, 'added', added, actOf(turn, person, reason));
  });
}

export async function askToUnplan({ config, sources, say, clock }: Context, scope: PlanScope): Promise<ModalView> {
  const plans = await comingPlans(sources.store, modelsIn(config, scope), clock());
  if (plans.length === 0) throw new Refusal('no_plan');
  return unplanForm(say, scope, together(plans));
}

/** Days that have been judged stay planned, so that a backtest agrees with what the bot said. */
export async function unplan(
  context: Context,
  person: Person,
  scope: PlanScope,
  id: string,
  reason: string,
): Promise<void> {
  const { config, sources, clock } = context;
  const chosen = (plans: Plan[]): [Plan, ...Plan[]] => {
    const [first, ...rest] = plans.filter((one) => one.id === id);
    if (!first) throw new FieldRefusal('chosen', 'no_plan');
    return [first, ...rest];
  };
  const seen = chosen(await comingPlans(sources.store, modelsIn(config, scope), clock()));
  const models = seen.map(({ model }) => modelNamed(config, model));
  await refuseUnentitled(person, models, seen[0].kind, 'chosen');
  await takeTurn(context, async (turn) => {
    const plans = chosen(await comingPlans(turn.sql, models, turn.now));
    const firstOpen = await firstOpenDays(turn.sql, models, turn.now);
    for (const one of plans) await endPlan(turn.sql, one, firstOpen(one.model));
    const dropped = plans.map((one) => ({ ...one, from: later(one.from, firstOpen(one.model)) }));
    await record(turn, 'removed', dropped, actOf(turn, person, reason));
  });
}
