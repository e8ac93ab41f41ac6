import type { ModalView } from '@slack/types';
import { type Context, type Person, Refusal, refusalAbout, takeTurn } from '../bot/context.js';
import { LIMITS } from '../config/limits.js';
import { type Model, modelNamed } from '../config/model.js';
import { addDays, lastCompleteDay, later, type Span, spanLength } from '../days/days.js';
import { matureThrough } from '../history/shape.js';
import type { Finding } from '../incidents/findings.js';
import { hasBrokenData, type Incident } from '../incidents/incident.js';
import { referenceForm } from '../messages/forms.js';
import { incidentsInThread } from '../store/incidents.js';
import { type ModelState, readState } from '../store/model-states.js';
import { addReferenceRequest, referenceRequests } from '../store/reference-requests.js';
import { referenceChoices } from '../store/references.js';
import { latestReview } from '../store/reviews.js';
import type { Sql } from '../store/store.js';
import { accountIn } from '../threads/respond.js';
import { recordAction } from './acknowledge.js';
import { actOf, FieldRefusal } from './acts.js';

const LONGEST_SUGGESTED_DAYS = 90;

/** Every weekday, or one monthly batch. */
const fewestDays = ({ cadence }: Model): number => (cadence === 'monthly' ? 28 : 7);

async function incidentOf(sql: Sql, thread: string): Promise<Incident> {
  const [incident] = await incidentsInThread(sql, thread);
  if (!incident) throw new Refusal('nothing_open');
  return incident;
}

const shiftsOf = ({ findings, past }: Incident): Finding[] => (findings.length > 0 ? findings : past);

/** Called before any turn, which must not wait for Slack. */
async function modelToChange({ config, sources }: Context, person: Person, incident: Incident): Promise<Model> {
  const model = modelNamed(config, incident.model);
  if (!(await person.isAmong(model.review.approvers))) throw refusalAbout(model, 'may_not_accept');
  const state = (await readState(sources.store, model.name)) as ModelState;
  if (hasBrokenData(accountIn(model, state))) throw new Refusal('broken_reference');
  return model;
}

export async function askForReference(context: Context, person: Person, thread: string): Promise<ModalView> {
  const { sources, say, clock } = context;
  const incident = await incidentOf(sources.store, thread);
  const model = await modelToChange(context, person, incident);
  const to = lastCompleteDay(clock(), model);
  const began = incident.diagnosis?.began ?? shiftsOf(incident)[0]?.rowsFrom ?? to;
  return referenceForm(say, incident, {
    period: { from: later(began, addDays(to, 1 - LONGEST_SUGGESTED_DAYS)), to },
    days: fewestDays(model),
    labelledThrough: matureThrough(model, { now: clock() }),
    hasReview: (await latestReview(sources.store, model.name))?.status === 'open',
  });
}

function refuseUnfit(model: Model, span: Span, now: Date): void {
  const [days, complete, labelledThrough] = [
    fewestDays(model),
    lastCompleteDay(now, model),
    matureThrough(model, { now }),
  ];
  if (span.from > span.to) throw new FieldRefusal('to', 'backwards');
  if (span.to > complete) throw new FieldRefusal('to', 'incomplete_period', { complete });
  if (spanLength(span) < days) throw new FieldRefusal('from', 'short_period', { days });
  if (spanLength(span) > LIMITS.spanDays) throw new FieldRefusal('from', 'long_period', { days: LIMITS.spanDays });
  const needed = addDays(span.from, days - 1);
  if (labelledThrough && labelledThrough < needed) {
    const readyOn = addDays(needed, (model.labels?.delayDays ?? 0) + 1);
    throw new FieldRefusal('from', 'unlabelled_period', { days, labelledThrough, readyOn });
  }
}

/** Whether the version has that period as its reference, or is about to. */
async function isChosen(sql: Sql, model: string, version: string | undefined, span: Span): Promise<boolean> {
  const requested = (await referenceRequests(sql, model)).map(({ body }) => body);
  const last = [...(await referenceChoices(sql, model)), ...requested].findLast(
    (choice) => (choice.version ?? '') === (version ?? ''),
  );
  return last?.span?.from === span.from && last.span.to === span.to;
}

/** Each model version that breaches gets its own reference, at the model's next look. */
export async function acceptReference(
  context: Context,
  person: Person,
  thread: string,
  span: Span,
  reason: string,
): Promise<void> {
  const model = await modelToChange(context, person, await incidentOf(context.sources.store, thread));
  refuseUnfit(model, span, context.clock());
  await takeTurn(context, async (turn) => {
    const incident = await incidentOf(turn.sql, thread);
    const act = actOf(turn, person, reason);
    const versions = new Set(shiftsOf(incident).flatMap(({ versions }) => versions));
    const request = { span, actor: act.by, reason: act.reason, thread, channel: incident.channel };
    let added = 0;
    for (const version of versions.size > 0 ? versions : [undefined]) {
      if (await isChosen(turn.sql, model.name, version, span)) continue;
      await addReferenceRequest(turn.sql, model.name, { ...request, version });
      added++;
    }
    if (added === 0) throw new FieldRefusal('from', 'same_period');
    await recordAction(turn, incident, 'reference', act);
  });
}
