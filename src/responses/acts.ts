import type { Person, Turn } from '../bot/context.js';
import { redact } from '../config/secrets.js';
import type { Act } from '../incidents/mutes.js';
import type { AuditEvent } from '../store/audit-log.js';

export function actOf({ now, config }: Turn, { id, name }: Person, reason: string): Act {
  return { by: id, name, at: now.toISOString(), reason: redact(reason, config.secrets).replaceAll('\0', '') };
}

export const signed = ({ by, name, reason }: Act): Pick<AuditEvent, 'actor' | 'actorName' | 'reason'> => ({
  actor: by,
  actorName: name,
  reason: reason || undefined,
});
