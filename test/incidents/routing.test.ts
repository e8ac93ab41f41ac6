import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stepAlert } from '../../src/incidents/routing.js';

const CONCERNS = ['info', 'warning', 'error', 'critical'].map((severity) => ({ id: severity, severity }));

it('keeps exactly one alert open while there is a concern, pages for each worse one, and says nothing twice', () => {
  const looks = fc.array(fc.tuple(fc.subarray(CONCERNS), fc.boolean()), { maxLength: 20 });
  const property = fc.property(looks, (sequence) => {
    const [open, sent] = [new Set(), []];
    let [told, acts, worst] = [undefined, 0, -1];
    for (const [concerns, acted] of sequence) {
      acts += Number(acted);
      const steps = stepAlert(told, concerns, acts, 'alert');
      for (const { action, alert } of steps) {
        expect(open.has(alert.key)).toBe(action !== 'trigger');
        if (action === 'trigger') open.add(alert.key);
        if (action === 'resolve') open.delete(alert.key);
        if (action === 'acknowledge') expect(acted).toBe(true);
        sent.push(`${alert.key} ${alert.events}`);
      }
      told = (steps.findLast(({ action }) => action !== 'resolve') ?? steps[0])?.alert ?? told;
      const level = CONCERNS.indexOf(concerns.at(-1));
      expect(steps.some(({ action }) => action === 'trigger')).toBe(level > worst);
      worst = level;
      expect(open.size).toBe(Math.min(1, concerns.length));
      expect(stepAlert(told, concerns, acts, 'alert')).toEqual([]);
    }
    expect(new Set(sent).size).toBe(sent.length);
  });
  fc.assert(property, { seed: 1 });
});
