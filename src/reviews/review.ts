import type { Model } from '../config/model.js';
import { isBlocked } from '../incidents/findings.js';
import type { Act } from '../incidents/mutes.js';
import { callKey, keyFrom } from './call-key.js';
import { type Evidence, hasMateriallyChanged, triggersOf, warrantsReview } from './evidence.js';
import type { PipelineCall } from './pipeline-call.js';

export interface Review {
  model: string;
  number: number;
  channel: string;
  status: 'open' | 'approved' | 'rejected' | 'expired' | 'withdrawn';
  openedAt: string;
  expiresAt: string;
  /** Absent when a threshold opened it. */
  requested?: Act;
  evidence: Evidence;
  /** Goes up when the evidence is replaced. Buttons and forms carry it, so a decision is bound to what was seen. */
  edition: number;
  /** The data is broken, so nobody can approve. */
  blocked: boolean;
  approvals: Act[];
  rejection?: Act;
  /** Absent from reviews that were opened by 0.1.0. */
  callKey?: string;
  call?: PipelineCall;
}

export type Decision = 'approve' | 'reject';

export type DecisionRefusal = 'not_approver' | 'closed' | 'stale' | 'blocked' | 'own_request' | 'already_approved';

export interface Attempt {
  decision: Decision;
  edition: number;
  user: string;
  isApprover: boolean;
}

export const reviewKey = ({ channel, model, number }: Review): string => `review/${channel}/${model}/${number}`;

export const idempotencyKey = ({ callKey, model, number, openedAt }: Review): string =>
  callKey ?? keyFrom(model, number, openedAt);

export function openReview(model: Model, number: number, evidence: Evidence, now: Date): Review {
  return {
    model: model.name,
    number,
    channel: model.channel,
    status: 'open',
    openedAt: now.toISOString(),
    expiresAt: new Date(now.getTime() + model.review.expiresAfterMs).toISOString(),
    evidence,
    edition: 1,
    blocked: false,
    approvals: [],
    callKey: callKey(model, number, evidence),
  };
}

/**
 * Keeps an open review true to the present. What is measured on broken data changes no evidence, so when a
 * block lifts the evidence is replaced. Approvals count for as long as it is materially the same.
 */
export function advanceReview(review: Review, current: Evidence, now: Date): Review {
  const blocked = isBlocked(current.findings);
  if (new Date(review.expiresAt) <= now) return { ...review, status: 'expired' };
  if (blocked) return { ...review, blocked };
  if (!review.requested && triggersOf(current).length === 0) return { ...review, blocked, status: 'withdrawn' };
  const changed = hasMateriallyChanged(review.evidence, current);
  if (!changed && !review.blocked) return review;
  return {
    ...review,
    blocked,
    evidence: current,
    edition: review.edition + 1,
    approvals: changed ? [] : review.approvals,
  };
}

/** The review that a threshold opens now, if any. `latest` is the model's last, brought up to date. */
export function nextReview(latest: Review | undefined, model: Model, current: Evidence, now: Date): Review | undefined {
  const reviewed = latest?.status === 'withdrawn' ? undefined : latest?.evidence;
  if (latest?.status === 'open' || isBlocked(current.findings) || !warrantsReview(current, reviewed)) return undefined;
  return openReview(model, (latest?.number ?? 0) + 1, current, now);
}

export function refusalOf(review: Review, attempt: Attempt, now: Date): DecisionRefusal | undefined {
  if (!attempt.isApprover) return 'not_approver';
  if (review.status !== 'open' || new Date(review.expiresAt) <= now) return 'closed';
  if (attempt.edition !== review.edition) return 'stale';
  if (attempt.decision === 'reject') return undefined;
  if (review.blocked) return 'blocked';
  if (review.requested?.by === attempt.user) return 'own_request';
  return review.approvals.some(({ by }) => by === attempt.user) ? 'already_approved' : undefined;
}

/** One rejection closes a review; approval takes as many people as the model asks for. */
export function decide(review: Review, decision: Decision, act: Act, approvalsNeeded: number): Review {
  if (decision === 'reject') return { ...review, status: 'rejected', rejection: act };
  const approvals = [...review.approvals, act];
  return { ...review, approvals, status: approvals.length >= approvalsNeeded ? 'approved' : 'open' };
}
