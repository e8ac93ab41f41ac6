import { randomLcg, randomNormal } from 'd3-random';
import { addDays, eachDay } from '../../days/days.js';
import { sigmoid } from '../../stats/logistic.js';
import { LAST_DAY, OPENING_DAY } from './calendar.js';
import type { Table } from './table.js';

const HOSTS = 1000;
const LOST_SHARE = 0.12;
const SMALLER_MACHINES_FROM = addDays(OPENING_DAY, 14);
const MACHINE_SHIFT = 0.65;
// The model was trained on a feed where only a dead host reports no load.
const SILENT_HOST_LOGIT = 9;

const logitOf = (cpu: number, memory: number, load: number, disk: number): number =>
  -3.3 + 1.4 * cpu + 1.2 * memory + 1.1 * load + 0.6 * disk;

const hundredths = (value: number): number => Math.round(100 * value) / 100;

/**
 * Each host is scored once a day. On the opening day a join starts to lose the load of some hosts, unless it is
 * `repaired`. Two weeks on, the fleet moves to smaller machines, which run hotter and fail no more often.
 */
export function hostFailureTable({ repaired }: { repaired: boolean }): Table {
  const random = randomLcg(0.14);
  const normal = randomNormal.source(random)();
  const rows = eachDay({ from: '2026-11-02', to: LAST_DAY }).flatMap((day) =>
    Array.from({ length: HOSTS }, (_, host) => {
      const [cpu, memory, load, disk] = [normal(), normal(), normal(), normal()];
      const failed = random() < sigmoid(logitOf(cpu, memory, load, disk));
      const hotter = day >= SMALLER_MACHINES_FROM ? MACHINE_SHIFT : 0;
      const lost = !repaired && day >= OPENING_DAY && host < LOST_SHARE * HOSTS;
      return [
        day,
        sigmoid(logitOf(cpu + hotter, memory + hotter, lost ? 0 : load, disk) + (lost ? SILENT_HOST_LOGIT : 0)),
        Number(failed),
        hundredths(100 * sigmoid(0.6 * (cpu + hotter))),
        hundredths(100 * sigmoid(0.4 + 0.5 * (memory + hotter))),
        lost ? null : hundredths(2 * Math.exp(0.5 * load)),
        hundredths(5 * Math.exp(0.6 * disk)),
      ];
    }),
  );
  const columns = `scored_on date, failure_score double, failed integer, cpu_p95 double, mem_p95 double,
    load1_mean double, disk_wait_ms double`;
  return { columns, rows };
}
