import { nextDown } from '../../stats/next-up.js';
import { type ColumnKind, type Counting, type Dialect, DRAW_RANGE } from '../engine.js';
import { standardQuote } from '../sql-text.js';

const KINDS: [RegExp, ColumnKind][] = [
  [/^U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?$/, 'integer'],
  [/^(FLOAT|DOUBLE|DECIMAL\(.*\))$/, 'float'],
  [/^BOOLEAN$/, 'boolean'],
  [/^VARCHAR$/, 'text'],
  [/^DATE$/, 'date'],
  [/^INTERVAL$/, 'interval'],
  [/^TIMESTAMP( WITH TIME ZONE|TZ_NS)$/, 'timestamptz'],
  [/^TIMESTAMP(_\w+)?$/, 'timestamp'],
];

export const kindOf = (type: string): ColumnKind => KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? 'other';

const doubles = (values: number[]): string => `cast('[${values}]' as double[])`;

/** A binary search over a list. Nested `case` would give the same, but DuckDB takes long to plan a thousand of them. */
function bucket(value: string, edges: number[]): string {
  const bits = edges.length.toString(2).length;
  const steps = Array.from({ length: bits }, (_, bit) => 2 ** (bits - 1 - bit));
  const advance = `lambda passed, step: passed + if(${doubles(edges)}[passed + step] <= ${value}, step, 0)`;
  return `case when ${value} is not null then list_reduce([${steps}], ${advance}, 0) end`;
}

function histogram(relation: string, { cell, columns }: Counting): string {
  // DuckDB's bins are closed on the right, and it adds a last one for whatever lies past the edges.
  const counts = columns.map(({ value, edges }) => {
    const ends = doubles(edges.map(nextDown));
    return `map_values(histogram(if(not isnan(${value}), ${value}, 1e300), ${ends}))`;
  });
  return `select cell, col, string_agg(bucket || ',' || n, ',') as payload
    from (select cell, col, unnest(range(len(counts))) as bucket, unnest(counts) as n
      from (select cell, unnest([${columns.map(({ index }) => index)}]) as col, unnest(lists) as counts
        from (select ${cell} as cell, [${counts.join(', ')}] as lists from ${relation} group by 1)))
    where n > 0 group by 1, 2`;
}

export const duckDbDialect: Dialect = {
  double: 'double',
  text: 'varchar',
  materialized: 'materialized',
  inlined: 'not materialized',
  fence: '',
  rowsPerStatement: 2_500_000,
  quote: standardQuote,
  spellFraction: (number) => `cast(${number} as varchar)`,
  parseTimestamp: (text) => `cast(${text} as timestamp)`,
  parseInstant: (text) => `cast(${text} as timestamptz)`,
  parseNumber: (text) => `try_cast(${text} as double)`,
  matches: (text, pattern) => `regexp_matches(${text}, ${pattern})`,
  inZone: (timestamp, zone) => `(${timestamp} at time zone ${standardQuote(zone)})`,
  epochSeconds: (instant) => `extract(epoch from ${instant})`,
  fromEpochSeconds: (seconds) => `to_timestamp(${seconds})`,
  md5: (text) => `md5(${text})`,
  hash: (text) => `(case when ${text} is not null then hash(${text}) >> 32 end)`,
  longHash: (text) => `(case when ${text} is not null then hash(${text}) end)`,
  draw: (numbers) =>
    `cast(hash(${numbers.reduce((seed, number) => `hash(${seed}, ${number})`)}) % ${DRAW_RANGE} as bigint)`,
  json: {
    from: ({ sql, kind }) => (kind === 'text' ? sql : `to_json(${sql})`),
    entries: (object, relation) => `select e.key as k,
        case when e.type in ('BIGINT', 'UBIGINT', 'DOUBLE') then 'number' else lower(e.type) end as t
      from (select (${object}) as o from ${relation}) objects, json_each(o) e where json_type(o) = 'OBJECT'`,
  },
  list: (text) => `string_agg(${text}, ',')`,
  bucket,
  histograms: (relation, countings) =>
    countings.filter(({ columns }) => columns.length > 0).map((counting) => histogram(relation, counting)),
};
