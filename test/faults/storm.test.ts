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
const saysResolved = ({ text }) => text.includes('resolved');
const columnOf = (card) => /`(charges|tenure)`/.exec(words(card))?.[1];

function expectAlertsShown({ office, visited }, judged) {
  for (const model of MODELS.filter((one) => openOn(one, judged))) {
    const open = cardsOf(office, 'incident', model).filter(({ text }) => !text.includes('resolved'));
    expect(open.map(columnOf), `${model.name} on day ${judged}`).toEqual(openOn(model, judged));
  }
  const early = visited.filter((time) => time.startsWith(day(judged + 1))).length;
  for (const channel of [CHANNEL, OTHER_CHANNEL]) {
    const { length } = office.posts(`digest/${channel}/${day(judged + 1)}`, channel);
    expect(length >= 1 && length <= 1 + early, `${length} digests of day ${judged}`).toBe(true);
  }
}

async function expectEachSaidOnce({ office, visited }, judged) {
  const closings = await office.audit('incident.closed');
  const posts = office.slack.calls.filter(({ method }) => method === 'chat.postMessage').map(({ args }) => args);
  const { messages } = office.slack.workspace;
  const owed = await office.store.query("select key, content->>'text' as text from outbox");
  // A message whose blocks Slack refused carries their words under its own text.
  const listed = (all) => all.map(({ key, text }) => `${key} ${text.split('\n')[0]}`).sort();
  expect(listed(messages.map((message) => ({ ...message, key: keyOf(message) })))).toEqual(listed(owed));
  expect(await office.audit('delivery')).toEqual([]);
  expect(repeats(messages.filter(({ thread_ts }) => thread_ts).map((one) => one.thread_ts + words(one)))).toEqual([]);
  for (const model of MODELS) {
    const episodes = episodesBy(model, judged);
    const incidents = cardsOf(office, 'incident', model);
    // An incident that a wrong clock closed early is opened again.
    const closedEarly = closings.filter((entry) => entry.model === model.name && visited.includes(entry.at)).length;
    for (const column of ['charges', 'tenure']) {
      const { length } = incidents.filter((card) => columnOf(card) === column);
      expect(length).toBeGreaterThanOrEqual(Math.min(...episodes[column]));
      expect(length).toBeLessThanOrEqual(Math.max(...episodes[column]) + closedEarly);
    }
    expect(episodes.tenure).toContain(cardsOf(office, 'review', model).length);
    for (const card of incidents.filter(saysResolved)) {
      const wasOverWhenPosted = posts.some(
        (post) => JSON.parse(post.metadata).event_payload.key === keyOf(card) && saysResolved(post),
      );
      expect(wasOverWhenPosted ? [0, 1] : [1], card.text).toContain(office.replies(card).filter(saysResolved).length);
    }
  }
}

function expectEachPagedOnce({ office, pager: { alerts } }) {
  const cards = [CHANNEL, OTHER_CHANNEL].flatMap((channel) => office.posts('incident', channel));
  expect(repeats(alerts.map(({ key }) => key))).toEqual([]);
  expect(alerts.length).toBeLessThanOrEqual(cards.length);
  const open = cards.filter((card) => !saysResolved(card)).length;
  expect(alerts.filter(({ status }) => status !== 'resolved')).toHaveLength(open);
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
      if (settled) expectAlertsShown(storm, judged);
      if (settled) expectEachPagedOnce(storm);
    }

    await expectEachSaidOnce(storm, judged);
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
