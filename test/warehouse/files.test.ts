import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { openDuckDb } from '../../src/warehouse/duckdb/engine.js';
import { RejectedSql } from '../../src/warehouse/engine.js';
import { duckDb, scratchFolder } from './tables.js';

const folder = scratchFolder();
const engine = await openDuckDb(60_000);
afterAll(() => engine.close());

const READING = {
  uses: Object.entries({ id: 'key', at: 'time', amount: 'number', plan: 'category' }),
  sql: '',
  zones: { days: 'UTC', clock: 'UTC' },
};
const HEADER = 'id,at,amount,plan\n';
const CLEAN = `${HEADER}1,2026-02-01 09:30:00,1234.5,café\n2,2026-02-13 21:00:00,-0.25,3\n`;
const ROWS = [
  ['1', '2026-02-01 09:30', 1234.5, 'café'],
  ['2', '2026-02-13 21:00', -0.25, '3'],
];
const timed = (first, second) => CLEAN.replace('2026-02-01 09:30:00', first).replace('2026-02-13 21:00:00', second);
let saved = 0;

function save(content, name = `log${saved++}.csv`) {
  const file = path.join(folder, name);
  fs.writeFileSync(file, content);
  return file;
}
const relation = (file, options = {}) => engine.relation({ kind: 'file', file, ...options }, READING);
const read = async (file, options?) =>
  engine.query(
    `select id, strftime(p.at, '%Y-%m-%d %H:%M'), amount, plan from ${await relation(file, options)} p order by 1`,
  );

test.each(
  Object.entries({
    'a byte-order mark, CRLF and capitals': `\uFEFF${CLEAN.replace(HEADER, 'ID, At,AMOUNT,Plan\n').replaceAll('\n', '\r\n')}`,
    'semicolons and decimal commas':
      'id;at;amount;plan\n1;01.02.2026 09:30;1.234,5;café\n2;13.02.2026 21:00;-0,25;3,0\n',
    'a title': `Scores, February\n\n${CLEAN}`,
    'a padded title and empty rows': `Scores,,,\n,,,\n${CLEAN}\n,,,\n`,
    'a repeated header': CLEAN.replace('\n2', `\n${HEADER}2`),
    'money and per cent': CLEAN.replace('1234.5', '"$1,234.50"').replace('-0.25', '-25%'),
    'American times': timed('2/1/2026 9:30 AM', '2/13/2026 9:00 PM'),
    'month names': timed('1 Feb 2026 09:30', '"February 13, 2026 21:00:00"'),
    offsets: timed('2026-02-01T15:00:00+05:30', '2026-02-13T21:00Z'),
    'Unix times': timed('1769938200', '1771016400000'),
    'a half-written last line': `${CLEAN}3,2026-0`,
    'a half-written quoted value': `${CLEAN}3,2026-02-14,1,"ba`,
    'mixed line endings': CLEAN.replace('café\n', 'café\r\n'),
    'UTF-16 and tabs': Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t').replaceAll('\n', '\r\n')}`, 'utf16le'),
    'UTF-16 and a half-written last line': Buffer.from(`\uFEFF${CLEAN}3,2026-0`, 'utf16le'),
    'a second header after a byte-order mark': CLEAN.replace('\n2', `\n\uFEFF${HEADER}2`),
    'a byte-order mark before a row': CLEAN.replace('\n2', '\n\uFEFF"2"'),
    'times as digits': timed('202602010930', '2026021321'),
    'no final line break': CLEAN.trimEnd(),
  }),
)('a file with %s reads like the clean one', async (_, content) => {
  expect(await read(save(content))).toEqual(ROWS);
});

