import type { Diagnosis, Failure } from './findings.js';

/** Each is a part of templates/advice.hbs. */
export type Advice = 'fix_data' | 'check_data' | 'confirm_shift' | 'find_input' | 'retrain' | 'run_doctor';

const ADVICE: Record<Failure, Advice> = {
  broken_data: 'check_data',
  input_drift: 'confirm_shift',
  prediction_drift: 'find_input',
  concept_drift: 'retrain',
};

/** Only data that blocks its batch is called broken. Other data that looks wrong may yet be real. */
export const adviceOn = ({ failure, because }: Pick<Diagnosis, 'failure' | 'because'>): Advice =>
  because?.blocks ? 'fix_data' : ADVICE[failure];
