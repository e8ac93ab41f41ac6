import type { Day } from '../days/days.js';
import type { AuditHead } from '../store/audit-log.js';
import type { Content } from '../store/outbox.js';
import { context, header, message, table } from './blocks.js';
import { countsLine, type ModelSummary, modelDetailBlocks, overviewBlocks } from './overview.js';
import type { Say } from './wording.js';

const LINES = 6;
const DETAILED = 12;
const ROWS_A_REPLY = 50;
const HASH_SHOWN = 16;
const COLUMNS = ['psi', 'mean_score', 'estimated', 'realised', 'gap'] as const;

/** `models` come worst first. */
export function digestMessage(say: Say, models: ModelSummary[], day: Day, head: AuditHead): Content {
  return message(
    say,
    `${say('digest.text', { day })} ${countsLine(say, models)}`,
    [...header(say('digest.title', { day })), ...overviewBlocks(say, models, LINES)],
    context(say('digest.foot', { seq: head.seq, hash: head.hash.slice(0, HASH_SHOWN) })),
  );
}

/** A reply with charts for each of the worst models, and tables for the rest: Slack takes one message a second. */
export function digestReplies(say: Say, models: ModelSummary[]): Content[] {
  const replies = models
    .slice(0, DETAILED)
    .map((summary) => message(say, say('digest.detail', summary), modelDetailBlocks(say, summary)));
  for (let start = DETAILED; start < models.length; start += ROWS_A_REPLY) {
    const rows = models.slice(start, start + ROWS_A_REPLY).map((summary) =>
      say('digest.row', {
        ...summary,
        ...summary.measures,
        figures: COLUMNS.map((one) => summary.measures[one] ?? {}),
      }),
    );
    replies.push(
      message(say, say('digest.table', { amount: rows.length }), [
        ...table([say('digest.columns'), ...rows]),
        ...context(say('answers.perfFoot')),
      ]),
    );
  }
  return replies;
}
