import { expect, it } from 'vitest';
import { buttons, driftingOffice, officeForTest, RISK } from '../support/office.js';

const three = { churn: {}, fraud: {}, upsell: {} };
const undecided = (office) => office.posts('review').filter((card) => buttons(card).includes('approve')).length;

it('refuses a configuration that drops most of the models, until it is told to retire them', async () => {
  const office = await driftingOffice({ models: three });
  await office.bot.stop();
  await expect(office.start({ other: {} })).rejects.toThrow(/lists 0 of its 3 .* --retire churn fraud upsell$/);
  await expect(office.start({ churn: {} }, ['fraud'])).rejects.toThrow(/--retire fraud upsell$/);
  expect(await office.audit('review.withdrawn')).toEqual([]);

  await office.restart({ churn: {}, fraud: {} });
  expect(undecided(office)).toBe(2);
  await office.bot.stop();
  await (await office.start({ other: {} }, ['churn', 'fraud'])).wake();
  expect(await office.audit('review.withdrawn')).toHaveLength(3);
});

it('gives an approval the same key in a store that has lost it, and another key to a review of something else', async () => {
  async function keyOfApproval(driftFrom, firstWake) {
    const office = await officeForTest();
    await office.alter('tenure = tenure + 15', driftFrom);
    await office.jumpTo(firstWake);
    await office.fill(RISK, office.last('review'), 'Approve', { reason: `Seen on day ${firstWake}.` });
    return office.pipeline.calls[0].headers['idempotency-key'];
  }
  const key = await keyOfApproval(32, 35);
  expect(key).toMatch(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);
  expect(await keyOfApproval(32, 38)).toBe(key);
  expect(await keyOfApproval(40, 45)).not.toBe(key);
});
