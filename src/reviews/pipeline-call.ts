export interface PipelineCall {
  /** The Idempotency-Key of every attempt, those after Retry included. */
  key: string;
  status: 'due' | 'accepted' | 'failed';
  dueAt: string;
  /** Since the approval or the last Retry. */
  attempts: number;
  /** What the last attempt met, such as "HTTP 503". */
  outcome?: string;
  /** How many times someone has pressed Retry. */
  round: number;
}

/** An HTTP status, or why there was none. */
export type CallOutcome = { status: number } | { error: string };

const RETRY_SECONDS = [10, 30, 120, 600, 1800];
// Longer than an attempt can take, so an attempt is repeated only if its process died.
const ATTEMPT_SECONDS = 45;
const CONFLICT = 409;

const after = (now: Date, seconds: number): string => new Date(now.getTime() + seconds * 1000).toISOString();

export const dueCall = (key: string, round: number, now: Date): PipelineCall => ({
  key,
  round,
  status: 'due',
  dueAt: now.toISOString(),
  attempts: 0,
});

export const beginAttempt = (call: PipelineCall, now: Date): PipelineCall => ({
  ...call,
  attempts: call.attempts + 1,
  dueAt: after(now, ATTEMPT_SECONDS),
});

/** Whether a failure may go away with nobody's help. */
export const isPassing = (result: CallOutcome): boolean =>
  'error' in result || result.status >= 500 || result.status === 408 || result.status === 429;

export function endAttempt(call: PipelineCall, result: CallOutcome, now: Date): PipelineCall {
  const status = 'status' in result ? result.status : undefined;
  const outcome = 'status' in result ? `HTTP ${result.status}` : result.error;
  // On a repeat, a conflict means that an earlier attempt arrived: Airflow answers so for a run id that exists.
  const arrivedBefore = status === CONFLICT && (call.attempts > 1 || call.round > 0);
  if (arrivedBefore || (status !== undefined && status >= 200 && status < 300))
    return { ...call, outcome, status: 'accepted' };
  const wait = isPassing(result) ? RETRY_SECONDS[call.attempts - 1] : undefined;
  return wait === undefined ? { ...call, outcome, status: 'failed' } : { ...call, outcome, dueAt: after(now, wait) };
}
