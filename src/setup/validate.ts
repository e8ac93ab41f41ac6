import { thresholdsOf, UNWORDED } from '../alerts/thresholds.js';
import type { Config, Model, Threshold } from '../config/model.js';
import { keepsOldReason, type ThresholdChange, thresholdChanges } from '../incidents/threshold-changes.js';
import { type Finding, fail, ok, warn } from './finding.js';

function limitText({ above, below, drop, opensReview }: Threshold): string {
  const sides = Object.entries({ above, below, drop }).flatMap(([side, at]) =>
    at === undefined ? [] : `${side} ${at}`,
  );
  return [...sides, ...(opensReview ? ['opens a review'] : [])].join(', ');
}

function describeChange(model: string, change: ThresholdChange): Finding[] {
  const topic = `${model} ${change.id}`;
  const [before, after] = [change.before, change.after].map((side) => (side?.builtIn ? undefined : side));
  if (!after) return before ? [warn(topic, `Your threshold (${limitText(before)}) is removed.`)] : [];
  if (!before) return [ok(topic, `It is new: ${limitText(after)}.`)];
  const moved = `from "${limitText(before)}" to "${limitText(after)}"`;
  if (keepsOldReason(change))
    return [
      fail(topic, `It is loosened ${moved}, but "why" still explains the old limit. Say why the new one is right.`),
    ];
  return [
    ok(
      topic,
      limitText(before) === limitText(after) ? 'Its limit is the same, with new details.' : `It changes ${moved}.`,
    ),
  ];
}

function compareModel(before: Model, after: Model | undefined): Finding[] {
  if (!after) return [warn(before.name, 'The model is removed, which closes its incidents and reviews.')];
  // Of two with one id, the first counts.
  const stored = new Map(
    thresholdsOf(before, UNWORDED)
      .reverse()
      .map((definition) => [definition.id, { version: 0, definition }]),
  );
  return thresholdChanges(stored, thresholdsOf(after, UNWORDED)).flatMap((change) =>
    describeChange(after.name, change),
  );
}

/** What a change to the configuration does to models and thresholds, for whoever reviews it. */
export const compareConfigs = (before: Config, after: Config): Finding[] =>
  before.models.flatMap((model) =>
    compareModel(
      model,
      after.models.find(({ name }) => name === model.name),
    ),
  );
