import type { Turn } from '../bot/context.js';
import type { Model } from '../config/model.js';
import { addDays } from '../days/days.js';
import { withArrival } from '../incidents/versions.js';
import { note } from '../messages/blocks.js';
import { appendAudit } from '../store/audit-log.js';
import type { ModelState } from '../store/model-states.js';
import { show } from '../store/outbox.js';
import type { Judged } from './judge-days.js';

// Longer ago than any day that is judged again.
const REMEMBERED_DAYS = 420;

/** Logs and announces the versions that have begun to take traffic. Those that a first start finds are not news. */
export async function announceVersions(
  { sql, now, say }: Turn,
  { name: model, channel }: Model,
  state: ModelState,
  { arrivals, progress, revised }: Judged,
): Promise<Pick<ModelState, 'arrived' | 'retrains'>> {
  let { retrains, arrived = [] } = state;
  for (const arrival of arrivals) {
    const { version, day } = arrival;
    if (arrived.some(([known]) => known === version)) continue;
    arrived = [...arrived, [version, day]];
    if (!state.progress || (day <= state.progress.through && !revised.includes(day))) continue;
    retrains = withArrival(retrains, arrival);
    await appendAudit(sql, now, [{ kind: 'version.started', model, detail: { ...arrival } }]);
    const key = `version/${channel}/${model}/${retrains.first.day}`;
    await show(sql, now, { key, channel, content: note(say, 'version.started', { model, ...retrains }) });
  }
  return { retrains, arrived: arrived.filter(([, day]) => day >= addDays(progress.through, -REMEMBERED_DAYS)) };
}
