import { UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Model, ReferenceSpec } from '../config/model.js';
import { type Day, eachDay, lastCompleteDay, type Span, spanLength, spanOfDays } from '../days/days.js';
import { DayReader } from '../history/read-days.js';
import type { RunOptions } from '../history/sources.js';
import { FEWEST_ROWS } from '../measures/check.js';
import { rowsOutside } from '../profile/bins.js';
import { rangeEdges, SCORE_RANGE } from '../profile/edges.js';
import { type Layout, outputBins } from '../profile/layout.js';
import { columnAt, type DayProfile, mergeProfiles, type Profile } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import type { Headcount } from '../warehouse/census.js';
import { firstVersion } from '../warehouse/holdout.js';
import { type Inspected, inspect } from '../warehouse/inspect.js';
import { hasUnmatchedDecisions, refuseUnmatchedLabels } from '../warehouse/misreadings.js';
import { daysCovered, reachesBackTo, undecidedShare } from '../warehouse/probes.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { drawLayout } from './draw-layout.js';

/** The day under which the rows of a reference without times are filed. */
export const UNDATED: Day = '1970-01-01';

export interface BuiltReference {
  version: string;
  span: Span;
  layout: Layout;
  days: Map<Day, DayProfile>;
}

export interface BuildOptions extends RunOptions {
  matureThrough: Day | undefined;
  /** Without it, every version that has rows in the period gets a reference. */
  version?: string;
  /** How many days of the period had rows when it was last read. */
  daysBefore?: number;
}

async function spanOf(model: Model, spec: ReferenceSpec, source: Inspected, now: Date): Promise<Span> {
  if (spec.span && !source.time)
    throw new UserError(
      `The reference of ${model.name} has no column "${model.predictions.time}". Remove its from and to.`,
    );
  const span = spec.span ?? (await daysCovered(source, now)) ?? { from: UNDATED, to: UNDATED };
  if (spec.span && span.to > lastCompleteDay(now, model)) {
    throw new UserError(
      `The reference of ${model.name} ends on ${span.to}, which is not complete yet. End it earlier.`,
    );
  }
  if (spanLength(span) > LIMITS.spanDays) {
    throw new UserError(
      `The reference of ${model.name} covers more than the limit of ${LIMITS.spanDays} days. Narrow it with from and to.`,
    );
  }
  return span;
}

/** A reference that was misread would make every later result wrong, so it is refused before it is frozen. */
export function refuseMisread(model: Model, layout: Layout, whole: Profile): void {
  const { invalid = 0, labelled = 0 } = whole.outcomes ?? {};
  if (invalid > labelled) {
    const fix =
      model.task === 'binary'
        ? 'Set labels.positive to the value that means yes.'
        : 'Check labels.label and the classes under "score".';
    throw new UserError(
      `Most labels in the reference of ${model.name} are not among its classes, or contradict each other. ${fix}`,
    );
  }
  model.predictions.outputs.forEach(({ column }, output) => {
    const { counts } = columnAt(whole, output);
    if (total(counts) === 0)
      throw new UserError(`Column "${column}" holds no numbers in the reference of ${model.name}.`);
    const outside = layout.probabilities
      ? rowsOutside(outputBins(layout, output), counts, ...rangeEdges(SCORE_RANGE))
      : 0;
    if (outside > 0.01 * total(counts)) {
      throw new UserError(
        `Column "${column}" is not between 0 and 1 in the reference of ${model.name}. Give the probability, computed under "columns" if need be.`,
      );
    }
  });
}

/** Against the little that retention has left of a period, every later day would seem to have drifted. */
function refuseRemnant(model: Model, { from, to }: Span, left: number, before: number): void {
  if (2 * left >= before) return;
  throw new UserError(
    `The reference of ${model.name} must be built again, because its period, sources, scores, labels or time zone changed. Of its ${before} days from ${from} to ${to}, the source now has ${left}. Undo the change, or give the reference a period that is still there.`,
  );
}

