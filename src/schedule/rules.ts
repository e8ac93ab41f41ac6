import type { Signal } from '../alerts/signals.js';
import type { VersionedThreshold } from '../incidents/findings.js';
import type { ReferenceChoice } from '../store/references.js';
import { latestVersions, type ThresholdVersion } from '../store/threshold-versions.js';
import type { Basis } from '../store/verdicts.js';

/** All that a model has ever been judged by, oldest first. */
export interface Rules {
  thresholds: ThresholdVersion[];
  choices: ReferenceChoice[];
}

export const basisOf = ({ thresholds, choices }: Rules): Basis => ({
  thresholdsThrough: thresholds.at(-1)?.id ?? 0,
  referenceChoice: choices.at(-1)?.id ?? 0,
});

export const thresholdsInForce = ({ thresholds }: Rules): VersionedThreshold[] =>
  [...latestVersions(thresholds).values()].flatMap(({ definition, version }) =>
    definition ? { ...definition, version } : [],
  );

const isUsers = (version: ThresholdVersion | undefined): boolean =>
  Boolean(version?.definition && !version.definition.builtIn);

/** What people have changed since. An upgrade gives the built-in thresholds new versions, which is no such change. */
export function changesSince({ thresholds, choices }: Rules, basis: Basis): { reference: boolean; limits: string[] } {
  const before = latestVersions(thresholds.filter(({ id }) => id <= basis.thresholdsThrough));
  return {
    reference: choices.some(({ id }) => id > basis.referenceChoice),
    limits: thresholds
      .filter((one) => one.id > basis.thresholdsThrough && (isUsers(one) || isUsers(before.get(one.threshold))))
      .map(({ threshold }) => threshold),
  };
}

/** Marks the signals that were raised under a threshold or a reference that has changed since. */
export function withLapses(signals: Signal[], rules: Rules, basis: Basis): Signal[] {
  const { reference, limits } = changesSince(rules, basis);
  return signals.map((signal) =>
    reference || limits.includes(signal.breach.threshold ?? '') ? { ...signal, lapsed: true } : signal,
  );
}
