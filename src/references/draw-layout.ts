import { LIMITS } from '../config/limits.js';
import type { Feature, Model } from '../config/model.js';
import { rankFeatures } from '../estimate/rank-features.js';
import { digestOf } from '../history/shape.js';
import { topFeatures } from '../measures/top-features.js';
import { allFinished } from '../plumbing/all-finished.js';
import { lowestForm, probabilityEdges, SCORE_RANGE } from '../profile/edges.js';
import type { Layout } from '../profile/layout.js';
import { total } from '../stats/arrays.js';
import type { Inspected } from '../warehouse/inspect.js';
import { readSample } from '../warehouse/payloads.js';
import { columnRoles, rowsSql, type Selection } from '../warehouse/rows.js';
import { sampleSql } from '../warehouse/sample-sql.js';
import type { Surveyed } from '../warehouse/survey.js';
import { surveyCategories, surveyNumbers, surveySegments } from '../warehouse/survey.js';

const RANKING_ROWS = 8000;
const MOST_SAMPLED_FEATURES = 16;

const givesProbabilities = ({ task }: Model): boolean => task !== 'regression';

async function surveyBins(source: Inspected, selection: Surveyed, salt: string): Promise<Layout['columns']> {
  const { model } = source;
  const roles = columnRoles(model);
  const featureAt = (index: number): Feature | undefined =>
    model.features.find(({ name }) => name === roles[index]?.name);
  const score = givesProbabilities(model)
    ? { range: SCORE_RANGE, extra: [...probabilityEdges(), lowestForm(model.predictions.cutoff)] }
    : {};
  const having = (numeric: boolean): Surveyed => ({
    ...selection,
    columns: selection.columns.filter((index) => roles[index]?.numeric === numeric),
  });
  const numbers = surveyNumbers(source, having(true), (index) => featureAt(index) ?? score);
  const categories = surveyCategories(source, having(false), salt);
  await allFinished<unknown>([numbers, categories]);
  const [numberBins, levels] = [await numbers, await categories];
  return roles.map(({ name }, index) => ({
    name,
    bins: numberBins.get(index) ?? { type: 'categorical', levels: levels.get(index) ?? [] },
  }));
}

/** Chooses the bins, the order of features and the sampled columns from the reference's rows. `dayRows` is by day. */
export async function drawLayout(source: Inspected, selection: Selection, dayRows: number[]): Promise<Layout> {
  const { model } = source;
  const salt = digestOf([model.name, selection.span]);
  const columns = await surveyBins(source, { ...selection, rows: total(dayRows) }, salt);
  const segments = (await surveySegments(source, selection)).map((values, index) => ({
    column: model.segments[index] as string,
    values,
  }));
  const draft: Layout = {
    salt,
    columns,
    outputs: model.predictions.outputs.length,
    probabilities: givesProbabilities(model),
    ranking: [],
    sampled: selection.columns,
    segments,
  };

  const most = Math.min(LIMITS.sampleRowsPerDay, Math.ceil(RANKING_ROWS / dayRows.filter(Boolean).length));
  const query = sampleSql(source, draft, {
    relation: 'r',
    span: selection.span,
    separatesTwins: true,
    columns: selection.columns,
    labels: false,
    rows: dayRows,
    most,
  });
  const drawn = await source.engine.query(`${rowsSql(source, selection)} ${query}`);
  const ranking = rankFeatures(
    draft,
    readSample(draft, selection.columns, drawn.map(([, , payload]) => payload).join()),
  );
  const leading = topFeatures(model, ranking).slice(0, MOST_SAMPLED_FEATURES);
  const sampled = [
    ...selection.columns.slice(0, draft.outputs),
    ...leading.map((feature) => columns.findIndex(({ name }) => name === feature)),
  ];
  return { ...draft, ranking, sampled };
}
