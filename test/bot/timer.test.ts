import { expect, it, onTestFinished, vi } from 'vitest';
import { lastSlot } from '../../src/schedule/slots.js';
import { keepAwake } from '../../src/slack/timer.js';

it("wakes the bot in the hour that the host's clock repeats", async () => {
  vi.stubEnv('TZ', 'America/New_York');
  // 01:59:50 for the first time.
  vi.useFakeTimers({ now: new Date('2026-11-01T05:59:50Z') });
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const wake = vi.fn();
  onTestFinished(keepAwake({ wake }));
  await vi.advanceTimersByTimeAsync(61_000);
  expect(wake).toHaveBeenCalledTimes(1 + 12);
});

it('reaches a slot on its very second', () => {
  const at = (time) => lastSlot('0 9 * * MON', new Date(`2026-07-06T${time}Z`), 'Europe/London');
  expect([at('07:59:59.999'), at('08:00:00')]).toEqual(['2026-06-29 09:00:00', '2026-07-06 09:00:00']);
});

it('has one slot for an expression that leaves the minute open', () => {
  const slots = Array.from({ length: 20 }, () => lastSlot('H 9 * * MON', new Date('2026-07-07'), 'UTC'));
  expect(new Set(slots).size).toBe(1);
});
