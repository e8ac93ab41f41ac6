import type { Layout } from '../profile/layout.js';
import { cellKey, columnAt, type DayProfile, NEGATIVE, POSITIVE, UNLABELLED } from '../profile/profile.js';
import { addAt } from '../stats/arrays.js';
import { binning, edgesAt } from './count-sql.js';
import type { Counting } from './engine.js';
import type { Inspected } from './inspect.js';
import { eachBin } from './payloads.js';
import { type TaskSql, taskSql } from './task-sql.js';

/** Outputs are counted by predicted and actual class as well as by cell. Actual classes end with invalid and none. */
export class ScoreCounts {
  private readonly task: TaskSql;
  private readonly predicted: number;
  private readonly actual: number;

  constructor(source: Inspected) {
    this.task = taskSql(source.model, source.engine.dialect);
    this.predicted = this.task.classes + 1;
    this.actual = this.task.classes + 2;
  }

  counting(layout: Layout, labels: boolean): Counting {
    const { classes } = this.task;

    const actual = labels && classes > 0 ? `coalesce(y, ${classes + 1})` : classes + 1;
    const columns = Array.from({ length: layout.outputs }, (_, index) => binning(index, edgesAt(layout, index)));
    return { cell: `(cell * ${this.predicted} + h) * ${this.actual} + ${actual}`, columns };
  }

  add(profiles: DayProfile[], key: number, output: number, payload: unknown): void {
    const profile = profiles[Math.floor(key / (this.predicted * this.actual))] as DayProfile;
    const [predicted, actual] = [Math.floor(key / this.actual) % this.predicted, key % this.actual];
    const scored = this.task.classOf(output);
    const label = actual >= this.task.classes ? UNLABELLED : actual === scored ? POSITIVE : NEGATIVE;
    const { counts } = columnAt(profile, output);
    const { outcomes } = profile;
    let withScore = 0;
    const rows = eachBin(payload, counts.length, (bin, count) => {
      addAt(counts, bin, count);
      withScore += count;
      if (this.task.classes > 0) profile.cells[output]?.push(cellKey(bin, predicted === scored, label), count);
    });
    // Missing scores are listed too, so the first output also counts the rows.
    if (output > 0) return;
    profile.rows += rows;
    if (!outcomes || this.task.classes === 0 || actual > this.task.classes) return;
    const counted =
      label === UNLABELLED
        ? { invalid: rows }
        : { labelled: withScore, label: actual * withScore, [`predicted ${predicted} actual ${actual}`]: withScore };
    for (const [name, count] of Object.entries(counted)) outcomes[name] = (outcomes[name] ?? 0) + count;
  }
}
