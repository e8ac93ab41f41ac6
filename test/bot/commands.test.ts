import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { UserError } from '../../src/config/errors.js';
import { backtestQuestion, parseCommand, performanceQuestion, psiQuestion } from '../../src/slack/parse-command.js';
import { SUBCOMMAND_NAMES } from '../../src/slack/subcommands.js';
import {
  ANALYST,
  buttons,
  CHANNEL,
  day,
  GUEST,
  type Office,
  OWNER,
  openOffice,
  PSI_LIMIT,
  RISK,
  RISK2,
  STRANGER,
  words,
} from '../support/office.js';

describe('/drift', () => {
  let office: Office;
  beforeAll(async () => {
    office = await openOffice({
      models: { churn: { review: { approvers: [RISK, GUEST, STRANGER] } }, upsell: { labels: undefined } },
    });
    await office.alter("plan = case when i < 200 then 'basic' when i < 300 then 'plus' else 'pro' end", 28);
    await office.alter("tenure = tenure + case when region = 'north' then 30 else 0 end", 28);
    await office.jumpTo(42);
  });
  afterAll(() => office.close());

  it('gives the PSI of the definition', async () => {
    const bins = [
      [134, 200],
      [133, 100],
      [133, 100],
    ];
    const psi = bins.reduce((sum, [before, after]) => sum + ((after - before) / 400) * Math.log(after / before), 0);
    expect(words(await office.ask('psi churn plan 7d'))).toContain(`PSI of *${psi.toFixed(3)}* on 2,800 rows`);
    expect(words(await office.ask(`PSI churn ${day(0)}..${day(27)} plan`))).toContain('PSI of *0* on 11,200 rows');
  });

  it.each([
    ['psi churn tenure by region', 'where `region` is `north`'],
    ['status', '2 breaching'],
    ['status churn', 'Estimated AUC'],
    ['perf churn', '2–8 Feb · floor 0.786'],
    ['perf churn recall', 'Realised recall: *0.75'],
    ['perf churn last month', 'Realised for 1–31 Jan'],
    [`perf churn auc ${day(28)} to ${day(41)}`, 'Estimated for 2–15 Feb.\\nRealised for 2–8 Feb'],
    ['perf churn by region', 'AUC · north'],
    ['perf churn by plan', 'AUC · basic'],
    ['perf churn aux', 'no metric \\"aux\\"'],
    ['psi churn by regin', 'regin'],
    ['psi churn by tenure by', 'Name a column'],
    ['psi churn last week', '9–15 Feb'],
    ['psi churn 7d 4w', 'Give one span'],
    ['status churn 7d', 'has no use for \\"7d\\"'],
    ['digest churn', 'has no use for'],
    ['review churn now', 'has no use for'],
    ['help perf', '/drift perf churn 3m'],
    ['why churn auc', 'Realised performance'],
    ['backtest churn 14d auc below 0.9', 'Alerting below 0.9:* 1 alert'],
    ['backtest churn 14d psi above 50', 'Present limit:* above 0.2'],
    ['perf upsell', 'These checks are off'],
    ['why churn', PSI_LIMIT.why],
    ['why churn null_rate', 'Default, not yet reviewed'],
    ['backtest churn 14d', '2 Feb 2026: '],
    ['backtest churn 14d psi tenure above 50', 'Alerting above 50:* 0 alerts'],
    ['digest', 'Model digest, 16 Feb 2026'],
    ['', '/drift psi MODEL'],
    ['stats', 'Did you mean \\"status\\"?'],
    ['psi chrun', 'Did you mean \\"churn\\"?'],
    ['psi churn tenur', 'Did you mean \\"tenure\\"?'],
    ['psi churn 5000d', '1 to 1100 days'],
    ['psi <!channel>', '&lt;!channel&gt;'],
  ])('answers "%s" privately and changes nothing', async (text, expected) => {
    const before = [office.slack.workspace.messages.length, (await office.audit()).length];
    expect(words(await office.ask(text, text.length % 2 ? OWNER : ANALYST))).toContain(expected);
    expect([office.slack.workspace.messages.length, (await office.audit()).length]).toEqual(before);
  });

  it('splits by a column that is no segment as it does by one that is, and stores nothing of it', async () => {
    await office.warehouse.run('alter table scores add area text, add ticket serial; update scores set area = region');
    const stored = () => office.store.query('select * from reference_versions');
    const before = await stored();
    const cells = async (text) => (await office.ask(text, RISK)).blocks.find(({ type }) => type === 'table').rows;
    for (const ask of ['psi churn 14d by', `perf churn ${day(28)} to ${day(34)} by`])
      expect(await cells(`${ask} area`)).toEqual(await cells(`${ask} region`));
    expect(await stored()).toEqual(before);
    expect(words(await office.ask('psi churn by ticket', RISK))).toContain('Choose a column with fewer values');
  });

  it.each([
    ['3m', '2025-11-16', '2026-02-15'],
    ['last week', '2026-02-09', '2026-02-15'],
    ['last 10 days', '2026-02-06', '2026-02-15'],
    ['this month', '2026-02-01', '2026-02-15'],
    ['Last Month', '2026-01-01', '2026-01-31'],
    ['2026-01', '2026-01-01', '2026-01-31'],
    ['from 2026-01-20 to 2026-02-03', '2026-01-20', '2026-02-03'],
    ['2026-01-20..2026-03-01', '2026-01-20', '2026-02-15'],
    ['since 2026-02-10', '2026-02-10', '2026-02-15'],
    ['yesterday', '2026-02-15', '2026-02-15'],
  ])('reads "%s" on Monday 16 February as %s to %s', (text, from, to) => {
    const typed = parseCommand(`psi churn tenure ${text} by plan`, SUBCOMMAND_NAMES, office.bot.config, office.now());
    expect(psiQuestion(typed)).toMatchObject({ span: { from, to }, feature: 'tenure', by: 'plan' });
  });

  it('lists every subcommand in its help', async () => {
    const listed = words(await office.ask('help', ANALYST));
    expect(SUBCOMMAND_NAMES.filter((name) => !listed.includes(`/drift ${name}`))).toEqual(['help']);
  });

  it('shares an answer once', async () => {
    const answer = await office.ask('perf churn', ANALYST);
    await office.click(ANALYST, answer, 'Share to channel');
    await office.click(ANALYST, answer, 'Share to channel');
    const shared = office.posts().filter(({ text }) => text.includes('Shared by'));
    expect(shared.map(buttons)).toEqual([[]]);
    expect(words(shared[0])).toContain('Performance of churn');
  });

  it('refuses guests and outsiders, even when they are listed as approvers', async () => {
    expect(words(await office.ask('psi churn', GUEST))).toContain('full members');
    expect(words(await office.openHome(GUEST))).not.toContain('churn');
    const review = office.posts('review').find(({ text }) => text.includes('churn'));
    for (const user of [GUEST, STRANGER]) {
      await office.click(user, review, 'Approve');
      await office.click(user, office.last('incident'), 'Acknowledge');
      expect(office.notice(user)).toContain('full members');
    }
    expect(await office.audit('incident.acknowledged')).toEqual([]);
  });

  it('refuses the 31st command in a minute', async () => {
    const acks = [];
    for (let sent = 0; sent < 31; sent++) acks.push(await office.slack.command(RISK2, CHANNEL, 'help'));
    expect(acks.findIndex(({ text }) => text?.includes('30 commands'))).toBe(30);
  });

  it('gives a command or a clear error for any text', () => {
    const known = [
      'psi',
      'backtest',
      'why',
      'status',
      'churn',
      'by',
      'above',
      '0d',
      '9e9d',
      '99999999999w',
      '7d',
      '0000-01-01',
      '2026-02-30..',
      'NaN',
      ...'last this week to from since 2026-01 2026-01-20 3m 9999y auc'.split(' '),
    ];
    const texts = fc.array(fc.oneof(fc.constantFrom(...known), fc.string({ unit: 'binary' })), { maxLength: 6 });
    const starts = fc.constantFrom('', 'psi churn ', 'perf churn ', 'backtest churn ');
    const property = fc.property(starts, texts, (start, parts) => {
      try {
        const typed = parseCommand(start + parts.join(' '), SUBCOMMAND_NAMES, office.bot.config, office.now());
        const { span } = ({ backtest: backtestQuestion, perf: performanceQuestion }[typed.name] ?? psiQuestion)(typed);
        return !span || span.from <= span.to;
      } catch (error) {
        return error instanceof UserError;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
