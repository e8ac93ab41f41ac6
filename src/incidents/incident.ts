import type { TaskName } from '../config/catalog.js';
import type { Diagnosis } from '../explain/findings.js';
import { type Finding, isBlocking, isBreaching } from './findings.js';
import type { Act } from './mutes.js';

/** Why no check can run, or why the labels cannot be read while the other checks go on. */
export interface Failure {
  of: 'checks' | 'labels';
  message: string;
}

/** What is wrong with a model at one moment. */
export interface Trouble {
  findings: Finding[];
  diagnosis?: Diagnosis;
  failure?: Failure;
}

/** Each break in the data is an incident of its own. A model has at most one `outage` and one `change` open. */
export type Topic = 'broken' | 'outage' | 'change';

/** Each is a part of templates/ending.hbs. */
export type Ending = 'recovered' | 'repaired' | 'accepted' | 'rules' | 'superseded' | 'resumed' | 'moved' | 'retired';

/** `did` is a part of templates/act.hbs. */
export interface Action extends Pick<Act, 'by' | 'reason'> {
  did: 'acknowledged' | 'snooze' | 'expected' | 'undo' | 'reference' | 'approve' | 'reject';
}

/** The part of a model's trouble that has one cause. */
export interface Incident extends Trouble {
  model: string;
  number: number;
  topic: Topic;
  task: TaskName;
  owner: string;
  channel: string;
  /** The key of the thread's first message. Incidents with one cause share it. */
  thread: string;
  openedAt: string;
  /** What opened it, as it was then. */
  opening: Trouble;
  /** Names for that, which other models' incidents may share. */
  causes: string[];
  /** The findings that have ended, as they last breached. */
  past: Finding[];
  /** Oldest first. */
  actions: Action[];
  acknowledgedBy?: string;
  reminded?: true;
  closedAt?: string;
  ending?: Ending;
}

export const needsAttention = (trouble: Trouble): boolean =>
  trouble.failure !== undefined || trouble.findings.some(({ mute }) => !mute);

export const awaitsAcknowledgement = (incident: Incident): boolean =>
  !incident.acknowledgedBy && needsAttention(incident);

export const hasBrokenData = ({ findings }: Trouble): boolean => findings.some(isBlocking);

/** Whoever acts on an incident has seen it. */
export const withAction = (incident: Incident, did: Action['did'], { by, reason }: Act): Incident => ({
  ...incident,
  acknowledgedBy: incident.acknowledgedBy ?? by,
  actions: [...incident.actions, { did, by, reason }],
});

/** The one that speaks for a thread or a model: the worst of those that are open, and a loud one before a quiet one. */
export function leadOf(incidents: Incident[]): Incident | undefined {
  const open = incidents.filter(({ closedAt }) => !closedAt);
  const among = open.some(needsAttention) ? open.filter(needsAttention) : open;
  return (
    among.find(hasBrokenData) ??
    among.find(({ failure }) => failure?.of === 'checks') ??
    among.find(({ findings }) => findings.some(isBreaching)) ??
    among[0]
  );
}
