import { createHmac } from 'node:crypto';
import { scoreSubject } from './catalog.js';
import { suggest } from './errors.js';
import type { Feature, Model, Output, ReviewSettings } from './model.js';
import { hasPersonalName } from './personal.js';
import { type Report, within } from './problems.js';
import { resolveEvents, resolveHolidays } from './resolve-calendar.js';
import { resolveKinds, resolveRouting, resolveWebhook } from './resolve-routes.js';
import {
  resolveLabels,
  resolvePredictions,
  resolveReference,
  resolveWarehouses,
  sourceResolver,
} from './resolve-sources.js';
import { resolveThresholds } from './resolve-thresholds.js';
import type { RawConfig, RawModel } from './schema.js';

const BINARY_CELLS = ['true_negative', 'false_positive', 'false_negative', 'true_positive'];

function resolveFeatures(raws: RawModel['features'], outputs: Output[], report: Report): Feature[] {
  return Object.entries(raws).map(([name, raw]): Feature => {
    if (outputs.some((output) => scoreSubject(output.class) === name)) {
      report(
        [name],
        "has the name kept for the model's own score",
        'Give it another name, with its column under "sql".',
      );
    }
    if (typeof raw === 'string') return { name, type: raw, sensitive: hasPersonalName(name) };
    const { range, sensitive: marked, ...given } = raw;
    const rest = { ...given, marked, sensitive: marked ?? hasPersonalName(name) };
    if (!range) return { name, ...rest };
    const [low, high] = [range[0] ?? -Number.MAX_VALUE, range[1] ?? Number.MAX_VALUE];
    if (raw.type !== 'numeric') report([name, 'range'], 'is for numeric features', 'Remove it.');
    if (low > high) report([name, 'range'], 'ends before it starts', 'Write it as [lowest, highest].');
    return { name, ...rest, range: [low, high] };
  });
}

function resolveBusinessValue(
  { task, business_value: raw }: RawModel,
  outputs: Output[],
  report: Report,
): number[][] | undefined {
  if (!raw) return undefined;
  if (task === 'regression') report([], 'needs a confusion matrix', 'Remove it: a regression has none.');
  const cells = (row: unknown, keys: string[], at: string[]): number[] => {
    const given: Record<string, unknown> = typeof row === 'object' ? { ...row } : {};
    for (const key of Object.keys(given))
      if (!keys.includes(key)) report([...at, key], 'is not known', suggest(key, keys));
    return keys.map((key) => {
      const worth = given[key];
      if (typeof worth === 'number') return worth;
      report([...at, key], 'is missing', 'Give the worth of one such row, or 0.');
      return 0;
    });
  };
  if (task !== 'multiclass') {
    const worth = cells(raw, BINARY_CELLS, []);
    return [worth.slice(0, 2), worth.slice(2)];
  }
  const classes = outputs.map((output) => output.class as string);
  return classes.map((actual) => cells(raw[actual], classes, [actual]));
}

function resolveReview({ review, owner }: RawModel, webhooks: boolean, report: Report): ReviewSettings {
  const { approvers = [owner], approvals } = review;
  if (approvals > new Set(approvers).size && !approvers.some((id) => id.startsWith('S'))) {
    report(['approvals'], 'is more than the number of approvers', 'List a second approver or a user group.');
  }
  const webhook =
    webhooks && review.webhook !== undefined ? resolveWebhook(review.webhook, within(report, 'webhook')) : undefined;
  return { approvers, approvals, expiresAfterMs: review.expires_after, webhook };
}

export function resolveModels(
  config: RawConfig,
  options: { folder: string; webhooks: boolean; hashSecret?: string },
  reportAll: Report,
): Model[] {
  const warehouses = resolveWarehouses(config, reportAll);
  const sharedHolidays = resolveHolidays(config.holidays, within(reportAll, 'holidays'));
  const sharedEvents = resolveEvents(config.events, within(reportAll, 'events'));
  const sharedKinds = resolveKinds(config.incidents, config, reportAll);
  return Object.entries(config.models).map(([name, raw]) => {
    const report = within(reportAll, 'models', name);
    const resolve = sourceResolver(warehouses, raw.warehouse, options.folder);
    const channel = raw.channel ?? config.channel;
    if (!channel)
      report(['channel'], 'is missing', 'Set "channel" to a Slack channel id, here or at the top of the file.');
    if (/\s/.test(name)) report([], 'has a space in its name', 'Use - or _ instead, so that commands can name it.');
    const predictions = resolvePredictions(raw, resolve, within(report, 'predictions'));
    if (Object.keys(raw.references).length > 0 && !predictions.version) {
      report(['references'], 'needs a version column', 'Set predictions.version, or use "reference" alone.');
    }
    if (raw.cost_per_flagged && raw.task !== 'binary')
      report(['cost_per_flagged'], 'is for binary models only', 'Remove it.');
    const features = resolveFeatures(raw.features, predictions.outputs, within(report, 'features'));
    raw.segments.forEach((segment, index) => {
      if (features.some(({ name, marked }) => marked && name.toLowerCase() === segment.toLowerCase()))
        report(
          ['segments', index],
          'is a sensitive feature',
          "Remove it here: a segment's values are stored and shown.",
        );
    });
    const holidays = raw.holidays ? resolveHolidays(raw.holidays, within(report, 'holidays')) : sharedHolidays;
    const events = [...resolveEvents(raw.events, within(report, 'events')), ...sharedEvents];
    const model: Model = {
      name,
      task: raw.task,
      owner: raw.owner,
      channel: channel ?? '',
      timezone: config.timezone,
      window: raw.window ?? (raw.cadence === 'monthly' ? 'month' : 'week'),
      cadence: raw.cadence,
      readyAfterMs: raw.ready_after,
      calendar: { regions: holidays.regions, occasions: [...holidays.occasions, ...events] },
      predictions,
      labels: resolveLabels(raw, predictions, resolve, within(report, 'labels')),
      reference: resolveReference(raw.reference, resolve, within(report, 'reference')),
      versionReferences: Object.fromEntries(
        Object.entries(raw.references).map(([version, spec]) => [
          version,
          resolveReference(spec, resolve, within(report, 'references', version)),
        ]),
      ),
      features,
      hashKey: options.hashSecret ? createHmac('sha256', options.hashSecret).update(name).digest('hex') : undefined,
      topFeatures: raw.top_features,
      segments: raw.segments,
      costPerFlagged: raw.cost_per_flagged,
      businessValue: resolveBusinessValue(raw, predictions.outputs, within(report, 'business_value')),
      thresholds: [],
      routing: resolveRouting(raw, config, sharedKinds, report),
      review: resolveReview(raw, options.webhooks, within(report, 'review')),
    };
    return { ...model, thresholds: resolveThresholds(raw.thresholds, model, within(report, 'thresholds')) };
  });
}