test.each([
  [
    timed('01/02/2026', '03/02/2026'),
    /row 2: "01\/02\/2026" in column "at" could be either of two days. Set date_order/,
  ],
  [timed('2026-02-01', 'yesterday'), /row 3: "yesterday" in column "at" is not a date/],
  [`${HEADER}1,2026-02-01,1.234,a\n`, /row 2: "1.234" in column "amount" could have a decimal or a thousands mark/],
  [`${HEADER}1,2026-02-01,high,a\n`, /"high" in column "amount" is not a number/],
  [CLEAN.replace('\n2', '\n1.23E+17'), /row 3: "1.23E\+17" .* rounded/],
  [CLEAN.replace('\n2', '\n9,2026-02-02\n2'), /row 3: it does not have the 4 values/],
  [Buffer.from(CLEAN, 'latin1'), /not UTF-8.*encoding: windows-1252/],
  [gzipSync(CLEAN), /compressed with gzip.*End it in \.gz/],
  ['{"id": 1, "at": "2026-02-01"}\n', /it is JSON.*\.jsonl/],
  ['', /is empty/],
])('a file in doubt is refused, with the cause (%#)', async (content, message) => {
  await expect(read(save(content))).rejects.toThrow(message);
});

test('options settle what a file leaves in doubt', async () => {
  const file = save(`${HEADER}1,01/02/2026,1.234,a\n`);
  expect(await read(file, { dateOrder: 'dmy', decimal: ',' })).toEqual([['1', '2026-02-01 00:00', 1234, 'a']]);
  expect(await read(file, { dateOrder: 'mdy', decimal: '.' })).toEqual([['1', '2026-01-02 00:00', 1.234, 'a']]);
});

test('a file is read in the encoding that is given, unless it declares its own', async () => {
  const encoding = 'windows-1252';
  const excel = Buffer.from(CLEAN.replace('café', 'café\x92\x80'), 'latin1');
  expect((await read(save(excel), { encoding }))[0][3]).toBe('café’€');
  expect((await read(save(gzipSync(excel), 'excel.csv.gz'), { encoding }))[0][3]).toBe('café’€');
  expect(await read(save(`\uFEFF${CLEAN}`), { encoding })).toEqual(ROWS);
});

test.each(['csv', 'parquet'])('a partitioned folder of %s is read without its unfinished files', async (format) => {
  const out = path.join(folder, `_out_${format}`);
  await duckDb(`copy (select 1 as id, date '2026-02-01' as "at", 2.5 as amount, 'a b' as plan) to '${out}'
    (format ${format}, partition_by ("at", plan))`);
  fs.cpSync(path.join(out, 'at=2026-02-01'), path.join(out, '_temporary/at=2026-02-01'), { recursive: true });
  fs.writeFileSync(path.join(out, '_SUCCESS'), 'done');
  for (const file of [out, `${out}/**/*.${format}`])
    expect((await read(file)).map(String)).toEqual(['1,2026-02-01 00:00,2.5,a b']);
  fs.cpSync(path.join(out, '_SUCCESS'), path.join(out, '_delta_log/0.json'));
  await expect(read(out)).rejects.toThrow('Delta');
});

test('Parquet files that differ in types are each read by their own', async () => {
  const write = (name, columns) => duckDb(`copy (select ${columns}) to '${path.join(folder, `mixed${name}.parquet`)}'`);
  await write(1, `1::double as id, timestamp '2026-02-01 09:00' as "at", 1 as amount`);
  await write(2, `'2' as id, '2026-02-01 14:00:00+00'::timestamptz_ns as "AT", '2' as amount`);
  await write(3, `3 as id, '1 Feb 2026 9:00 AM' as "at"`);
  await write(4, `4 as id, 1769954400000 as "at", 4.5 as amount`);
  const zones = { days: 'UTC', clock: 'America/New_York' };
  const mixed = () => engine.relation({ kind: 'file', file: path.join(folder, 'mixed*') }, { ...READING, zones });
  expect(await engine.query(`select id, hour(p.at), amount from ${await mixed()} p order by 1`)).toEqual([
    ['1', 14n, 1],
    ['2', 14n, 2],
    ['3', 14n, null],
    ['4', 14n, 4.5],
  ]);
  await write(5, '5 as id');
  await expect(mixed()).rejects.toThrow('mixed5.parquet has no column "at"');
  await write(5, `5 as id, 'soon' as "at"`);
  await expect(mixed()).rejects.toThrow('mixed5.parquet, row 1: "soon" in column "at" is not a date');
  save('PAR1 and no more', 'mixed5.parquet');
  await expect(mixed()).rejects.toThrow('mixed5.parquet: it is not Parquet');
});

