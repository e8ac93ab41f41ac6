import { Gauge, Registry } from 'prom-client';
import { type Account, HEALTHS } from '../account/account.js';
import { isJudged, type Result } from '../alerts/result.js';
import { type Config, modelNamed } from '../config/model.js';
import { SEVERITIES } from '../config/routes.js';
import { addDays, type Day, startOfDay } from '../days/days.js';
import { concernsOf } from '../incidents/routing.js';

const SIGNAL = ['model', 'check', 'subject', 'version', 'segment', 'segment_value'];

const labelsOf = (model: string, { check, subject, version, segment }: Result): Record<string, string> => ({
  model,
  check,
  subject: subject ?? '',
  version: version ?? '',
  segment: segment?.column ?? '',
  segment_value: segment?.value ?? '',
});

/** One result for each series. That of an open signal wins, as it does on every other surface. */
function resultsOf({ model, metrics, measures, watching, moved, findings }: Account): Result[] {
  const all = [...metrics, ...Object.values(measures), ...watching, ...moved, ...findings.map(({ latest }) => latest)];
  return [...new Map(all.map((result) => [JSON.stringify(labelsOf(model, result)), result])).values()];
}

/** Drawn afresh for each scrape, so a series ends with what it measured, and none can reach a scrape without the token. */
export function modelMetrics(config: Config, accounts: Account[]): Promise<string> {
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames: string[]): Gauge =>
    new Gauge({ name: `driftwatch_model_${name}`, help, labelNames, registers: [registry] });
  const state = gauge('state', '1 for the state that a model is in, and 0 for the others.', ['model', 'state']);
  const concerns = gauge('concerns', 'Open signals that are not muted, and failures.', ['model', 'severity']);
  const judged = gauge('judged_timestamp_seconds', 'The end of the last day judged.', ['model']);
  const value = gauge('measure', 'The latest value of a measure. Absent if it is not known.', SIGNAL);
  const baseline = gauge('measure_baseline', 'What was expected of it.', SIGNAL);
  const limit = gauge('measure_limit', 'The limit that applied to it.', [...SIGNAL, 'side']);
  const breaching = gauge('measure_breaching', '1 if it breaches. Absent if it was not judged.', SIGNAL);
  const measured = gauge('measure_timestamp_seconds', 'The end of the last day that it covers.', SIGNAL);
  const endOf = (day: Day): number => startOfDay(addDays(day, 1), config.timezone).getTime() / 1000;

  for (const account of accounts) {
    const { model, health, through } = account;
    for (const name of HEALTHS) state.set({ model, state: name }, Number(name === health));
    const open = concernsOf(modelNamed(config, model), account);
    for (const severity of SEVERITIES)
      concerns.set({ model, severity }, open.filter((one) => one.severity === severity).length);
    if (through) judged.set({ model }, endOf(through));
    for (const result of resultsOf(account)) {
      const labels = labelsOf(model, result);
      measured.set(labels, endOf(result.to));
      if (isJudged(result)) breaching.set(labels, Number(result.status === 'breach'));
      // Stored as JSON, a number that was not finite comes back as null.
      if (typeof result.value === 'number') value.set(labels, result.value);
      if (typeof result.baseline === 'number') baseline.set(labels, result.baseline);
      if (typeof result.limit?.value === 'number')
        limit.set({ ...labels, side: result.limit.side }, result.limit.value);
    }
  }
  return registry.metrics();
}
