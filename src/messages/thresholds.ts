import { thresholdsOf } from '../alerts/thresholds.js';
import type { Model, Threshold } from '../config/model.js';
import { type Say, unescaped } from './wording.js';

/** A model's thresholds, with the built-in ones worded. They are stored as plain text, like the user's own. */
export const wordedThresholds = (say: Say, model: Model): Threshold[] =>
  thresholdsOf(model, (check, part) => unescaped(say(`builtin.${check}_${part}`, { task: model.task })));
