import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { UserError } from '../../src/config/errors.js';
import { backtestQuestion, parseCommand, psiQuestion } from '../../src/slack/parse-command.js';
import { SUBCOMMAND_NAMES } from '../../src/slack/subcommands.js';
import {
  ANALYST,
  buttons,
  CHANNEL,
  day,
  GUEST,
  type Office,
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
    ['perf churn', 'Realised for 2–8 Feb'],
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
    expect(words(await office.ask(text))).toContain(expected);
    expect([office.slack.workspace.messages.length, (await office.audit()).length]).toEqual(before);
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
    ];
    const texts = fc.array(fc.oneof(fc.constantFrom(...known), fc.string({ unit: 'binary' })), { maxLength: 6 });
    const starts = fc.constantFrom('', 'psi churn ', 'backtest churn ');
    const property = fc.property(starts, texts, (start, parts) => {
      try {
        const typed = parseCommand(start + parts.join(' '), SUBCOMMAND_NAMES, office.bot.config, office.now());
        const { span } = (typed.name === 'backtest' ? backtestQuestion : psiQuestion)(typed);
        return span.from <= span.to;
      } catch (error) {
        return error instanceof UserError;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
