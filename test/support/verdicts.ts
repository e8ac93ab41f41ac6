import { replayDays } from '../../src/alerts/replay.js';
import { addDays } from '../../src/days/days.js';

export const dayOf = (index) => addDays('2026-01-01', index);

const STATES = {
  X: { status: 'breach', severity: 10, blocks: true },
  W: { status: 'breach', severity: 3 },
  B: { status: 'breach', severity: 1.2 },
  n: { status: 'ok', severity: 0.9 },
  '.': { status: 'ok', severity: 0.1 },
  '?': { status: 'not_evaluable' },
};

/**
 * Verdicts from one line for each "check subject version", with a character a day: X blocks, B breaches, W is far
 * worse, n is near the limit, a dot is calm, ? could not be judged, and a space has no result.
 */
export function verdictsOf(lines) {
  const length = Math.max(...Object.values(lines).map((line) => line.length));
  return Array.from({ length }, (_, index) => {
    const day = dayOf(index);
    const results = Object.entries(lines).flatMap(([name, line]) => {
      const [check, subject, version] = name.split(' ');
      const state = STATES[line[index]];
      return state ? { check, subject, version, from: day, to: day, value: state.severity, ...state } : [];
    });
    return { day, blocked: results.some(({ blocks }) => blocks), results };
  });
}

export const replayed = (lines, start?) => [...replayDays(verdictsOf(lines), start)];
export const openAfter = (lines, start?) => replayed(lines, start).at(-1).open;
