import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { json } from 'node:stream/consumers';
import { listenOnLoopback, shutDown } from '../slack/loopback.js';
import type { StandIn } from '../slack/stand-in.js';
import { gestureSchema, perform } from './gestures.js';
import { DOCUMENT_HEADERS, isOwnOrigin, SECURITY_HEADERS } from './own-origin.js';
import { screenFor } from './screen.js';

export interface PageControls {
  /** One runs at a time; a rejection is shown to the visitor. */
  buttons: { label: string; run(): Promise<void> }[];
  /** Read several times a second while the page is open. */
  status(): string;
}

/** A self-contained HTML file, made when its link is followed. */
export interface PageDocument {
  label: string;
  html(): Promise<string>;
}

export interface PageContent {
  title?: string;
  intro?: string;
  /** Whole commands, such as `/drift psi`. */
  suggestions?: string[];
  controls?: PageControls;
  documents?: PageDocument[];
  /** For the messages' dates and times. Default: UTC. */
  timeZone?: string;
}

export interface PageOptions extends PageContent {
  /** 0 picks a free port. */
  port: number;
}

export interface Page {
  url: string;
  /** Shows another workspace at the same address. */
  show(slack: StandIn, content: PageContent): void;
  close(): Promise<void>;
}

const LARGEST_BODY = 256_000;
const UPDATE_EVERY_MS = 100;
const ASSETS = ['page.css', 'blocks.css', 'dialogs.css', 'phone.css', 'page.js', 'dom.js', 'icon.svg'];
const TYPES: Record<string, string> = { '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml' };

function staticFiles(): Map<string, URL | string> {
  const folder = new URL('../../../assets/sandbox/', import.meta.url);
  return new Map<string, URL | string>([
    ['/', new URL('index.html', folder)],
    ['/renderer.css', createRequire(import.meta.url).resolve('slack-blocks-to-jsx/dist/style.css')],
    ...ASSETS.map((name) => [`/${name}`, new URL(name, folder)] as const),
  ]);
}

function reply(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Serves a Slack-like page for the stand-in, on loopback. */
export async function startPage(first: StandIn, options: PageOptions): Promise<Page> {
  // Imported here so that commands without a page never load React.
  const { Surfaces } = await import('./surfaces.js');
  const stageFor = (
    slack: StandIn,
    content: PageContent,
  ): PageContent & { slack: StandIn; surfaces: InstanceType<typeof Surfaces> } => ({
    ...content,
    slack,
    surfaces: new Surfaces(slack.workspace, content.timeZone ?? 'UTC'),
  });
  let shown = stageFor(first, options);
  const files = staticFiles();
  let changes = 0;
  let busy = false;
  const countChange = (): number => ++changes;

  async function runControl(index: number): Promise<object> {
    const button = shown.controls?.buttons[index];
    if (!button) throw new Error('There is no such control.');
    if (busy) throw new Error('The last step is still running.');
    busy = true;
    try {
      await button.run();
      return {};
    } finally {
      busy = false;
    }
  }

  function streamChanges(response: ServerResponse): void {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    let sent = '';
    const timer = setInterval(() => {
      const state = JSON.stringify([changes, busy, shown.controls?.status()]);
      if (state !== sent) response.write(`data: ${state}\n\n`);
      sent = state;
    }, UPDATE_EVERY_MS);
    response.on('close', () => clearInterval(timer));
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(new Map(Object.entries(SECURITY_HEADERS)));
    if (!isOwnOrigin(request, port)) return reply(response, 403, { error: `Open this page at ${url}` });
    const { pathname, searchParams } = new URL(request.url ?? '/', url);
    const {
      slack,
      surfaces,
      title = 'Driftwatch sandbox',
      intro = '',
      suggestions = [],
      controls,
      documents = [],
    } = shown;

    if (request.method === 'POST' && pathname === '/act') {
      if (!(Number(request.headers['content-length']) <= LARGEST_BODY)) {
        return reply(response, 413, { error: 'That is too long to send.' });
      }
      const gesture = gestureSchema.parse(await json(request));
      return reply(
        response,
        200,
        await (gesture.type === 'control' ? runControl(gesture.index) : perform(slack, gesture)),
      );
    }
    if (pathname === '/changes') return streamChanges(response);
    if (pathname === '/screen') {
      const demo = {
        controls: controls?.buttons.map(({ label }) => label) ?? [],
        status: controls?.status() ?? '',
        busy,
      };
      return reply(response, 200, {
        title,
        intro,
        suggestions,
        documents: documents.map(({ label }) => label),
        ...demo,
        ...screenFor(slack.workspace, surfaces, searchParams),
      });
    }
    const document = documents.find((_, index) => pathname === `/documents/${index}`);
    if (document) {
      const html = await document.html();
      response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', ...DOCUMENT_HEADERS }).end(html);
      return;
    }
    const file = files.get(pathname);
    if (!file) return reply(response, 404, { error: 'Not found.' });
    const body = await readFile(file);
    response.writeHead(200, { 'content-type': `${TYPES[extname(pathname)] ?? 'text/html'}; charset=utf-8` }).end(body);
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error: Error) => reply(response, 400, { error: error.message }));
  });
  const port = await listenOnLoopback(server, options.port);
  const url = `http://127.0.0.1:${port}/`;
  first.workspace.on('change', countChange);

  return {
    url,
    show(slack, content) {
      shown.slack.workspace.off('change', countChange);
      shown = stageFor(slack, content);
      slack.workspace.on('change', countChange);
      countChange();
    },
    close() {
      shown.slack.workspace.off('change', countChange);
      return shutDown(server);
    },
  };
}
