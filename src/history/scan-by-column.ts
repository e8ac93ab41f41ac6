import { UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Model } from '../config/model.js';
import { hasPersonalName, looksPersonal } from '../config/personal.js';
import { type Day, eachDay, type Span } from '../days/days.js';
import { newBaseline, type Timeline, type Track } from '../measures/timeline.js';
import type { Layout } from '../profile/layout.js';
import type { DayProfile } from '../profile/profile.js';
import { isIntact, referenceCensus, referenceReader } from '../references/frozen-days.js';
import type { Reference } from '../store/references.js';
import type { Headcount } from '../warehouse/census.js';
import { surveySegments } from '../warehouse/survey.js';
import { type ByDay, DayReader } from './read-days.js';
import { Shelves } from './shelves.js';
import type { RunOptions, Sources } from './sources.js';

/** A segment's values are shown, so one must not be an id, a personal detail, a sensitive feature or a column behind one. */
function refusePrivate({ features, predictions }: Model, column: string): void {
  const behind = features.flatMap(({ name, sql, sensitive }) => (sensitive ? [name, sql ?? ''] : []));
  const names = [
    ...predictions.id,
    ...behind.flatMap((text) => [text, ...text.split(/[^\p{L}\p{N}_]+|"/u), ...text.split('"')]),
  ];
  const isCleared = features.some(({ name, sensitive }) => name === column && !sensitive);
  if ((hasPersonalName(column) && !isCleared) || names.some((name) => name.toLowerCase() === column.toLowerCase()))
    throw new UserError(
      `"${column}" is an id, or is personal or sensitive, so its values are never shown. Choose another column.`,
    );
}

/** The days with their segments counted anew. A day that the warehouse no longer holds whole has none. */
async function recounted(
  days: Track['days'],
  reader: DayReader,
  census: ByDay<Headcount>,
  layout: Layout,
): Promise<Track['days']> {
  const counted = new Map<Day, DayProfile['segments']>();
  const intact = [...census].filter(([day, found]) => days.has(day) && isIntact(days.get(day) as DayProfile, found));
  await reader.scan(new Map(intact), {
    layoutOf: () => layout,
    keep(scanned) {
      for (const [day, versions] of scanned) counted.set(day, versions[0]?.[1].profile.segments);
    },
  });
  return new Map([...days].map(([day, profile]) => [day, { ...profile, segments: counted.get(day) }]));
}

async function baselineBy(
  reader: DayReader,
  reference: Reference,
  { layout: frozen, days, span, ownSource }: Track['baseline'],
  column: string,
): Promise<Track['baseline']> {
  const source = await reader.source();
  const absence = source.lost.get(column);
  if (absence) throw new UserError(absence);
  const census = await referenceCensus(reader, reference, [...days.keys()].sort());
  if ([...days].some(([day, profile]) => !isIntact(profile, census.get(day))))
    throw new UserError(`The warehouse has purged rows of the reference, so it cannot be split by "${column}".`);
  const dropRetries = [...census.values()].some((found) => found[0]?.[1].hasRetries);
  const [found = []] = await surveySegments(source, {
    span: reference,
    version: reference.version,
    columns: [],
    dropRetries,
  });
  const values = found.filter((value) => !looksPersonal(value));
  if (values.length === 0)
    throw new UserError(
      `No value of "${column}" that may be shown is shared by ${LIMITS.rowsToShowValue} rows of the reference. Choose a column with fewer values.`,
    );
  const layout = { ...frozen, segments: [{ column, values }] };
  return newBaseline(layout, await recounted(days, reader, census, layout), { span, ownSource });
}

/** A timeline that can be split by any column over `span`. One that is no declared segment is scanned now, and not stored. */
export async function splitBy(
  sources: Sources,
  timeline: Timeline,
  column: string | undefined,
  span: Span,
  options: RunOptions,
): Promise<Timeline> {
  const { model: declared, matureThrough } = timeline;
  if (column === undefined || declared.segments.includes(column)) return timeline;
  refusePrivate(declared, column);
  const model = { ...declared, segments: [column] };
  const shelves = await Shelves.open(sources, declared, { ...options, matureThrough, adopt: false });
  const reader = new DayReader(sources.warehouses, model, matureThrough);
  const absence = (await reader.source()).lost.get(column);
  if (absence) throw new UserError(absence);
  const census = await reader.census(eachDay(span), 10_000);

  const baselines = new Map<Track['baseline'], Track['baseline']>();
  const tracks: Track[] = [];
  for (const track of timeline.tracks.filter(
    ({ days }) => timeline.tracks.length === 1 || eachDay(span).some((day) => days.has(day)),
  )) {
    const version = track.version ?? '';
    const reference = shelves.referenceFor(version);
    const baseline =
      baselines.get(track.baseline) ??
      (await baselineBy(referenceReader(sources, model, reference, matureThrough), reference, track.baseline, column));
    baselines.set(track.baseline, baseline);
    const own = new Map([...census].map(([day, found]) => [day, found.filter(([name]) => name === version)]));
    tracks.push({ ...track, model, baseline, days: await recounted(track.days, reader, own, baseline.layout) });
  }
  return { ...timeline, model, tracks };
}