async function buildOne(
  reader: DayReader,
  span: Span,
  version: string,
  census: Map<Day, Headcount>,
  options: BuildOptions,
): Promise<BuiltReference> {
  const source = await reader.source();
  const { model } = source;
  const own = spanOfDays([...census.keys()].sort());
  const whole = { span: own, version, columns: reader.columns(true) };
  const selection = { ...whole, dropRetries: [...census.values()].some(({ hasRetries }) => hasRetries) };
  if ((await undecidedShare(source, selection)) > 0.5 || (await hasUnmatchedDecisions(source, selection))) {
    const fix =
      model.task === 'binary'
        ? 'Use 0 and 1, true and false, yes and no, or the labels\' own words. Or remove "prediction" to go by "cutoff".'
        : 'Use the class names under "score".';
    throw new UserError(
      `Column "${model.predictions.decision}" mostly holds values that are not classes of ${model.name}. ${fix}`,
    );
  }
  const progress = (done: number): void =>
    options.onProgress?.({ doing: 'Building the reference', done, total: census.size });
  progress(0);
  const layout = await drawLayout(
    source,
    selection,
    eachDay(own).map((day) => census.get(day)?.rows ?? 0),
  );
  const days = new Map<Day, DayProfile>();
  await reader.scan(new Map([...census].map(([day, headcount]) => [day, [[version, headcount]]])), {
    layoutOf: () => layout,
    keep(scanned) {
      for (const [day, versions] of scanned) for (const [, { profile }] of versions) days.set(day, profile);
      progress(days.size);
    },
  });
  const merged = mergeProfiles(layout, [...days.values()]);
  refuseMisread(model, layout, merged);
  await refuseUnmatchedLabels(source, merged.outcomes);
  return { version, span, layout, days };
}

/** A segment that no limit depends on, which a holdout may therefore lack. */
const isOnlyBreakdown = ({ segments, features, thresholds }: Model, column: string): boolean =>
  segments.includes(column) &&
  !features.some(({ name }) => name === column) &&
  !thresholds.some(({ segment }) => segment === column);

/** Reads a reference from the warehouse. Nothing is stored. */
export async function buildReferences(
  warehouses: Warehouses,
  model: Model,
  spec: ReferenceSpec,
  options: BuildOptions,
): Promise<BuiltReference[]> {
  const reader = new DayReader(warehouses, model, options.matureThrough, spec.source);
  const source = await reader.source();
  const needed = [...source.lost].filter(([subject]) => !(spec.source && isOnlyBreakdown(model, subject)));
  if (needed.length > 0) throw new UserError([...new Set(needed.map(([, problem]) => problem))].join('\n'));
  const lacksVersion = model.predictions.version && !source.version;
  const soleVersion =
    options.version ?? (lacksVersion ? await firstVersion(await inspect(warehouses, model, { labels: false })) : '');
  const span = await spanOf(model, spec, source, options.now);
  const byVersion = new Map<string, Map<Day, Headcount>>();
  for (const [day, versions] of await reader.census(eachDay(span), 10_000)) {
    refuseManyVersions(model, versions.length);
    for (const [found, headcount] of versions) {
      const version = source.version ? found : soleVersion;
      byVersion.set(version, (byVersion.get(version) ?? new Map()).set(day, headcount));
    }
  }
  const usable = [...byVersion].filter(
    ([version, days]) =>
      (options.version ?? version) === version && total([...days.values()].map(({ rows }) => rows)) >= FEWEST_ROWS,
  );
  refuseRemnant(model, span, new Set(usable.flatMap(([, days]) => [...days.keys()])).size, options.daysBefore ?? 0);
  if (usable.length === 0) {
    const [covered, of] = [
      await daysCovered(source, options.now),
      options.version ? ` of version ${options.version}` : '',
    ];
    const period = spec.span ? ` from ${span.from} to ${span.to}` : '';
    const hint = covered ? `The source has rows from ${covered.from} to ${covered.to}.` : 'Give it a source with more.';
    throw new UserError(`The reference of ${model.name} has fewer than ${FEWEST_ROWS} rows${of}${period}. ${hint}`);
  }
  // A source that starts inside the period, as after a purge, gives a reference that says so.
  const [first = span.from] = [...byVersion.values()].flatMap((days) => [...days.keys()]).sort();
  const held = first > span.from && !(await reachesBackTo(source, span.from)) ? { ...span, from: first } : span;
  const built: BuiltReference[] = [];
  for (const [version, census] of usable) built.push(await buildOne(reader, held, version, census, options));
  return built;
}

export function refuseManyVersions(model: Model, versions: number): void {
  if (versions <= LIMITS.versions) return;
  throw new UserError(
    `Column "${model.predictions.version}" has ${versions} values at once, and the limit is ${LIMITS.versions} versions. Is it the right column?`,
  );
}
