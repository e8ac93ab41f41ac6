/** Slack waits this long for an acknowledgement. */
export const ACK_DEADLINE_MS = 3000;

export interface Envelope {
  envelope_id: string;
  type: 'slash_commands' | 'interactive' | 'events_api';
  payload: Record<string, unknown>;
  retry_attempt?: number;
}

/** The body of the bot's acknowledgement; usually empty. */
export interface Ack {
  text?: string;
  response_action?: 'errors' | 'update';
  errors?: Record<string, string>;
  [field: string]: unknown;
}