test('junk far down a numeric column is one missing value', async () => {
  const file = save(`${HEADER}${'1,2026-02-01,2,a\n'.repeat(25_000)}2,2026-02-01,oops,a\n3,2026-02-01,0.5,a\n`);
  expect(await engine.query(`select count(*) - count(amount), sum(amount) from ${await relation(file)}`)).toEqual([
    [1n, 50_000.5],
  ]);
});

test('a glob matches columns by name, across formats, and sees appended rows and new files', async () => {
  const [first, glob] = [
    save(`${HEADER}1,2026-02-01 09:30:00,1234.5,café\n2,2026-02-13 2`, 'part1.csv'),
    path.join(folder, 'part*'),
  ];
  expect(await read(glob)).toEqual([ROWS[0]]);
  fs.appendFileSync(first, '1:00:00,-0.25,3\n');
  expect(await read(glob)).toEqual(ROWS);
  save(gzipSync('AT;extra;id;amount\n2026-02-14;x;3;7\n'), 'part2.csv.gz');
  save('{"id":4,"at":"2026-02-15","plan":"b"}\n{"id":5,"at', 'part3.jsonl');
  expect(await read(glob)).toEqual([...ROWS, ['3', '2026-02-14 00:00', 7, null], ['4', '2026-02-15 00:00', null, 'b']]);
  save('id,amount\n6,1\n', 'part3.jsonl.csv');
  fs.rmSync(path.join(folder, 'part3.jsonl'));
  await expect(read(glob)).rejects.toThrow('part3.jsonl.csv has no column "at"');
});

test('a large file, which is parsed aside, keeps its rows and types', async () => {
  const file = save(CLEAN + `3,2026-02-14 08:00:00,2,${'a'.repeat(10_000)}\n`.repeat(5100));
  const table = await relation(file);
  expect(await engine.query(`select count(*), sum(amount), min(p.at)::varchar from ${table} p`)).toEqual([
    [5102n, 11_434.25, '2026-02-01 09:30:00+00'],
  ]);
});

test('an unchanged file is not parsed again', async () => {
  const file = save(CLEAN);
  fs.utimesSync(file, 1000, 1000);
  await read(file);
  fs.writeFileSync(file, 'x'.repeat(fs.statSync(file).size));
  fs.utimesSync(file, 1000, 1000);
  expect(await read(file)).toEqual(ROWS);
});

test('Parquet is read in place', async () => {
  const file = path.join(folder, 'a.parquet');
  await duckDb(`copy (select date '2026-01-01' + i::int as day from range(9) r(i)) to '${file}'`);
  const count = `select count(*) from ${await relation(file)} where day >= date '2026-01-08'`;
  expect(await engine.query(count)).toEqual([[2n]]);
  expect(
    String(await engine.query(`select count(*) from duckdb_views() where view_name = '${await relation(file)}'`)),
  ).toBe('1');
});

test('only one SELECT runs, and no extension is fetched', async () => {
  const written = path.join(folder, 'written.csv');
  for (const sql of [`copy (select 1) to '${written}'`, `select 1; copy (select 1) to '${written}'; select 2`])
    await expect(engine.query(sql)).rejects.toBeInstanceOf(RejectedSql);
  expect(fs.existsSync(written)).toBe(false);
  const settings = ['autoinstall', 'autoload'].map((name) => `current_setting('${name}_known_extensions')`);
  expect(await engine.query(`select ${settings}`)).toEqual([[false, false]]);
});

test('a path that matches nothing is named', async () => {
  await expect(read(path.join(folder, 'absent/*.csv'))).rejects.toThrow(/No file matches .*absent/);
});

const ENDLESS = 'select sum(sin(n)) from range(1000000000000) r (n)';

test('a statement that passes the timeout is ended, and the next one runs', async () => {
  const hasty = await openDuckDb(500);
  onTestFinished(() => hasty.close());
  await expect(hasty.query(ENDLESS)).rejects.toThrow('maximum execution time');
  expect(await hasty.query('select 1')).toEqual([[1]]);
});

test('closing ends a statement, however far it has got', async () => {
  for (let turns = 0; turns < 1000; turns += 1 + Math.floor(turns / 4)) {
    const closing = await openDuckDb(20_000);
    const failure = closing.query(ENDLESS).catch((error) => error.message);
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    await closing.close();
    expect(await failure).toMatch(/Interrupted/);
  }
});
