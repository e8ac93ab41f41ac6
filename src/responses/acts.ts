import { type Person, Refusal, type Turn } from '../bot/context.js';
import type { Config } from '../config/model.js';
import { redact } from '../config/secrets.js';
import type { Act } from '../incidents/mutes.js';
import type { FieldId } from '../messages/forms.js';
import type { AuditEvent } from '../store/audit-log.js';

/** A refusal that is shown under a field of the open form. */
export class FieldRefusal extends Refusal {
  constructor(
    readonly field: FieldId,
    part: string,
    data?: object,
  ) {
    super(part, data);
  }
}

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
