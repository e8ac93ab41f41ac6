import { createServer, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { listenOnLoopback, shutDown } from './slack/loopback.js';

export interface PipelineStandIn {
  url: string;
  /** The calls that it accepted. */
  calls: { headers: IncomingHttpHeaders; body: string }[];
  refuseNextCall(): void;
  close(): Promise<void>;
}

const [ACCEPTED, FORBIDDEN] = [202, 403];

/** Takes the place of the retrain webhook, on loopback. */
export async function startPipeline(): Promise<PipelineStandIn> {
  const calls: PipelineStandIn['calls'] = [];
  let refusing = false;
  const server = createServer((request, response) => {
    const answer = (body: string): void => {
      if (!refusing) calls.push({ headers: request.headers, body });
      response.writeHead(refusing ? FORBIDDEN : ACCEPTED).end();
      refusing = false;
    };
    text(request).then(answer, () => response.destroy());
  });
  return {
    url: `http://127.0.0.1:${await listenOnLoopback(server)}/retrain`,
    calls,
    refuseNextCall() {
      refusing = true;
    },
    close: () => shutDown(server),
  };
}
