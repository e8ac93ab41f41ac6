// A quick draw takes rows that are alike all or none. Each is held to the exact counts, and made again if it is poor.
import { LIMITS } from '../config/limits.js';
import { isFairDraw } from '../profile/draws.js';
import type { Layout } from '../profile/layout.js';
import { columnAt, type Profile, type Sample } from '../profile/profile.js';
import { coarseCounts, isTooSparse } from '../profile/thinning.js';
import { addAt } from '../stats/arrays.js';
import type { Vector } from '../stats/vectors.js';
import { edgesAt } from './bin-sql.js';
import type { Inspected } from './inspect.js';
import { eachBin, readSample } from './payloads.js';
import { sampleRate } from './sample-sql.js';
import type { Answer, ScanPlan } from './scan-plan.js';

function countsIn(answers: Answer[], edges: number[]): Vector {
  const counts = new Float64Array(edges.length + 1);
  for (const [, , , payload] of answers) eachBin(payload, counts.length, (bin, rows) => addAt(counts, bin, rows));
  return counts;
}

/** Also poor is a feature that is nearly always zero or missing, which gives the draw too few values to show their size. */
export async function withPoorDrawsRecounted(
  source: Inspected,
  layout: Layout,
  plan: ScanPlan,
  answers: Answer[],
): Promise<Answer[]> {
  const partOf = (wanted: Answer[0], index: number): Answer[] =>
    answers.filter(([part, , col]) => part === wanted && Number(col) === index);
  const poor = [...plan.coarse].flatMap(([index, coarseEdges]) => {
    const edges = edgesAt(layout, index);
    const [drawn, exact] = [countsIn(partOf('thinned', index), edges), countsIn(partOf('buckets', index), coarseEdges)];
    const isFair = isFairDraw(exact, coarseCounts(edges, coarseEdges, drawn), plan.thinnedShare);
    return isFair && !isTooSparse(edges, drawn) ? [] : index;
  });
  if (poor.length === 0) return answers;
  const replaced = new Set(poor.flatMap((index) => partOf('thinned', index)));
  const recounted = (await source.engine.query(plan.recount(poor))) as Answer[];
  return [...answers.filter((answer) => !replaced.has(answer)), ...recounted];
}

interface SampledDay {
  profile: Profile;
  sample: Sample | undefined;
  /** The rows that the draw was planned for. */
  counted: number;
}

function hasFairSample({ profile, sample, counted }: SampledDay): boolean {
  const { counts } = columnAt(profile, 0);
  const drawn = new Float64Array(counts.length);
  for (const bin of sample?.bins[0] ?? []) if (bin >= 0) addAt(drawn, bin, 1);
  return isFairDraw(counts, drawn, sampleRate(counted, LIMITS.sampleRowsPerDay));
}

/** A day's sample does not depend on the days that it was scanned with. */
export async function withUnfairRedrawn(
  source: Inspected,
  layout: Layout,
  plan: ScanPlan,
  days: SampledDay[],
): Promise<(Sample | undefined)[]> {
  const samples = days.map(({ sample }) => sample);
  const fair = days.map((day) => layout.sampled.length === 0 || hasFairSample(day));
  if (fair.every(Boolean)) return samples;
  for (const [, day, , payload] of (await source.engine.query(plan.redraw())) as Answer[])
    if (!fair[Number(day)]) samples[Number(day)] = readSample(layout, layout.sampled, payload);
  return samples;
}
