import { UserError } from '../config/errors.js';
import { classesOf } from '../config/model.js';
import type { Outcomes } from '../profile/profile.js';
import { asText, type Field } from './fields.js';
import type { Inspected } from './inspect.js';
import { columnRoles, needsParsing, rowsSql, type Selection } from './rows.js';
import { taskSql } from './task-sql.js';

// A class may be too rare to have been seen. It is taken for misspelt once this share of labels names no class.
const STRAY_LABELS = 0.01;

/** Refuses a `positive` or a class that no label in the whole source matches, given the reference's `outcomes`. */
export async function refuseUnmatchedLabels(source: Inspected, outcomes: Outcomes = {}): Promise<void> {
  const { model, engine, labels } = source;
  const { invalid = 0, labelled = 0 } = outcomes;
  if (!labels || !model.labels?.label || labelled === 0) return;
  const { label, positive } = model.labels;
  const [read, relation] = [taskSql(model, engine.dialect).read(labels.value), labels.relation ?? source.relation];
  if (model.task === 'binary' && positive !== undefined) {
    if ((await engine.query(`select 1 from ${relation} where ${read} = 1 limit 1`)).length > 0) return;
    throw new UserError(
      `No label of ${model.name} is "${positive}", so they would be all of one class. Set labels.positive to the value of column "${label}" that means yes.`,
    );
  }
  if (model.task !== 'multiclass' || invalid <= STRAY_LABELS * labelled) return;
  const found = (await engine.query(`select distinct ${read} from ${relation}`)).map(([place]) => String(place));
  const absent = classesOf(model).find((_, place) => !found.includes(String(place)));
  if (absent === undefined || !found.includes(String(classesOf(model).length))) return;
  throw new UserError(
    `No label of ${model.name} is "${absent}", and some are none of its classes. Spell the classes under "score" as column "${label}" does.`,
  );
}

/** Beside `positive`, a decision in other words reads as no. It shows as decisions that differ, of which none is yes. */
export async function hasUnmatchedDecisions(source: Inspected, selection: Selection): Promise<boolean> {
  const { model, engine, decision, relation } = source;
  if (!decision || model.task !== 'binary' || model.labels?.positive === undefined) return false;
  const read = taskSql(model, engine.dialect).readDecision(decision);
  if ((await engine.query(`select 1 from ${relation} where ${read} = 1 limit 1`)).length > 0) return false;
  const extra = { word: `nullif(lower(trim(${asText(engine.dialect, decision)})), '')` };
  const rows = rowsSql(source, { ...selection, columns: [], extra });
  return Number((await engine.query(`${rows} select count(distinct word) from r`))[0]?.[0]) > 1;
}

/** For a feature in which no number was found: refuses it if it holds something else, which would read as missing. */
export async function refuseNonNumbers(source: Inspected, selection: Selection, index: number): Promise<void> {
  const { model, engine } = source;
  const name = columnRoles(model)[index]?.name as string;
  if (!needsParsing(source, index) || !model.features.some((feature) => feature.name === name)) return;
  const extra = { word: `lower(trim(${asText(engine.dialect, source.columns.get(name) as Field)}))` };
  const found = await engine.query(`${rowsSql(source, { ...selection, columns: [], extra })}
    select 1 from r where word not in ('', 'null', 'none', 'na', 'n/a', 'nan') limit 1`);
  if (found.length === 0) return;
  throw new UserError(
    `Feature "${name}" of ${model.name} is numeric, but none of its values is a number. Make it categorical, or give it "sql" that casts it to a number, a date or an interval.`,
  );
}
