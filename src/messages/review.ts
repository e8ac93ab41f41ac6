import type { Model } from '../config/model.js';
import { isBreaching, isOnData } from '../incidents/findings.js';
import { triggersOf } from '../reviews/evidence.js';
import type { Review } from '../reviews/review.js';
import type { Content } from '../store/outbox.js';
import { actions, button, context, header, message, note, section } from './blocks.js';
import { byThreshold } from './findings.js';
import { forTask, type Say } from './wording.js';

/** What a review's buttons and forms carry. */
export interface ReviewRef {
  model: string;
  number: number;
  edition: number;
}

const TRIGGERS_SHOWN = 2;

const refOf = ({ model, number, edition }: Review): string => JSON.stringify({ model, number, edition });

export function reviewMessage(wording: Say, review: Review, { task, review: settings, labels }: Model): Content {
  const say = forTask(wording, task);
  const { evidence } = review;
  const open = review.status === 'open';
  const quality = evidence.findings.filter((finding) => isOnData(finding) && isBreaching(finding));
  const data = {
    ...review,
    ...evidence,
    open,
    approvers: settings.approvers,
    needed: settings.approvals,
    missing: settings.approvals - review.approvals.length,
    hasWebhook: settings.webhook !== undefined,
    hasLabels: labels !== undefined,
    quality,
    sound: quality.length === 0 && !review.blocked && evidence.diagnosis?.failure !== 'broken_data',
  };
  const triggers = byThreshold(triggersOf(evidence)).slice(0, TRIGGERS_SHOWN);
  const buttons = [
    ...(review.blocked ? [] : [button(say, 'approve', refOf(review), 'primary')]),
    button(say, 'reject', refOf(review), 'danger'),
  ];
  return message(
    say,
    say('review.text', data),
    [
      ...header(say('review.title', data)),
      ...section(say('review.request', data)),
      ...triggers.flatMap((findings) => section(say('review.trigger', { findings, threshold: findings[0].threshold }))),
      ...section(say('review.evidence', data)),
      ...section(evidence.diagnosis ? say('diagnosis.verdict', evidence.diagnosis) : ''),
    ],
    [...section(say('review.decision', data)), ...actions(open ? buttons : []), ...context(say('review.foot', data))],
  );
}

/** The pipeline call's outcome, in the review's thread. */
export function callMessage(say: Say, review: Review): Content {
  const retry = review.call?.status === 'failed' ? [button(say, 'retry', refOf(review))] : [];
  return note(say, 'review.call', review, actions(retry));
}
