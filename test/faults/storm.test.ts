import { expect, it } from 'vitest';
import { verifyAudit } from '../../src/store/audit-log.js';
import { everythingIn } from '../store/contents.js';
import { hasPostgres } from '../support/database.js';
import { buttons, CHANNEL, day, OTHER_CHANNEL, RISK, RISK2, words } from '../support/office.js';
import { episodesBy, FIRST, MODELS, openOn } from './plan.js';
import { openStorm } from './storm.js';

const FAULTS = Number(process.env.FAULTS ?? 0);
const SEED = Number(process.env.SEED ?? 1);
const FEWEST_DAYS = 5;
const MOST_DAYS = FEWEST_DAYS + Math.ceil(FAULTS / 3);

const keyOf = (message) => message.metadata.event_payload.key;
const repeats = (items) => items.filter((item, index) => items.indexOf(item) !== index);
const cardsOf = (office, kind, { name, channel }) => office.posts(`${kind}/${channel}/${name}/`, channel);
const columnOf = (card) => /`(charges|tenure)`/.exec(words(card))?.[1];

function expectAlertsShown(office, judged) {
  for (const model of MODELS.filter((one) => openOn(one, judged))) {
    const open = cardsOf(office, 'incident', model).filter(({ text }) => !text.includes('resolved'));
    expect(open.map(columnOf), `${model.name} on day ${judged}`).toEqual(openOn(model, judged));
  }
  for (const channel of [CHANNEL, OTHER_CHANNEL])
    expect(office.posts(`digest/${channel}/${day(judged + 1)}`, channel), `digest of day ${judged}`).toHaveLength(1);
}

async function expectEachSaidOnce(office, judged) {
  const { messages } = office.slack.workspace;
  const owed = await office.store.query("select key, content->>'text' as text from outbox");
  const listed = (all) => all.map(({ key, text }) => `${key} ${text}`).sort();
  expect(listed(messages.map((message) => ({ ...message, key: keyOf(message) })))).toEqual(listed(owed));
  expect(await office.audit('delivery')).toEqual([]);
  expect(repeats(messages.filter(({ thread_ts }) => thread_ts).map((one) => one.thread_ts + words(one)))).toEqual([]);
  for (const model of MODELS) {
    const episodes = episodesBy(model, judged);
    const incidents = cardsOf(office, 'incident', model);
    for (const column of ['charges', 'tenure'])
      expect(episodes[column]).toContain(incidents.filter((card) => columnOf(card) === column).length);
    expect(episodes.tenure).toContain(cardsOf(office, 'review', model).length);
    for (const card of incidents.filter(({ text }) => text.includes('resolved')))
      expect(office.replies(card).filter(({ text }) => text.includes('resolved'))).toHaveLength(1);
  }
}

async function expectOnlyApprovedCalls(office, submitted) {
  const calls = office.pipeline.calls.map((call) => ({ ...call, ...JSON.parse(call.body) }));
  const decided = [...(await office.audit('review.approved')), ...(await office.audit('review.rejected'))];
  const keys = [];
  for (const model of MODELS) {
    for (const card of cardsOf(office, 'review', model)) {
      const review = keyOf(card).split('/').at(-1);
      const own = calls.filter((call) => call.model === model.name && call.review === review);
      const entries = decided.filter((entry) => entry.model === model.name && entry.detail.review === Number(review));
      expect([entries.length, buttons(card)]).toEqual([1, []]);
      const [{ actor, reason, kind, detail }] = entries;
      const decision = kind === 'review.approved' ? 'approve' : 'reject';
      expect([RISK, RISK2]).toContain(actor);
      expect(submitted).toContainEqual({ user: actor, reason, decision, key: keyOf(card) });
      expect(words(card)).toContain(reason);
      expect(own.some(({ status }) => status === 202)).toBe(decision === 'approve');
      if (decision === 'reject') continue;
      expect(new Set(own.map(({ body }) => body)).size).toBe(1);
      expect(own[0]).toMatchObject({ approved_by: actor, reason, idempotency_key: detail.idempotencyKey });
      expect(office.replies(card).filter(({ text }) => text.includes('pipeline accepted'))).toHaveLength(1);
      keys.push(detail.idempotencyKey);
    }
  }
  expect([...new Set(calls.map(({ headers }) => headers['idempotency-key']))].sort()).toEqual(keys.sort());
  expect(calls.filter((call) => call.headers['idempotency-key'] !== call.idempotency_key)).toEqual([]);
  return { approvals: keys.length, rejections: decided.length - keys.length, calls: calls.length };
}

it.skipIf(!hasPostgres)(
  'loses nothing, repeats nothing and retrains only on approval, whatever fails',
  async () => {
    const storm = await openStorm(SEED, FIRST + MOST_DAYS + 1);
    const { office, counts } = storm;
    const faults = () => Object.values(counts).reduce((sum, amount) => sum + amount, 0);
    let [judged, settled] = [FIRST - 1, false];
    while (!settled || judged + 1 < FIRST + FEWEST_DAYS || faults() < FAULTS) {
      judged++;
      const early = judged < FIRST + FEWEST_DAYS;
      settled = await storm.live(judged, { disasterChance: early ? 1 : 0.7, mayCutShort: settled && !early });
      if (settled) expectAlertsShown(office, judged);
    }

    await expectEachSaidOnce(office, judged);
    const decisions = await expectOnlyApprovedCalls(office, storm.submitted);
    expect(Math.min(decisions.approvals, decisions.rejections)).toBeGreaterThan(0);
    const audit = await verifyAudit(office.store);
    expect(audit).toMatchObject({ intact: true });
    const written = [storm.log(), JSON.stringify(office.slack.calls), await everythingIn(office.store)].join();
    expect(storm.secrets.filter((secret) => written.includes(secret))).toEqual([]);
    expect(storm.log()).not.toContain('Driftwatch has crashed');

    const posts = (kind) => office.posts(kind).length + office.posts(kind, OTHER_CHANNEL).length;
    const outcome = { days: judged + 1 - FIRST, incidents: posts('incident'), digests: posts('digest'), ...decisions };
    const messages = office.slack.workspace.messages.length;
    if (FAULTS) console.log({ seed: SEED, faults: faults(), ...counts, ...outcome, messages, entries: audit.head.seq });
  },
  120_000 + FAULTS * 2000,
);
