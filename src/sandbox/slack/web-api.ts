import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { type Credentials, checkAccess } from './access.js';
import { type Answer, type Args, type Methods, parseBody } from './arguments.js';
import type { Fault, Faults } from './faults.js';
import { Refusal } from './refusal.js';
import type { ResponseUrls } from './response-urls.js';
import type { Workspace } from './workspace.js';

/** One request from the bot. `error` is the stand-in's own refusal, with its details. */
export interface Call {
  method: string;
  args: Args;
  error?: string;
  fault?: Fault;
}

export interface WebApi {
  workspace: Workspace;
  credentials: Credentials;
  methods: Methods;
  responseUrls: ResponseUrls;
  faults: Faults;
  calls: Call[];
}

function send(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(JSON.stringify(body));
}

function fail(response: ServerResponse, fault: Fault): void {
  if (fault.kind === 'drop') response.destroy();
  if (fault.kind === 'http') response.writeHead(fault.status).end('Server error');
  if (fault.kind === 'error') send(response, 200, new Refusal(fault.error));
  if (fault.kind === 'rate-limit') {
    send(response.setHeader('retry-after', fault.retryAfter), 429, new Refusal('ratelimited'));
  }
}

function callMethod(api: WebApi, { method, args }: Call, token: unknown): Answer {
  const run = Object.hasOwn(api.methods, method) ? api.methods[method] : undefined;
  if (!run) throw new Refusal('unknown_method');
  checkAccess(api.workspace, api.credentials, method, token, args);
  return run(args);
}

/** Serves `/api/METHOD` and `/respond/ID`. */
export async function serveWebApi(api: WebApi, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = new URL(request.url ?? '/', 'http://127.0.0.1');
  const [, area, name = ''] = url.pathname.split('/');
  if (area !== 'api' && area !== 'respond') return send(response, 404, new Refusal('not_found'));

  const call: Call = { method: area === 'api' ? name : 'response_url', args: {} };
  let status = 200;
  let answer: Answer | Refusal = { ok: true };
  try {
    const body = parseBody(request.headers['content-type'], await text(request));
    const { token, ...args }: Args = { ...Object.fromEntries(url.searchParams), ...body };
    call.args = args;
    call.fault = api.faults.take(call.method, args);
    if (!call.fault || call.fault.stored) {
      const bearer = request.headers.authorization?.replace(/^Bearer /, '');
      if (area === 'respond') api.responseUrls.use(name, args);
      else answer = { ok: true, ...callMethod(api, call, bearer ?? token) };
      response.setHeader('x-oauth-scopes', api.credentials.scopes.join(','));
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    call.error = error.message;
    answer = error;
    if (area === 'respond') status = error.code.endsWith('_url') ? 404 : 400;
  }
  api.calls.push(call);
  if (call.fault) fail(response, call.fault);
  else send(response, status, answer);
}
