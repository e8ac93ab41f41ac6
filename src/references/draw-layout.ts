import { LIMITS } from '../config/limits.js';
import type { Feature, Model } from '../config/model.js';
import { rankFeatures } from '../estimate/rank-features.js';
import { digestOf, featureKeys, segmentKey } from '../history/shape.js';
import { topFeatures } from '../measures/top-features.js';
import { allFinished } from '../plumbing/all-finished.js';
import { lowestForm, probabilityEdges, SCORE_RANGE } from '../profile/edges.js';
import { keyOf, type Layout } from '../profile/layout.js';
import { total } from '../stats/arrays.js';
import type { Inspected } from '../warehouse/inspect.js';
import { keyedSalt } from '../warehouse/level-keys.js';
import { readSample } from '../warehouse/payloads.js';
import { columnRoles, rowsSql, type Selection } from '../warehouse/rows.js';
import { sampleSql } from '../warehouse/sample-sql.js';
import type { Surveyed } from '../warehouse/survey.js';
import { surveyCategories, surveyNumbers, surveySegments } from '../warehouse/survey.js';

const RANKING_ROWS = 8000;
export const MOST_SAMPLED_FEATURES = 16;

const givesProbabilities = ({ task }: Model): boolean => task !== 'regression';

async function surveyBins(
  source: Inspected,
  selection: Surveyed,
  salt: string,
  had: Layout['columns'],
): Promise<Layout['columns']> {
  const { model } = source;
  const roles = columnRoles(model);
  const columns = roles.map(({ name }) => ({ name, key: featureKeys(model).get(name) }));
  const known = new Map(had.map((column) => [keyOf(column), column]));
  const kept = columns.map((column) => known.get(keyOf(column)));
  const featureAt = (index: number): Feature | undefined =>
    model.features.find(({ name }) => name === roles[index]?.name);
  const score = givesProbabilities(model)
    ? { range: SCORE_RANGE, extra: [...probabilityEdges(), lowestForm(model.predictions.cutoff)] }
    : {};
  const having = (numeric: boolean): Surveyed => ({
    ...selection,
    columns: selection.columns.filter((index) => !kept[index] && roles[index]?.numeric === numeric),
  });
  const numbers = surveyNumbers(source, having(true), (index) => featureAt(index) ?? score);
  const categories = surveyCategories(source, having(false), salt);
  await allFinished<unknown>([numbers, categories]);
  const [numberBins, levels] = [await numbers, await categories];
  return columns.map(
    (column, index) =>
      kept[index] ?? {
        ...column,
        bins: numberBins.get(index) ?? { type: 'categorical', levels: levels.get(index) ?? [] },
      },
  );
}

async function surveyRanking(
  source: Inspected,
  draft: Layout,
  selection: Selection,
  rows: number[],
): Promise<string[]> {
  const most = Math.min(LIMITS.sampleRowsPerDay, Math.ceil(RANKING_ROWS / rows.filter(Boolean).length));
  const query = sampleSql(source, draft, { ...selection, relation: 'r', separatesTwins: true, rows, most });
  const drawn = await source.engine.query(`${rowsSql(source, selection)} ${query}`);
  return rankFeatures(draft, readSample(draft, selection.columns, drawn.map(([, , payload]) => payload).join()));
}

/**
 * Chooses the bins, the order of features and the sampled columns from the reference's rows. `dayRows` is by day.
 * Columns that it `had` keep their bins.
 */
export async function drawLayout(
  source: Inspected,
  selection: Selection,
  dayRows: number[],
  had?: Layout,
): Promise<Layout> {
  const { model } = source;
  // A model's references share a salt, so that a category can be followed from one to the next.
  const open = digestOf([model.name]);
  const salt = had?.salt ?? (model.hashKey ? keyedSalt(open, model.hashKey) : open);
  const columns = await surveyBins(source, { ...selection, rows: total(dayRows) }, salt, had?.columns ?? []);
  const segments = (await surveySegments(source, selection)).map((values, index) => {
    const column = model.segments[index] as string;
    return { column, key: segmentKey(model, column), values };
  });
  const draft: Layout = {
    salt,
    columns,
    outputs: model.predictions.outputs.length,
    probabilities: givesProbabilities(model),
    ranking: [],
    sampled: selection.columns,
    segments,
  };
  const ranking = await surveyRanking(source, draft, selection, dayRows);
  const leading = topFeatures(model, ranking).slice(0, MOST_SAMPLED_FEATURES);
  const sampled = [
    ...selection.columns.slice(0, draft.outputs),
    ...leading.map((feature) => columns.findIndex(({ name }) => name === feature)),
  ];
  return { ...draft, ranking, sampled };
}
