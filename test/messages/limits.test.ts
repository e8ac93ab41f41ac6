import { describe, expect, it } from 'vitest';
import { HEALTHS } from '../../src/account/account.js';
import { seriesKey } from '../../src/account/history.js';
import { MEASURES } from '../../src/account/readings.js';
import { CHECK_IDS } from '../../src/config/catalog.js';
import { addDays } from '../../src/days/days.js';
import { muteOf } from '../../src/incidents/mutes.js';
import * as answers from '../../src/messages/answers.js';
import { blockProblems, LIMITS, viewProblems } from '../../src/messages/block-limits.js';
import { note } from '../../src/messages/blocks.js';
import { digestMessage, digestReplies } from '../../src/messages/digest.js';
import { fallbacksOf } from '../../src/messages/fallbacks.js';
import { decisionForm, referenceForm, requestForm, signalsForm } from '../../src/messages/forms.js';
import { homeView } from '../../src/messages/home.js';
import { incidentDetail, incidentMessage } from '../../src/messages/incident.js';
import { newsMessage } from '../../src/messages/news.js';
import { measuredAnswer, performanceAnswer } from '../../src/messages/performance.js';
import { callMessage, reviewMessage } from '../../src/messages/review.js';
import { loadWording } from '../../src/messages/wording.js';
import { buttonsOf } from '../../src/sandbox/slack/user-actions.js';

const say = loadWording();
const times = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));
const [DAY, AT, SPAN] = ['2026-04-12', '2026-04-13T09:00:00Z', { from: '2026-04-06', to: '2026-04-12' }];

