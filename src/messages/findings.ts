import { CHECKS } from '../config/catalog.js';
import type { Finding } from '../incidents/findings.js';
import { MEASURES, type Measure } from '../incidents/standing.js';
import { type Blocks, context, section } from './blocks.js';
import type { Say } from './wording.js';

/** Findings under one threshold share its reason and action, which are said once. */
export function byThreshold(findings: Finding[]): Finding[][] {
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) {
    const id = finding.threshold?.id ?? finding.key;
    groups.set(id, [...(groups.get(id) ?? []), finding]);
  }
  return [...groups.values()];
}

/** The values, the limit, why that limit, and what to do. */
export function explained(say: Say, findings: Finding[]): Blocks {
  const { threshold } = findings[0] ?? {};
  return [
    ...section(say('signal.values', { findings })),
    ...(threshold
      ? [...section(say('threshold.reasons', threshold)), ...context(say('threshold.origin', threshold))]
      : []),
  ];
}

/** The measures whose trends bear on some findings, most telling first. */
export function measuresBehind(findings: Finding[]): Measure[] {
  const ofLayer: Record<number, Measure[]> = {
    1: [],
    2: ['mean_score'],
    3: ['psi'],
    4: ['estimated'],
    5: ['gap', 'realised'],
  };
  return findings.flatMap(({ breach: { check } }) => [
    ...MEASURES.filter((measure) => measure === check && measure !== 'label_coverage'),
    ...(ofLayer[CHECKS[check].layer] ?? []),
  ]);
}

export const ownersOf = (items: { owner: string }[]): string[] => [...new Set(items.map(({ owner }) => owner))];
