import type { Check } from '../check.js';
import { subjectsFor } from '../columns.js';

export const schema: Check = {
  id: 'schema',
  spans: [1],
  builtIn: {
    limit: 'Any configured column is missing',
    why: 'A model that loses an input usually goes on scoring, with a default in its place.',
    action: 'Hold the batch and restore the column upstream. If it was renamed on purpose, update the configuration.',
    matters: () => ({}),
    isHarmless: () => true,
    blocks: () => true,
  },
  subjects(track) {
    const { predictions, segments } = track.model;
    return [
      ...new Set([
        ...subjectsFor('schema')(track),
        ...segments,
        ...(predictions.decision ? [predictions.decision] : []),
      ]),
    ];
  },
  measure({ profile }, subject) {
    const lost = profile.lost.includes(subject);
    return {
      value: Number(lost),
      reference: 0,
      samplingVariance: 0,
      broken: lost ? 'The source no longer has this column.' : undefined,
    };
  },
};
