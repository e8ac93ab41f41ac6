import type { Person, Turn } from '../bot/context.js';
import type { Config } from '../config/model.js';
import { redact } from '../config/secrets.js';
import type { Act } from '../incidents/mutes.js';
import type { AuditEvent } from '../store/audit-log.js';

/** What a person typed, fit for the store. */
export const forTheRecord = ({ secrets }: Config, text: string): string => redact(text, secrets).replaceAll('\0', '');

export function actOf({ now, config }: Turn, { id, name }: Person, reason: string): Act {
  return { by: id, name, at: now.toISOString(), reason: forTheRecord(config, reason) };
}

export const signed = ({ by, name, reason }: Act): Pick<AuditEvent, 'actor' | 'actorName' | 'reason'> => ({
  actor: by,
  actorName: name,
  reason: reason || undefined,
});
