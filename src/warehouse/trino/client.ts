import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, fetch, type Response } from 'undici';
import { messageOf } from '../../config/errors.js';
import type { WarehouseSettings } from '../../config/model.js';
import { RejectedSql } from '../engine.js';
import { connectionOptions } from './address.js';

export interface Answer {
  columns: { name: string; type: string }[];
  rows: unknown[][];
}

export interface Client {
  run(sql: string): Promise<Answer>;
  /** Cancels the queries that are running. */
  close(): Promise<void>;
}

interface Page {
  id: string;
  nextUri?: string;
  columns?: Answer['columns'];
  data?: Answer['rows'];
  error?: { message: string; errorType: string; errorName: string };
}

// The protocol says to try these again. A gateway in front of Trino sends them.
const PASSING_STATUSES = [429, 502, 503, 504];
const ATTEMPTS = 8;
const FIRST_PAUSE_MS = 50;
// For a server that has gone silent and so cannot enforce its own timeout.
const GRACE_MS = 30_000;
const CANCEL_MS = 1500;
const RESERVED = /Cannot set system session property query_max_run_time/;

function pauseAfter({ headers }: Response, attempt: number): number {
  const asked = headers.get('retry-after') ?? '';
  return Math.max(Number(asked) * 1000 || Date.parse(asked) - Date.now() || 0, FIRST_PAUSE_MS * 2 ** (attempt - 1));
}

/** Anything but a page is a failure. Taken for the last page, it would pass part of the rows off as all of them. */
async function pageOf(response: Response): Promise<Page> {
  const page = (await response.json().catch(() => undefined)) as Page | undefined;
  if (response.status === 401) throw new Error('the login was refused. Check its user, password or token.');
  if (!response.ok) throw new Error(`it answered HTTP ${response.status}`);
  if (!page?.id) throw new Error("its answer was not Trino's. Check the port, and any proxy in between.");
  if (!page.error) return page;
  const { message, errorType, errorName } = page.error;
  const problem = message.replace(/^line \d+:\d+: /, '');
  throw errorType === 'USER_ERROR' && errorName !== 'USER_CANCELED' ? new RejectedSql(problem) : new Error(problem);
}

/**
 * Trino's client protocol: post the statement, then follow each page's `nextUri`. The trino-client package is not used
 * because it never retries, cannot abandon a request, and hides a query's address until its first rows arrive.
 */
export function openClient(settings: WarehouseSettings): Client {
  const { server, ca, headers, authorization } = connectionOptions(settings);
  const dispatcher = new Agent({ connect: { ca } });
  const running = new Map<AbortController, Promise<Answer>>();
  let session: Record<string, string> | undefined = {
    'x-trino-session': `query_max_run_time=${Math.ceil(settings.timeoutMs)}ms`,
  };

  function request(method: string, url: string, signal: AbortSignal, body?: string): Promise<Response> {
    // A proxy may point at another host, or at plain HTTP. Trino itself asks for no login past the first request.
    const login = authorization && new URL(url).origin === new URL(server).origin && { authorization };
    return fetch(url, { method, body, headers: { ...headers, ...session, ...login }, dispatcher, signal }).catch(
      (error: Error) => {
        throw error.cause ?? error;
      },
    );
  }

  async function fetchPage(url: string, signal: AbortSignal, sql?: string): Promise<Page> {
    for (let attempt = 1; ; attempt++) {
      const response = await request(sql === undefined ? 'GET' : 'POST', url, signal, sql);
      if (attempt === ATTEMPTS || !PASSING_STATUSES.includes(response.status)) return pageOf(response);
      await response.body?.cancel();
      await sleep(pauseAfter(response, attempt), undefined, { signal });
    }
  }

  async function collect(sql: string, signal: AbortSignal): Promise<Answer> {
    let page: Page | undefined;
    try {
      page = await fetchPage(`${server}/v1/statement`, signal, sql);
      const pages = [page];
      while (page.nextUri) {
        page = await fetchPage(page.nextUri, signal);
        pages.push(page);
      }
      const columns = pages.find((one) => one.columns)?.columns ?? [];
      return { columns, rows: pages.flatMap(({ data }) => data ?? []) };
    } catch (error) {
      // If this fails too, the server's own timeout ends the query.
      if (page?.nextUri) await request('DELETE', page.nextUri, AbortSignal.timeout(CANCEL_MS)).catch(() => {});
      throw signal.aborted ? signal.reason : error;
    }
  }

  function runInTime(sql: string): Promise<Answer> {
    const query = new AbortController();
    const [problem, grace] = session ? ['the server did not answer', GRACE_MS] : ['the query passed its time limit', 0];
    const timer = setTimeout(() => query.abort(new Error(problem)), settings.timeoutMs + grace);
    const answer = collect(sql, query.signal).finally(() => {
      clearTimeout(timer);
      running.delete(query);
    });
    running.set(query, answer);
    return answer;
  }

  return {
    run: (sql) =>
      runInTime(sql).catch((error: unknown) => {
        if (!RESERVED.test(messageOf(error))) throw error;
        // Where only administrators may set the timeout, we cancel a late query ourselves.
        session = undefined;
        return runInTime(sql);
      }),
    async close() {
      for (const query of running.keys()) query.abort(new Error('Driftwatch is stopping'));
      await Promise.allSettled(running.values());
      await dispatcher.destroy();
    },
  };
}
