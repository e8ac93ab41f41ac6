import { type Cells, cellKey, mergeCells, NEGATIVE, POSITIVE, UNLABELLED } from '../profile/cells.js';
import type { Layout } from '../profile/layout.js';
import { columnAt, type Profile } from '../profile/profile.js';
import { addAt } from '../stats/arrays.js';
import { binning, edgesAt } from './bin-sql.js';
import type { Counting } from './engine.js';
import type { Inspected } from './inspect.js';
import { eachBin } from './payloads.js';
import { type TaskSql, taskSql } from './task-sql.js';

/** Outputs are counted by predicted and actual class as well as by cell. Actual classes end with invalid and none. */
export class ScoreCounts {
  private readonly task: TaskSql;
  private readonly fence: string;
  private readonly predicted: number;
  private readonly actual: number;

  constructor(source: Inspected) {
    this.task = taskSql(source.model, source.engine.dialect);
    this.fence = source.engine.dialect.fence;
    this.predicted = this.task.classes + 1;
    this.actual = this.task.classes + 2;
  }

  counting(layout: Layout, labels: boolean): { relation: string; counting: Counting } {
    const { classes } = this.task;

    const actual = labels && classes > 0 ? `coalesce(y, ${classes + 1})` : classes + 1;
    const columns = Array.from({ length: layout.outputs }, (_, index) => binning(index, edgesAt(layout, index)));
    const cell = `(cell * ${this.predicted} + h) * ${this.actual} + ${actual}`;
    if (layout.outputs === 1) return { relation: 'r', counting: { cell, columns } };
    return {
      relation: `(select *, ${cell} as by_class from r ${this.fence}) r`,
      counting: { cell: 'by_class', columns },
    };
  }

  add(profiles: Profile[], key: number, output: number, payload: unknown): void {
    const profile = profiles[Math.floor(key / (this.predicted * this.actual))] as Profile;
    const [predicted, actual] = [Math.floor(key / this.actual) % this.predicted, key % this.actual];
    const scored = this.task.classOf(output);
    const label = actual >= this.task.classes ? UNLABELLED : actual === scored ? POSITIVE : NEGATIVE;
    const { counts } = columnAt(profile, output);
    const { outcomes } = profile;
    const pairs: number[] = [];
    let withScore = 0;
    const rows = eachBin(payload, counts.length, (bin, count) => {
      addAt(counts, bin, count);
      withScore += count;
      pairs.push(cellKey(bin, predicted === scored, label), count);
    });
    if (this.task.classes > 0)
      profile.cells[output] = mergeCells(counts.length, [profile.cells[output] as Cells, new Float64Array(pairs)]);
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
