import type { TaskName } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import type { Day } from '../days/days.js';
import { type Advice, adviceOn } from '../explain/advice.js';
import { byImportance, isBlocked, isBreaching } from '../incidents/findings.js';
import type { Failure, Trouble } from '../incidents/incident.js';
import { type Mute, withMutes } from '../incidents/mutes.js';
import { EMPTY_LEDGER, type Ledger } from './ledger.js';

/** Worst first. */
export const HEALTHS = [
  'blocked',
  'failing',
  'breach',
  'unlabelled',
  'unjudged',
  'easing',
  'muted',
  'watch',
  'ok',
] as const;
export type Health = (typeof HEALTHS)[number];

/** One model on one day. Every surface takes its state, figures, dates, limits and advice from here. */
export interface Account extends Omit<Ledger, 'through' | 'onsets'>, Trouble {
  model: string;
  task: TaskName;
  owner: string;
  hasLabels: boolean;
  /** The last day judged. */
  through?: Day;
  late: boolean;
  health: Health;
  /** Absent when nobody need do anything. */
  advice?: Advice;
}

/** What the judged days cannot show. A replay has none of it. */
export interface Circumstances {
  mutes?: Mute[];
  failure?: Failure;
  /** The model is more than a day behind what should have been judged. */
  late?: boolean;
}

/** A model that has not been judged is never `ok`. */
function healthOf(
  { findings, failure }: Trouble,
  { unjudged, watching }: Pick<Ledger, 'unjudged' | 'watching'>,
): Health {
  if (isBlocked(findings)) return 'blocked';
  if (failure?.of === 'checks') return 'failing';
  const loud = findings.filter(({ mute }) => !mute);
  if (loud.length > 0 && findings.some(isBreaching)) return 'breach';
  if (failure) return 'unlabelled';
  if (unjudged !== undefined) return 'unjudged';
  if (loud.length > 0) return 'easing';
  if (findings.length > 0) return 'muted';
  return watching.length > 0 ? 'watch' : 'ok';
}

function adviceFor(health: Health, { diagnosis }: Trouble): Advice | undefined {
  if (health === 'blocked') return 'fix_data';
  if (health === 'failing' || health === 'unlabelled') return 'run_doctor';
  return health === 'breach' && diagnosis ? adviceOn(diagnosis) : undefined;
}

export function accountOf(
  model: Model,
  ledger: Ledger | undefined,
  { mutes = [], failure, late = false }: Circumstances = {},
): Account {
  const { measures, metrics, leftOut, history, watching, moved, unjudged, ...found } = ledger ?? EMPTY_LEDGER;
  const findings = byImportance(withMutes(found.findings, mutes));
  // A break that is over, or that an approver expected, explains nothing any more.
  const isOver = found.diagnosis?.because.blocks && !isBlocked(findings);
  const trouble = { findings, failure, diagnosis: isOver ? undefined : found.diagnosis };
  const health = healthOf(trouble, { watching, unjudged: late ? '' : unjudged });
  return {
    model: model.name,
    task: model.task,
    owner: model.owner,
    hasLabels: model.labels !== undefined,
    through: ledger?.through,
    late,
    health,
    advice: adviceFor(health, trouble),
    ...trouble,
    measures,
    metrics,
    leftOut,
    history,
    watching,
    moved,
    unjudged,
  };
}
