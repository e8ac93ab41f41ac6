import type { Args } from './arguments.js';

/** `stored: true` carries the call out before failing, so the caller cannot tell what happened. */
export type Fault =
  | { kind: 'drop'; stored?: boolean }
  | { kind: 'hang'; stored?: boolean }
  /** With the status 200, it is a proxy's page in place of Slack's answer. */
  | { kind: 'http'; status: number; stored?: boolean }
  | { kind: 'error'; error: string; stored?: boolean }
  | { kind: 'rate-limit'; retryAfter: number; stored?: never };

/** Faults by Web API method; posts to a response URL count as the method `response_url`. */
export class Faults {
  /** Asked about each call that has no queued fault. */
  hook: ((method: string, args: Args) => Fault | undefined) | undefined;
  readonly #queues = new Map<string, Fault[]>();

  /** The method's next calls meet these faults, one each. */
  queue(method: string, ...faults: Fault[]): void {
    this.#queues.set(method, [...(this.#queues.get(method) ?? []), ...faults]);
  }

  take(method: string, args: Args): Fault | undefined {
    return this.#queues.get(method)?.shift() ?? this.hook?.(method, args);
  }

  clear(): void {
    this.#queues.clear();
    this.hook = undefined;
  }
}
