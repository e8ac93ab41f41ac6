import type { ModalView } from '@slack/types';
import { type Context, modelNames, type Person, Refusal, refusalAbout, type Turn, takeTurn } from '../bot/context.js';
import { type Config, type Model, modelNamed } from '../config/model.js';
import { DAY_MS } from '../days/days.js';
import { distinct, type Finding, hasKey } from '../incidents/findings.js';
import { type Incident, leadOf } from '../incidents/incident.js';
import { type Act, type Mute, muteOf } from '../incidents/mutes.js';
import { type MuteChoices, signalsForm } from '../messages/forms.js';
import { mutedMessage } from '../messages/incident.js';
import { type AuditEvent, appendAudit } from '../store/audit-log.js';
import { openIncidents, openInThread } from '../store/incidents.js';
import { type ModelState, readState } from '../store/model-states.js';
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
  return signalsForm(say, 'snooze', choicesIn(await openIn({ sql: sources.store, config }, thread), 'snooze'));
}

export async function askToSnoozeModel(context: Context, model: Model): Promise<ModalView> {
  const incident = leadOf(
    (await openIncidents(context.sources.store, [model.name])).filter(({ findings }) =>
      findings.some(({ mute }) => !mute),
    ),
  );
  if (!incident) throw new Refusal('nothing_open');
  return askToSnooze(context, incident.thread);
}

/** The models whose blocks this person may lift. It asks Slack, which a turn must not wait for. */
async function approvedBy(person: Person, config: Config, incidents: Incident[]): Promise<Set<string>> {
  const models = new Set<string>();
  for (const { model } of incidents)
    if (await person.isAmong(modelNamed(config, model).review.approvers)) models.add(model);
  return models;
}

const isBlock = ({ breach }: Finding): boolean => breach.blocks === true;

export async function askIfExpected(
  { config, sources, say }: Context,
  person: Person,
  thread: string,
): Promise<ModalView> {
  const incidents = await openIn({ sql: sources.store, config }, thread);
  const choices = choicesIn(incidents, 'expected');
  const approves = await approvedBy(person, config, incidents);
  const beyond = incidents.find(({ model }) => !approves.has(model));
  if (beyond && choices.findings.every(isBlock)) throw refusalAbout(modelNamed(config, beyond.model), 'needs_approver');
  return signalsForm(say, 'expected', choices);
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
  await replyIn(turn, incidents[0], mutedMessage(turn.say, incidents, { ...act, until, findings }));
}

export function snooze(context: Context, person: Person, request: MuteRequest, days: number): Promise<void> {
  return takeTurn(context, (turn) => muteThread(turn, person, request, new Date(turn.now.getTime() + days * DAY_MS)));
}

/** Lifting a block takes an approver. */
export async function markExpected(context: Context, person: Person, request: MuteRequest): Promise<void> {
  const { config, sources } = context;
  const approves = await approvedBy(person, config, await openIn({ sql: sources.store, config }, request.thread));
  await takeTurn(context, async (turn) => {
    for (const incident of await openIn(turn, request.thread)) {
      if (ticked(incident, request, 'expected').some(isBlock) && !approves.has(incident.model))
        throw refusalAbout(modelNamed(config, incident.model), 'needs_approver');
    }
    await muteThread(turn, person, request);
  });
}
