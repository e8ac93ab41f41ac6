/** An `ok: false` answer: Slack's error code, and the details it gives beside it. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    readonly details: string[] = [],
    readonly fields: Record<string, string> = {},
  ) {
    super([code, ...details].join('; '));
  }

  toJSON(): Record<string, unknown> {
    const messages = this.details.map((detail) => `[ERROR] ${detail}`);
    return { ok: false, error: this.code, ...this.fields, response_metadata: { messages } };
  }
}
