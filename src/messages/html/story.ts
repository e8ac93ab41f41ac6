import type { Result } from '../../alerts/result.js';
import { baseMetric, CHECKS, type CheckId } from '../../config/catalog.js';
import { addDays, type DatedSpan, later, spanLength } from '../../days/days.js';
import type { Report, ToldEpisode } from './report-data.js';

const MOST_SPELLS = 3;
/** Most telling first. */
const EFFECTS: CheckId[] = ['realised', 'gap', 'estimated', 'base_rate'];
/** The checks that have words of their own for a fault in the data. */
const FAULTS =
  'row_count schema null_rate range unit constant unseen label_coverage invalid_labels score_sum joint score_link'.split(
    ' ',
  );
const HARMS: Record<string, string> = {
  roc_auc: 'ranking',
  average_precision: 'ranking',
  mae: 'errors',
  rmse: 'errors',
  mape: 'errors',
};

const effectOf = ({ readings }: ToldEpisode): Result | undefined =>
  EFFECTS.flatMap((id) => readings.filter(({ check }) => check === id))[0];

function causeOf({ kind, because, changes }: ToldEpisode): string {
  if (because.check === 'row_count' && because.value === 0) return 'no_rows';
  if (kind === 'blocked' || kind === 'broken_data') return FAULTS.includes(because.check) ? 'fault' : 'odd';
  if (kind === 'concept_drift') return 'outcomes';
  if (changes.length > 0) return 'inputs';
  return CHECKS[because.check].layer === 2 ? 'outputs' : 'unknown';
}

/** Names the parts of report-why.hbs that say what happened in an episode, and what that did to the model. */
export function withWhy(episode: ToldEpisode, hasLabels: boolean): ToldEpisode & Record<string, unknown> {
  const shown = effectOf(episode);
  const unshown = hasLabels ? 'none' : 'unlabelled';
  return {
    ...episode,
    cause: causeOf(episode),
    effect: episode.kind === 'blocked' ? 'blocked' : (shown?.check ?? unshown),
    harm: HARMS[baseMetric(shown?.subject ?? '')] ?? 'metric',
    shown,
  };
}

type Spell = DatedSpan & { open: boolean };

/** Episodes that touch are one spell. */
function spellsOf(episodes: ToldEpisode[]): Spell[] {
  const spells: Spell[] = [];
  for (const { from, to, batches, ended } of episodes.toSorted((a, b) => a.from.localeCompare(b.from))) {
    const last = spells.at(-1);
    if (!last || (!last.open && from > addDays(last.to, 1))) spells.push({ from, to, batches, open: !ended });
    else {
      const joined = last.batches && batches && { ...last.batches, to: later(last.batches.to, batches.to) };
      Object.assign(last, { to: later(last.to, to), batches: joined, open: last.open || !ended });
    }
  }
  return spells;
}

/** The one behind the model's present state, or else the longest of those that did harm. */
function leadOf({ episodes, account }: Report): ToldEpisode | undefined {
  const explainsState = ({ ended, kind }: ToldEpisode): number =>
    Number(!ended) + Number(!ended && (kind === 'blocked') === (account.health === 'blocked'));
  const hurt = (episode: ToldEpisode): number => Number(episode.kind === 'blocked' || effectOf(episode) !== undefined);
  return episodes.toSorted(
    (a, b) => explainsState(b) - explainsState(a) || hurt(b) - hurt(a) || spanLength(b) - spanLength(a),
  )[0];
}

/** What the three opening sentences need: how the model is, when it was not well, and why. */
export function storyOf(report: Report): object {
  const spells = spellsOf(report.episodes);
  const past = spells.filter(({ open }) => !open);
  const lead = leadOf(report);
  return {
    ongoing: spells.find(({ open }) => open),
    past: past.length > MOST_SPELLS ? { times: past.length, last: past.at(-1) } : past.length > 0 && { spells: past },
    lead: lead && withWhy(lead, report.account.hasLabels),
    isOnly: report.episodes.length === 1,
  };
}
