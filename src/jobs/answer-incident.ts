import type { ModalView } from '@slack/types';
import { UserError } from '../config/errors.js';
import { type Model, modelNamed } from '../config/model.js';
import { type Finding, hasKey } from '../incidents/findings.js';
import { hasBrokenData, type Incident } from '../incidents/incident.js';
import { type Mute, muteOf } from '../incidents/mutes.js';
import { note } from '../messages/blocks.js';
import { expectedForm, snoozeForm } from '../messages/forms.js';
import { setReference } from '../monitor/references.js';
import { addDays, DAY_MS, lastCompleteDay, later, type Span } from '../profile/days.js';
import { type AuditEvent, appendAudit } from '../store/audit-log.js';
import { incidentsInThread, saveIncident } from '../store/incidents.js';
import { type ModelState, readState } from '../store/model-states.js';
import type { Sql } from '../store/store.js';
import { actOf, signed } from './acts.js';
import { type Context, modelNames, type Person, Refusal, safeMessage, takeTurn } from './context.js';
import { respond } from './respond.js';
import { markAcknowledged, replyIn } from './track-incident.js';

export interface MuteRequest {
  thread: string;
  /** Which signals were ticked. */
  covers(key: string): boolean;
  reason: string;
  /** A snooze's length. Without it, the signals are marked as expected. */
  days?: number;
  /** The period to make the new reference. */
  accept?: Span;
}

const LONGEST_SUGGESTED_DAYS = 90;

async function openIn({ config }: Context, sql: Sql, thread: string): Promise<Incident[]> {
  return (await incidentsInThread(sql, thread)).filter(
    ({ closedAt, model }) => !closedAt && modelNames(config).includes(model),
  );
}

const canTake = (kind: Mute['kind'], { mute }: Finding): boolean =>
  mute?.kind !== 'expected' && (kind === 'expected' || !mute);

export async function acknowledge(context: Context, person: Person, thread: string): Promise<void> {
  await takeTurn(context, async (turn) => {
    for (const incident of await openIn(context, turn.sql, thread)) await markAcknowledged(turn, incident, person);
  });
}

export async function askToMute(
  context: Context,
  person: Person,
  kind: Mute['kind'],
  thread: string,
): Promise<ModalView> {
  const { config, sources, say, clock } = context;
  const incidents = await openIn(context, sources.store, thread);
  const all = incidents.flatMap(({ findings }) => findings.filter((finding) => canTake(kind, finding)));
  const findings = [...new Map(all.map((finding) => [finding.key, finding])).values()];
  const [lead] = incidents;
  if (!lead || findings.length === 0) throw new Refusal('nothing_open');
  const choices = { thread, channel: lead.channel, models: incidents.map(({ model }) => model), findings };
  if (kind === 'snooze') return snoozeForm(say, choices);

  const model = modelNamed(config, lead.model);
  const mayAccept = incidents.length === 1 && !hasBrokenData(lead) && (await person.isAmong(model.review.approvers));
  const to = lastCompleteDay(clock(), model);
  const from = later(
    lead.diagnosis?.began ?? (findings[0] as Finding).breach.from,
    addDays(to, 1 - LONGEST_SUGGESTED_DAYS),
  );
  return expectedForm(say, choices, mayAccept ? { from, to } : undefined);
}

async function acceptShift(
  context: Context,
  person: Person,
  model: Model,
  incident: Incident,
  span: Span,
  reason: string,
): Promise<void> {
  const version = incident.findings[0]?.breach.version;
  try {
    await setReference(context.sources, model, { span, version, actor: person.id, reason, now: context.clock() });
  } catch (err) {
    if (!(err instanceof UserError)) context.log.error({ err, model: model.name }, 'The reference could not be set');
    const data = { by: person.id, model: model.name, problem: safeMessage(context.config, err) };
    await takeTurn(context, (turn) => replyIn(turn, incident, note(turn.say, 'reference.refused', data)));
  }
}

/** Snoozes signals, or marks them as expected. Lifting a block or moving the reference takes an approver. */
export async function mute(
  context: Context,
  person: Person,
  { thread, covers, reason, days, accept }: MuteRequest,
): Promise<void> {
  const { config, sources } = context;
  const kind = days === undefined ? 'expected' : 'snooze';
  const approves = new Set<string>();
  for (const { model } of kind === 'expected' ? await openIn(context, sources.store, thread) : []) {
    if (await person.isAmong(modelNamed(config, model).review.approvers)) approves.add(model);
  }
  const done = await takeTurn(context, async (turn) => {
    const { sql, now, say } = turn;
    const act = actOf(turn, person, reason);
    const until = days === undefined ? undefined : new Date(now.getTime() + days * DAY_MS);
    const incidents = await openIn(context, sql, thread);
    const muted: Finding[] = [];
    for (const incident of incidents) {
      const model = modelNamed(config, incident.model);
      const chosen = incident.findings.filter((finding) => covers(finding.key) && canTake(kind, finding));
      if (kind === 'expected' && (accept || chosen.some(({ breach }) => breach.blocks)) && !approves.has(model.name)) {
        throw new Refusal('needs_approver', { model: model.name, approvers: model.review.approvers });
      }
      if (accept && hasBrokenData(incident)) throw new Refusal('broken_reference');
      const state = (await readState(sql, model.name)) as ModelState;
      const mutes = [
        ...state.mutes.filter(({ key }) => !hasKey(chosen, key)),
        ...chosen.map((finding) => muteOf(finding, act, until)),
      ];
      const event = ({ latest }: Finding): AuditEvent => ({
        kind: until ? 'signal.snoozed' : 'signal.expected',
        model: model.name,
        ...signed(act),
        detail: { incident: incident.number, result: latest, until },
      });
      await appendAudit(sql, now, chosen.map(event));
      await saveIncident(sql, { ...incident, acknowledgedBy: incident.acknowledgedBy ?? person.id });
      await respond(turn, model, { ...state, mutes });
      muted.push(...chosen.filter(({ key }) => !hasKey(muted, key)));
    }
    const [lead] = incidents;
    if (!lead || muted.length === 0) throw new Refusal('nothing_open');
    await replyIn(turn, lead, note(say, 'incident.muted', { ...act, until, findings: muted }));
    return { lead, act };
  });
  if (accept)
    await acceptShift(context, person, modelNamed(config, done.lead.model), done.lead, accept, done.act.reason);
}
