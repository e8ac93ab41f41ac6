import { addDays } from '../../src/days/days.js';

export const FIRST_DAY = '2025-09-01';
const REFERENCE_ROWS = 100_000;
const NUMBERS = ['random() * 100', 'exp(random() * 5)', 'floor(random() * random() * 12)', 'random() - random()'];

const SERIES = {
  postgres: (rows) => `generate_series(0, ${rows - 1}) series (i)`,
  parquet: (rows) => `generate_series(0, ${rows - 1}) series (i)`,
  trino: (rows) =>
    `(select a * 1000 + b as i from unnest(sequence(0, ${Math.ceil(rows / 1000) - 1})) x (a), unnest(sequence(0, 999)) y (b)) series`,
};

const TASKS = {
  binary: { columns: 's as score, case when r < s then 1 else 0 end as label', predictions: { score: 'score' } },
  multiclass: {
    columns:
      "s as score, (1 - s) * 0.7 as other, (1 - s) * 0.3 as third, case when r < s then 'a' when r < 0.7 + 0.3 * s then 'b' else 'c' end as label",
    predictions: { score: { a: 'score', b: 'other', c: 'third' } },
  },
  regression: {
    columns: '100 * s as score, 100 * s + 40 * s * (r - 0.5) as label',
    predictions: { prediction: 'score' },
  },
};

/** A third of the features are categories. */
export function featuresOf({ features = 8 }) {
  return Array.from({ length: features }, (_, index) =>
    index % 3 === 2
      ? {
          name: `c${index}`,
          type: 'categorical',
          sql: `'kind ' || cast(cast(floor(random() * ${3 + (index % 4)}) as integer) as varchar)`,
        }
      : { name: `n${index}`, type: 'numeric', sql: NUMBERS[index % 4] },
  );
}

/** Two reference weeks, and then `weeks` of `rows` each, in order of time. */
export function rowsSql(shape) {
  const { engine = 'postgres', rows, weeks = 2, task = 'binary', json } = shape;
  const features = featuresOf(shape);
  const columns = json
    ? `jsonb_build_object(${features.map(({ name, sql }) => `'${name}', ${sql}`)}) as features`
    : features.map(({ name, sql }) => `${sql} as ${name}`);
  const period = (day, days, count, firstId) => `
    select ${firstId} + i as id, timestamp '${addDays(FIRST_DAY, day)} 00:00:00' + cast(floor(i * ${days * 86_400}.0 / ${count}) as integer) * interval '1' second as scored_at,
      ${TASKS[task].columns}, ${columns}
    from (select i, random() * random() as s, random() as r from ${SERIES[engine](count)}) drawn`;
  return `${period(0, 14, Math.min(2 * rows, REFERENCE_ROWS), 0)} union all ${period(14, 7 * weeks, weeks * rows, REFERENCE_ROWS)}`;
}

export function modelOf(shape, source) {
  const { task = 'binary', json, labelTable, retries, segments, delay = '0d' } = shape;
  return {
    task,
    owner: 'U0OWNER',
    predictions: {
      ...source,
      time: 'scored_at',
      ...TASKS[task].predictions,
      ...(labelTable || retries ? { id: 'id' } : {}),
    },
    labels: { label: 'label', delay, ...(labelTable ? { table: 'outcomes' } : {}) },
    reference: { from: FIRST_DAY, to: addDays(FIRST_DAY, 13) },
    features: Object.fromEntries(
      featuresOf(shape).map(({ name, type }) => [name, json ? { type, sql: `features->>'${name}'` } : type]),
    ),
    segments: segments ? ['c2'] : [],
  };
}

/** The least that reading a week costs: one sum or count for each column. */
export function bareScanSql(shape, relation, { from, to }) {
  const value = ({ name, type }) =>
    shape.json ? `(features->>'${name}')${type === 'numeric' ? '::float8' : ''}` : name;
  const sums = featuresOf(shape).map((feature) => `${feature.type === 'numeric' ? 'sum' : 'count'}(${value(feature)})`);
  if (shape.task === 'multiclass') sums.push('sum(other)', 'sum(third)');
  const labels = shape.labelTable ? 'join outcomes using (id)' : '';
  return `select sum(score), count(${labels ? 'outcomes.' : ''}label), ${sums} from ${relation} ${labels}
    where scored_at >= timestamp '${from} 00:00:00' and scored_at < timestamp '${addDays(to, 1)} 00:00:00'`;
}

/** The least that exact counts cost in PostgreSQL: one pass that bins each column, packed into as few keys as pay. */
export function countingOnlySql(shape, { from, to }) {
  const bucket = (name, edges, step) =>
    `width_bucket(${name}, '{${Array.from({ length: edges }, (_, edge) => (edge + 1) * step)}}'::float8[])`;
  const named = (wanted) => featuresOf(shape).flatMap(({ name, type }) => (type === wanted ? name : []));
  const deciles = named('numeric').map((name) =>
    bucket(name, 9, { n0: 10, n1: 5, n3: 0.05, n4: 10, n6: 1, n7: 0.05 }[name]),
  );
  const packed = (some) => some.reduce((key, next) => `(${key}) * 10 + ${next}`);
  const keys = [`${bucket('score', 999, 0.001)} * 2 + label`, packed(deciles.slice(0, 3)), packed(deciles.slice(3))];
  return `set local max_parallel_workers_per_gather = 0; set local jit = off; set local enable_sort = off;
    select count(*) from (select count(*) from (select ${keys.map((key, at) => `${key} as k${at}`)}, ${named('categorical')}
        from scores where scored_at >= '${from}' and scored_at < '${addDays(to, 1)}' offset 0) binned
      group by grouping sets (k0, k1, k2, (${named('categorical')}))) counted`;
}

export const weekOf = (number) => ({
  from: addDays(FIRST_DAY, 14 + 7 * number),
  to: addDays(FIRST_DAY, 20 + 7 * number),
});
