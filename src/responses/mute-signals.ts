import type { ModalView } from '@slack/types';
import { type Context, modelNames, type Person, Refusal, refusalAbout, type Turn, takeTurn } from '../bot/context.js';
import { type Model, modelNamed } from '../config/model.js';
import { addDays, DAY_MS, lastCompleteDay, later, type Span } from '../days/days.js';
import { distinct, type Finding, hasKey } from '../incidents/findings.js';
import { hasBrokenData, type Incident, leadOf } from '../incidents/incident.js';
import { type Act, type Mute, muteOf } from '../incidents/mutes.js';
import { note } from '../messages/blocks.js';
import { expectedForm, type MuteChoices, snoozeForm } from '../messages/forms.js';
import { type AuditEvent, appendAudit } from '../store/audit-log.js';
import { openIncidents, openInThread } from '../store/incidents.js';
import { type ModelState, readState } from '../store/model-states.js';
import { addReferenceRequest } from '../store/reference-requests.js';
import { replyIn } from '../threads/incident-thread.js';
import { respond } from '../threads/respond.js';
import { recordAction } from './acknowledge.js';
import { actOf, signed } from './acts.js';

export interface MuteRequest {
  thread: string;
  /** Which signals were ticked. */
  covers(key: string): boolean;
  reason: string;
}

const LONGEST_SUGGESTED_DAYS = 90;

/** A snoozed signal can still be marked as expected. Nothing else is muted twice. */
const canTake = (kind: Mute['kind'], { mute }: Finding): boolean =>
  !mute || (mute.kind === 'snooze' && kind === 'expected');

const ticked = ({ findings }: Incident, { covers }: MuteRequest, kind: Mute['kind']): Finding[] =>
  findings.filter((finding) => covers(finding.key) && canTake(kind, finding));

async function openIn(
  { sql, config }: Pick<Turn, 'sql' | 'config'>,
  thread: string,
): Promise<[Incident, ...Incident[]]> {
  const [first, ...rest] = await openInThread(sql, thread, modelNames(config));
  if (!first) throw new Refusal('nothing_open');
  return [first, ...rest];
}

function choicesIn(incidents: [Incident, ...Incident[]], kind: Mute['kind']): MuteChoices {
  const findings = distinct(incidents.flatMap(({ findings }) => findings.filter((one) => canTake(kind, one))));
  if (findings.length === 0) throw new Refusal('nothing_open');
  const [{ thread, channel, task }] = incidents;
  return { thread, channel, task, models: incidents.map(({ model }) => model), findings };
}

export async function askToSnooze({ config, sources, say }: Context, thread: string): Promise<ModalView> {
  return snoozeForm(say, choicesIn(await openIn({ sql: sources.store, config }, thread), 'snooze'));
}

export async function askToSnoozeModel(context: Context, model: Model): Promise<ModalView> {
  const incident = leadOf(
    (await openIncidents(context.sources.store, [model.name])).filter(({ findings }) => findings.length > 0),
  );
  if (!incident) throw new Refusal('nothing_open');
  return askToSnooze(context, incident.thread);
}

export async function askIfExpected(
  { config, sources, say, clock }: Context,
  person: Person,
  thread: string,
): Promise<ModalView> {
  const incidents = await openIn({ sql: sources.store, config }, thread);
  const choices = choicesIn(incidents, 'expected');
  const [incident] = incidents;
  const model = modelNamed(config, incident.model);
  const mayAccept =
    incidents.length === 1 && !hasBrokenData(incident) && (await person.isAmong(model.review.approvers));
  const to = lastCompleteDay(clock(), model);
  const began = incident.diagnosis?.began ?? (choices.findings[0] as Finding).breach.from;
  const from = later(began, addDays(to, 1 - LONGEST_SUGGESTED_DAYS));
  return expectedForm(say, choices, mayAccept ? { from, to } : undefined);
}

async function muteIn(turn: Turn, incident: Incident, chosen: Finding[], act: Act, until?: Date): Promise<void> {
  const { sql, now, config } = turn;
  const event = ({ latest }: Finding): AuditEvent => ({
    kind: until ? 'signal.snoozed' : 'signal.expected',
    model: incident.model,
    ...signed(act),
    detail: { incident: incident.number, result: latest, until },
  });
  await appendAudit(sql, now, chosen.map(event));
  if (chosen.length > 0) await recordAction(turn, incident, until ? 'snooze' : 'expected', act);
  const state = (await readState(sql, incident.model)) as ModelState;
  const mutes = [
    ...state.mutes.filter(({ key }) => !hasKey(chosen, key)),
    ...chosen.map((finding) => muteOf(finding, act, until)),
  ];
  await respond(turn, modelNamed(config, incident.model), { ...state, mutes });
}

/** Snoozes the ticked signals of every model in a thread or, without `until`, marks them as expected. */
async function muteThread(turn: Turn, person: Person, request: MuteRequest, until?: Date): Promise<void> {
  const incidents = await openIn(turn, request.thread);
  const chosenIn = (incident: Incident): Finding[] => ticked(incident, request, until ? 'snooze' : 'expected');
  const findings = distinct(incidents.flatMap(chosenIn));
  if (findings.length === 0) throw new Refusal('nothing_open');
  const act = actOf(turn, person, request.reason);
  for (const incident of incidents) await muteIn(turn, incident, chosenIn(incident), act, until);
  const [first] = incidents;
  await replyIn(turn, first, note(turn.say, 'incident.muted', { ...act, task: first.task, until, findings }));
}

export function snooze(context: Context, person: Person, request: MuteRequest, days: number): Promise<void> {
  return takeTurn(context, (turn) => muteThread(turn, person, request, new Date(turn.now.getTime() + days * DAY_MS)));
}

/** Each model version that breaches a ticked signal gets its own reference. */
async function requestReferences(
  turn: Turn,
  person: Person,
  request: MuteRequest,
  incident: Incident,
  span: Span,
): Promise<void> {
  const { model, thread, channel } = incident;
  const { by: actor, reason } = actOf(turn, person, request.reason);
  const versions = new Set(ticked(incident, request, 'expected').flatMap(({ versions }) => versions));
  for (const version of versions.size > 0 ? versions : [undefined])
    await addReferenceRequest(turn.sql, model, { span, version, actor, reason, thread, channel });
}

/** Lifting a block, or making the period `accept` the reference, takes an approver. */
export async function markExpected(
  context: Context,
  person: Person,
  request: MuteRequest,
  accept?: Span,
): Promise<void> {
  const { config, sources } = context;
  // Asked beforehand, because a turn must not wait for Slack.
  const approves = new Set<string>();
  for (const { model } of await openIn({ sql: sources.store, config }, request.thread)) {
    if (await person.isAmong(modelNamed(config, model).review.approvers)) approves.add(model);
  }
  await takeTurn(context, async (turn) => {
    const incidents = await openIn(turn, request.thread);
    for (const incident of incidents) {
      const liftsBlock = ticked(incident, request, 'expected').some(({ breach }) => breach.blocks);
      if ((accept || liftsBlock) && !approves.has(incident.model))
        throw refusalAbout(modelNamed(config, incident.model), 'needs_approver');
      if (accept && hasBrokenData(incident)) throw new Refusal('broken_reference');
    }
    await muteThread(turn, person, request);
    if (accept) await requestReferences(turn, person, request, incidents[0], accept);
  });
}
