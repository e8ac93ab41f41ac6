import type { Account, Health } from '../../account/account.js';
import type { Result } from '../../alerts/result.js';
import type { Model, Threshold } from '../../config/model.js';
import type { DatedSpan, Day, Span } from '../../days/days.js';
import type { Change } from '../../explain/change.js';
import type { Diagnosis, Failure, FeatureDrift } from '../../explain/findings.js';
import type { Compared } from '../../measures/columns.js';
import type { Timeline } from '../../measures/timeline.js';
import type { Group } from '../../plumbing/groups.js';

/** One signal on spans of one length, oldest first, each with the limit that judged it. */
export type Trace = Group<Result>;

/** An incident. Its span runs from its onset to the last rows that breached. */
export interface ToldEpisode extends DatedSpan, Pick<Diagnosis, 'because' | 'segment' | 'spend'> {
  /** The days on which its alert was raised and cleared. */
  found: Day;
  ended?: Day;
  /** A part of templates/kind.hbs. */
  kind: Failure | 'blocked' | 'performance';
  /** One for each signal, most important first: the latest of one that is still breaching, and otherwise the worst. */
  readings: Result[];
  changes: Change[];
}

export interface InputRecord extends FeatureDrift {
  sensitive: boolean;
  /** The account's findings on it, by any check. */
  open: Result[];
  change?: Change;
  /** Absent for a sensitive feature, and for one that could not be judged. */
  compared?: Compared;
}

interface Figures extends Pick<Account, 'measures'> {
  rows: number;
}

export interface Report {
  model: Model;
  period: Span;
  /** The last day with predictions, if that was long ago. */
  stoppedOn?: Day;
  madeAt: string;
  references: Timeline['references'];
  /** On the period's last day. */
  account: Account;
  states: { day: Day; state: Health }[];
  /** Oldest first, as are the windows. */
  episodes: ToldEpisode[];
  /** Long spells of drift inside conditions that the model is known to handle. */
  movements: (DatedSpan & Pick<ToldEpisode, 'changes'>)[];
  traces: Trace[];
  windows: (Span & Figures & { state: Health; blocked: number; breached: Result[] })[];
  /** Worst first. */
  inputs: InputRecord[];
  segments: (Figures & Pick<Result, 'segment' | 'version'>)[];
  thresholds: Threshold[];
  names: Map<string, string>;
}
