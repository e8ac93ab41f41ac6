import type { Layout } from '../profile/layout.js';
import { cellKey, columnAt, type DayProfile, NEGATIVE, POSITIVE, UNLABELLED } from '../profile/profile.js';
import { addAt } from '../stats/arrays.js';
import { binning, edgesAt } from './count-sql.js';
import type { Counting } from './engine.js';
import { isFiniteSql, literal } from './fields.js';
import type { Inspected } from './inspect.js';
import { eachBin } from './payloads.js';
import { type TaskSql, taskSql } from './task-sql.js';

/** Outputs are counted by predicted and actual class as well as by cell. Actual classes end with invalid and none. */
export class ScoreCounts {
  private readonly task: TaskSql;
  private readonly predicted: number;
  private readonly actual: number;

  constructor(private readonly source: Inspected) {
    this.task = taskSql(source.model, source.engine.dialect);
    this.predicted = this.task.classes + 1;
    this.actual = this.task.classes + 2;
  }

  counting(layout: Layout, labels: boolean): Counting {
    const { classes } = this.task;
    const { dialect } = this.source.engine;
    const actual = labels && classes > 0 ? `coalesce(y, ${classes + 1})` : classes + 1;
    const columns = Array.from({ length: layout.outputs }, (_, index) => binning(index, edgesAt(layout, index)));
    // With its missing values in the top bucket, the first output also counts the rows.
    const everyRow = `case when ${isFiniteSql(dialect, 'c0')} then c0 else ${literal(dialect, 1e300)} end`;
    return {
      cell: `(cell * ${this.predicted} + h) * ${this.actual} + ${actual}`,
      columns: columns.map((column) => (column.index === 0 ? { ...column, value: everyRow } : column)),
    };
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
