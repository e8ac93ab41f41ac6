import type { TaskName } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import { classification } from './classification.js';
import { regression } from './regression.js';
import type { Task } from './task.js';

const TASKS: Record<TaskName, Task> = {
  binary: classification,
  multiclass: classification,
  regression,
};

export const taskOf = (model: Model): Task => TASKS[model.task];
