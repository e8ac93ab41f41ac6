// Migrates the documents of version 0.1.0 as they are read, and leaves later ones as they are. SQL cannot: verdicts
// are compressed and never changed, and PostgreSQL's JSON operators refuse the NULs that warehouse values can hold.
import { type History, pointOf, seriesKey } from '../account/history.js';
import type { Ledger } from '../account/ledger.js';
import { isSame } from '../account/readings.js';
import { type Result, signalKey } from '../alerts/result.js';
import { type Signal, worstFirst } from '../alerts/signals.js';
import { earlier } from '../days/days.js';
import { asBreached, type Finding, isOnData } from '../incidents/findings.js';
import type { Failure, Incident, Topic } from '../incidents/incident.js';
import { daysOf, type Mute } from '../incidents/mutes.js';
import type { News } from '../incidents/news.js';
import { groupsByKey } from '../plumbing/groups.js';
import type { Review } from '../reviews/review.js';
import type { ModelState, Progress } from './model-states.js';

/** Each version of a model had a signal of its own. They become one, as old as the oldest, and the worst speaks. */
export function migratedSignals<One extends Signal & { mute?: Mute }>(signals: One[]): One[] {
  if (signals.every(({ rowsFrom }) => rowsFrom)) return signals;
  return [...groupsByKey(signals, ({ breach }) => signalKey(breach))].map(([key, alike]) => {
    const worst = alike.toSorted((a, b) => worstFirst(a.latest, b.latest))[0] as One;
    const signal = {
      ...worst,
      key,
      since: alike.map(({ since }) => since).reduce(earlier),
      rowsFrom: alike.flatMap(({ since, breach }) => [since, breach.from]).reduce(earlier),
      versions: alike.flatMap(({ breach }) => breach.version ?? []),
      calmDays: Math.min(...alike.map(({ calmDays }) => calmDays)),
    };
    const mute = alike.every(({ mute }) => mute) ? worst.mute : undefined;
    return { ...signal, mute: mute && { ...mute, key, covers: daysOf(signal) } };
  });
}

/** A mute now covers every version, so it is kept only if no version's signal was left loud. */
function migratedMutes(mutes: Mute[], findings: Finding[]): Mute[] {
  if (mutes.every(({ covers }) => covers)) return mutes;
  return [...groupsByKey(mutes, ({ signal }) => signalKey(signal))].flatMap(([key, alike]) => {
    const own = findings.filter(({ breach }) => signalKey(breach) === key);
    if (own.some((finding) => !alike.some((mute) => mute.key === finding.key))) return [];
    const mute = alike.find(({ kind }) => kind === 'snooze') ?? alike[0];
    const [signal] = migratedSignals(own);
    const day = mute.at.slice(0, 10);
    return {
      ...mute,
      key,
      signal: { ...mute.signal, version: undefined },
      severity: Math.max(...alike.map(({ severity }) => severity)),
      blocks: alike.find(({ blocks }) => blocks)?.blocks,
      covers: signal ? daysOf(signal) : { from: day, to: day },
    };
  });
}

/** There was one field for the checks and one for the labels, each a message. */
function withTypedFailure<Document extends { failure?: Failure }>(document: Document): Document {
  const { failure, labelFailure, ...rest } = document as { failure?: Failure | string; labelFailure?: string };
  if (typeof failure === 'string') return { ...rest, failure: { of: 'checks', message: failure } } as Document;
  return labelFailure === undefined
    ? document
    : ({ ...rest, failure: { of: 'labels', message: labelFailure } } as Document);
}

interface Standing extends Pick<Ledger, 'watching' | 'unjudged'> {
  latest: Ledger['measures'];
  trends: Record<string, Result[]>;
  trails: History;
  performance: Result[];
}

/** Charts had two pasts: whole results for each window, and daily values without their limits. */
function migratedProgress(stored: Progress & { standing?: Standing }): Progress {
  const { standing, ...progress } = { ...stored, findings: migratedSignals(stored.findings) };
  if (!standing) return progress;
  const { latest: measures, trends, trails, performance, watching, unjudged } = standing;
  const history = { ...trails };
  const windows = Object.values(trends).flatMap((results) => results.filter(({ value }) => value !== null));
  for (const [key, results] of groupsByKey(windows, seriesKey)) {
    const points = [...(trails[key] ?? []), ...results.map(pointOf)];
    history[key] = [...new Map(points.map((point) => [point[0], point])).values()].sort();
  }
  const { diagnosis } = progress;
  const onsets = diagnosis ? { [diagnosis.because.blocks ? 'broken' : 'change']: diagnosis.began } : {};
  const headlines = [measures.estimated, measures.realised, measures.gap].flatMap((one) => one ?? []);
  const metrics = [...headlines, ...performance.filter((one) => !headlines.some((other) => isSame(one, other)))];
  return { ...progress, onsets, measures, metrics, leftOut: [], history, watching, moved: [], unjudged };
}

export function migratedState({ progress, mutes, ...rest }: ModelState): ModelState {
  return {
    ...rest,
    progress: progress && migratedProgress(progress),
    mutes: migratedMutes(mutes, progress?.findings ?? []),
  };
}

function topicOf({ findings, failure }: Incident): Topic {
  if (findings.length === 0 && failure) return 'outage';
  return findings.every(isOnData) && findings.some(({ breach }) => breach.blocks) ? 'broken' : 'change';
}

/** A model had one incident for all its trouble. That keeps what it was told, and only what is new goes elsewhere. */
export function migratedIncident(stored: Incident & { retired?: true }): Incident {
  if (stored.topic) return stored;
  const { retired, ...rest } = withTypedFailure(stored);
  const incident = { ...rest, findings: migratedSignals(rest.findings), past: migratedSignals(rest.past) };
  const { findings, past, failure, acknowledgedBy } = incident;
  return {
    ...incident,
    topic: topicOf(incident),
    opening: { findings: [...findings, ...past].slice(0, 1).map(asBreached), failure },
    actions: acknowledgedBy ? [{ did: 'acknowledged', by: acknowledgedBy, reason: '' }] : [],
    ending: retired && 'retired',
  };
}

export const migratedReview = (review: Review): Review => ({
  ...review,
  evidence: { ...review.evidence, findings: migratedSignals(review.evidence.findings) },
});

/** News waits in the outbox while Slack is away. */
export function migratedNews(news: News): News {
  if (news.moved) return news;
  const { resumed, labelsResumed } = news as { resumed?: unknown; labelsResumed?: boolean };
  const lists = (['started', 'worsened', 'woken', 'recovered', 'passed'] as const).map((name) => [
    name,
    migratedSignals(news[name]),
  ]);
  return {
    ...withTypedFailure(news),
    ...Object.fromEntries(lists),
    superseded: [],
    moved: [],
    closed: news.closed ? 'recovered' : undefined,
    resumed: resumed ? 'checks' : labelsResumed ? 'labels' : undefined,
  };
}
