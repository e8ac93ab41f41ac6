import { expect, test } from 'vitest';
import { addDays } from '../../src/days/days.js';
import { loadTimeline } from '../../src/history/load-timeline.js';
import { setReference } from '../../src/references/choose-reference.js';
import { LATER, newSite, WEEK } from '../support/site.js';

const day = (number) => addDays('2026-03-02', number);
const predictions = { version: 'release' };
const now = new Date('2030-01-01');
const baselinesOf = ({ tracks }) => Object.fromEntries(tracks.map(({ version, baseline }) => [version, baseline]));

test('a version inherits from the one that it followed, whichever reference was built last', async () => {
  // The names do not sort in the order of release.
  const release = "(array['z', 'z', 'y', 'y', 'x', 'w', 'v'])[d / 7 + 1]";
  const site = await newSite({ days: 49, columns: { release }, model: { predictions } });
  const load = async () =>
    baselinesOf(await loadTimeline(site.sources, site.model, { from: day(28), to: day(48) }, { now }));
  const set = (version, from, to) =>
    setReference(site.sources, site.model, {
      version,
      span: { from: day(from), to: day(to) },
      actor: 'U0OWNER',
      reason: 'New.',
      now,
    });

  const first = await load();
  expect([first.x, first.w, first.v, first.z].map((baseline) => baseline === first.y)).toEqual([
    true,
    true,
    true,
    false,
  ]);
  await set('w', 35, 41);
  await set('z', 0, 6);
  const second = await load();
  expect([second.x === second.y, second.v === second.w, second.w.span.from]).toEqual([true, true, day(35)]);
});

test("the reference's own days are read once, and are each version's history", async () => {
  const site = await newSite({ columns: { release: "'v' || d / 14" }, model: { predictions } });
  const { tracks } = await loadTimeline(site.sources, site.model, WEEK, { now: LATER });
  expect(tracks.map(({ version, days }) => [version, days.size])).toEqual([
    ['v0', 14],
    ['v1', 14],
    ['v2', 7],
  ]);
  expect(site.queries.filter((sql) => sql.includes("'totals'"))).toHaveLength(3);
});

test('a reference may hold more versions than can run at once, and a question costs the store no query for each', async () => {
  const options = { days: 180, where: 'i < 30', columns: { release: "'v' || d" } };
  const site = await newSite({ ...options, model: { predictions, reference: { from: day(0), to: day(21) } } });
  const ask = (store) =>
    loadTimeline(
      { ...site.sources, store },
      site.model,
      { from: day(22), to: day(179) },
      { now, only: { history: [], segments: false } },
    );
  await ask(site.sources.store);
  const asked = [];
  const { tracks } = await ask({ query: (...args) => asked.push(args) && site.sources.store.query(...args) });
  expect([tracks.length, new Set(tracks.map(({ baseline }) => baseline)).size]).toEqual([158, 1]);
  expect([...tracks[0].baseline.days.keys()]).toEqual([day(21)]);
  expect(asked.length).toBeLessThan(15);
});

test('a column with too many versions on one day is refused', async () => {
  const site = await newSite({ columns: { release: 'i' }, model: { predictions } });
  await expect(site.backtest()).rejects.toThrow(/400 values at once/);
});
