import { scoreSubject } from '../config/catalog.js';
import { asNumber, asText, type Field, isFiniteSql, literal } from './fields.js';
import type { Inspected } from './inspect.js';
import { taskSql } from './task-sql.js';

// A holdout is made before the model serves, so it lacks what serving adds. The live log supplies that.

/** The first version in the log that has no reference of its own. Later ones inherit from it. */
export async function firstVersion({ engine, model, relation, time, version }: Inspected): Promise<string> {
  const { dialect } = engine;
  const name = `coalesce(${asText(dialect, version as Field)}, '')`;
  const others = Object.keys(model.versionReferences).map((own) => ` and ${name} <> ${dialect.quote(own)}`);
  const at = (time as Field).sql;
  const [[first = ''] = []] = await engine.query(
    `select ${name} from ${relation} where ${at} is not null${others.join('')} group by 1 order by min(${at}), 1 limit 1`,
  );
  return String(first);
}

/** What the log's decisions would be on a holdout's scores. Nothing, unless they follow one cutoff. */
export async function decisionByCutoff(live: Inspected, holdout: Inspected): Promise<Field | undefined> {
  const scoreOf = ({ engine, columns }: Inspected): string =>
    asNumber(engine.dialect, columns.get(scoreSubject(null)) as Field);
  const { engine, model, relation } = live;
  const [score, decided] = [scoreOf(live), taskSql(model, engine.dialect).readDecision(live.decision as Field)];
  const [[passed = null, flagged = null] = []] = await engine.query(
    `select max(case when ${decided} = 0 then ${score} end), min(case when ${decided} = 1 then ${score} end)
      from ${relation} where ${isFiniteSql(engine.dialect, score)}`,
  );
  // They are equal where scores were rounded after the decision.
  if (passed === null || flagged === null || Number(passed) > Number(flagged)) return undefined;
  return { sql: `(${scoreOf(holdout)} >= ${literal(holdout.engine.dialect, Number(flagged))})`, kind: 'boolean' };
}
