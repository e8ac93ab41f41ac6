import { hash } from 'node:crypto';
import type { Model } from '../config/model.js';
import { type Evidence, triggersOf } from './evidence.js';

/** In the form of a UUID, which some pipelines insist on. */
export const keyFrom = (...parts: unknown[]): string =>
  hash('sha256', JSON.stringify(parts)).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');

/**
 * A review's idempotency key follows from what it is about, so a restored store gives the same one even if it has to
 * open the review again. The number alone would not do: after a restore it may go to a review of something else.
 */
export function callKey({ name, channel }: Model, number: number, evidence: Evidence): string {
  const [began = evidence.day] = triggersOf(evidence)
    .map(({ since }) => since)
    .sort();
  return keyFrom(channel, name, number, began);
}
