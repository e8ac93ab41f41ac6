import type { AuditEntry } from '../../store/audit-log.js';

/** The latest name that the log holds for each Slack id. Outside Slack, an id alone tells a reader little. */
export const namesIn = (entries: AuditEntry[]): Map<string, string> =>
  new Map(entries.flatMap(({ actor, actorName }) => (actor && actorName ? [[actor, actorName]] : [])));
