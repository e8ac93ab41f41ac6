import { subjectsOf } from '../../config/resolve-thresholds.js';
import type { Check } from '../check.js';

export const schema: Check = {
  id: 'schema',
  layer: 1,
  subject: 'column',
  spans: [1],
  builtIn: {
    matters: () => ({}),
    isHarmless: () => true,
    blocks: () => true,
  },
  subjects(track) {
    const { predictions, segments } = track.model;
    return [
      ...new Set([
        ...subjectsOf(track.model, 'schema'),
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
