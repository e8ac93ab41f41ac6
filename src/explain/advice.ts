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
export function adviceOn({ failure, because, harms }: Diagnosis): Advice {
  if (because?.blocks) return 'fix_data';
  return harms && failure !== 'broken_data' ? 'retrain' : ADVICE[failure];
}