// Ampersands grow fivefold when they are escaped.
describe.each([
  ['words', 'long text '],
  ['ampersands', '&'],
])('200 models, 500 features and 4,000 characters of %s', (_, filler) => {
  const text = (length) => filler.repeat(length).slice(0, length);
  const reason = text(4000);
  const name = (index) => `${index}${text(250).replaceAll(' ', '_')}`;
  const act = { by: 'U0RISK', name: name(0), at: AT, reason };
  const result = (index, check = 'psi') => ({
    ...SPAN,
    check,
    subject: name(index),
    version: name(0),
    rows: 1e9,
    value: 1e12,
    baseline: 1,
    interval: [0, 2e12],
    status: 'breach',
    reason,
    limit: { side: 'above', value: 0.2 },
    severity: 3,
  });
  const threshold = (index) => ({
    id: `psi ${index}`,
    check: 'psi',
    subject: name(index),
    above: 0.2,
    why: reason,
    action: reason,
    opensReview: true,
    owner: 'S0RISK',
    reviewBy: DAY,
    version: 2,
  });
  const findings = times(500, (index) => {
    const breach = result(index, CHECK_IDS[(index + 14) % CHECK_IDS.length]);
    const finding = { key: String(index), since: DAY, breach, latest: breach, threshold: threshold(index % 100) };
    return index > 400 ? { ...finding, mute: muteOf(finding, { ...act, by: `U${index}` }, new Date(AT)) } : finding;
  });
  const moves = times(3, () => ({ where: reason, before: 0.1, after: 0.9 }));
  const diagnosis = {
    failure: 'input_drift',
    began: DAY,
    labelledThrough: DAY,
    rankedByUs: true,
    moved: times(500, (index) => ({ feature: name(index), psi: 1, moves })),
    drivers: times(500, (index) => ({ feature: name(index), share: 0.1 })),
    segment: { column: name(0), value: reason, share: 0.9 },
    spend: { flagged: 1e9, amount: 4e10, currency: 'USD' },
  };
  const byMeasure = (make) => Object.fromEntries(MEASURES.map((measure) => [measure, make(measure)]));
  const ledger = {
    measures: byMeasure((measure) => result(0, measure)),
    history: { [seriesKey(result(0))]: times(30, (offset) => [addDays(DAY, offset - 30), offset, 1, 'above']) },
    leftOut: times(84, (offset) => addDays(DAY, offset)),
    moved: times(3, (index) => result(index)),
    metrics: times(200, (index) => ['estimated', 'realised', 'gap'].map((check) => result(index, check))).flat(),
    watching: [],
  };
  const each = (index) => ({
    model: name(index),
    owner: `U${index}OWNER`,
    findings,
    failure: { of: 'checks', message: reason },
  });
  const incidents = times(200, (index) => ({
    ...each(index),
    thread: `incident/C0/${name(0)}/1`,
    openedAt: AT,
    opening: { findings },
    past: findings,
    actions: times(50, (by) => ({ ...act, by: `U${by}`, did: 'snooze' })),
    diagnosis,
  }));
  const news = times(200, (index) => ({
    ...each(index),
    started: findings.slice(index),
    worsened: findings,
    woken: findings,
    recovered: findings,
    superseded: findings.map((finding) => ({ ...finding, supersededBy: name(0) })),
    moved: findings,
    passed: findings,
    revised: [DAY],
  }));
  const threads = times(200, () => ({ date: DAY, kind: 'input_drift', status: 'expired', ended: DAY }));
  const summaries = times(200, (index) => ({
    ...each(index),
    hasLabels: true,
    health: HEALTHS[index % HEALTHS.length],
    was: 'breach',
    through: DAY,
    ...ledger,
    thread: incidents[0].thread,
    review: { key: incidents[0].thread, expiresAt: AT },
    snoozes: [findings[499].mute],
    overdue: [threshold(index)],
  }));
  const review = {
    model: name(0),
    number: 1,
    edition: 1,
    channel: 'C0',
    status: 'open',
    expiresAt: AT,
    requested: act,
    approvals: [act],
    evidence: { day: DAY, findings, measures: Object.values(ledger.measures), diagnosis },
    call: { status: 'failed', attempts: 6, outcome: reason },
  };
  const model = { review: { approvers: times(200, (index) => `U${index}RISK`), approvals: 2 } };
  const alerts = times(1000, (index) => ({ ...result(index), date: addDays(DAY, Math.floor(index / 5)) }));
  const thresholds = times(500, threshold);
  const history = times(50, (version) => ({
    threshold: 'psi 0',
    version,
    since: new Date(AT),
    definition: threshold(0),
  }));
  const drifts = times(500, (index) => ({
    feature: name(index),
    psi: result(index),
    beside: [result(index, 'null_rate')],
    moves,
  }));
  const shareable = (content) => [
    answers.withShareButton(say, content, 'id'),
    answers.sharedBy(say, content, 'U0OWNER'),
  ];

  const messages = {
    incident: () => [
      incidentMessage(say, incidents),
      incidentMessage(
        say,
        incidents.map((one) => ({ ...one, closedAt: AT })),
      ),
    ],
    'incident thread': () => [
      incidentDetail(say, incidents[0], ledger),
      newsMessage(say, news, true),
      note(say, 'incident.muted', { ...act, findings }),
    ],
    review: () => [
      reviewMessage(say, review, model),
      reviewMessage(say, { ...review, status: 'rejected', rejection: act }, model),
      callMessage(say, review),
    ],
    digest: () => [
      digestMessage(say, summaries, DAY, { seq: 1, hash: 'a'.repeat(64) }),
      ...digestReplies(say, summaries),
    ],
    changes: () => [
      note(say, 'threshold.changes', {
        model: name(0),
        changes: thresholds.map((after) => ({ before: after, after, moved: true, loosened: true })),
      }),
    ],
    answers: () =>
      [
        answers.statusAnswer(say, summaries, []),
        answers.psiAnswer(say, summaries[0], { drifts }),
        performanceAnswer(say, summaries[0]),
        measuredAnswer(say, summaries[0], ledger, { span: SPAN, by: name(0) }),
        answers.statusAnswer(say, summaries.slice(0, 1), []),
        answers.whyAnswer(say, name(0), thresholds, history, false),
        answers.whyAnswer(say, name(0), thresholds, history, true),
        answers.backtestAnswer(say, name(0), {
          span: SPAN,
          alerts,
          carried: alerts,
          incidents: threads,
          reviews: threads,
          blocked: [],
        }),
        answers.proposalAnswer(say, name(0), SPAN, threshold(0), {
          current: alerts,
          proposed: alerts,
          limits: thresholds,
        }),
      ].flatMap(shareable),
  };

  it.each(Object.keys(messages))('fit the %s messages and their fallbacks', (kind) => {
    for (const content of messages[kind]().flatMap((one) => fallbacksOf(say, one))) {
      expect(blockProblems(content.blocks, 'message')).toEqual([]);
      expect(content.text.length).toBeLessThanOrEqual(LIMITS.updateText);
    }
  });

  it('keep their buttons and every model, however much is cut', () => {
    const labels = ({ blocks }) => buttonsOf(blocks).map(({ action_id }) => action_id);
    expect(labels(incidentMessage(say, incidents))).toEqual(['acknowledge', 'snooze', 'expected', 'undo']);
    expect(labels(reviewMessage(say, review, model))).toEqual(['approve', 'reject']);
    const rows = digestReplies(say, summaries).map(({ blocks: [first] }) =>
      first.type === 'table' ? first.rows.length - 1 : 1,
    );
    expect(rows.reduce((sum, amount) => sum + amount)).toBe(200);
  });

  it('fit the forms and the Home tab', () => {
    const choices = { thread: incidents[0].thread, channel: 'C0', models: summaries.map((one) => one.model), findings };
    const views = [
      ...['snooze', 'expected', 'undo'].map((id) => signalsForm(say, id, choices)),
      referenceForm(say, incidents[0], { period: SPAN, days: 7, labelledThrough: DAY, hasReview: true }),
      requestForm(say, name(0), 'C0'),
      decisionForm(say, 'approve', review, { last: true, hasWebhook: true }),
      homeView(
        say,
        summaries,
        summaries,
        times(200, () => review),
      ),
    ];
    expect(views.flatMap(viewProblems)).toEqual([]);
  });
});
