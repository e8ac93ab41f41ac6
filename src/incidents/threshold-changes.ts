import type { Threshold } from '../config/model.js';

export interface ThresholdChange {
  id: string;
  version: number;
  before?: Threshold;
  after?: Threshold;
}

type Stored = ReadonlyMap<string, { version: number; definition: Threshold | null }>;

const canonical = (threshold: Threshold | undefined): string | undefined =>
  threshold && JSON.stringify(threshold, Object.keys(threshold).sort());

/** What must be stored for the latest versions to equal `current`. Of two with one id, the first counts. */
export function thresholdChanges(stored: Stored, current: Threshold[]): ThresholdChange[] {
  const ids = new Set([...current.map(({ id }) => id), ...stored.keys()]);
  return [...ids].flatMap((id) => {
    const before = stored.get(id)?.definition ?? undefined;
    const after = current.find((threshold) => threshold.id === id);
    return canonical(before) === canonical(after)
      ? []
      : { id, version: (stored.get(id)?.version ?? 0) + 1, before, after };
  });
}

/** Whether a value that breached before the change might pass after it. Limits of different kinds cannot be compared. */
export function mayLoosen({ before, after }: ThresholdChange): boolean {
  if (!before || !after || before.builtIn || after.builtIn) return true;
  const raised = (key: 'above' | 'drop'): boolean => (after[key] ?? Infinity) > (before[key] ?? Infinity);
  const lowered = (after.below ?? -Infinity) < (before.below ?? -Infinity);
  return raised('above') || raised('drop') || lowered || (before.opensReview && !after.opensReview);
}

/** A user's limit has been loosened, and its reason still speaks for the old one. */
export function keepsOldReason(change: ThresholdChange): boolean {
  const { before, after } = change;
  if (!before || !after || before.builtIn || after.builtIn) return false;
  const words = ({ why }: Threshold): string =>
    why
      .toLowerCase()
      .replace(/[\s.]+/g, ' ')
      .trim();
  return words(before) === words(after) && mayLoosen(change);
}
