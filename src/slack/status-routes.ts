import type { RequestListener } from 'node:http';
import type { Context } from '../bot/context.js';
import { isSameToken } from '../config/metrics-token.js';
import { botHealth, scrapeMetrics, type Vitals } from '../schedule/health.js';

type Page = [status: number, type: string, body: string];

const JSON_TYPE = 'application/json';

export function statusRoutes(context: Context, vitals: Vitals, metricsToken?: string): RequestListener {
  async function metrics(authorization = ''): Promise<Page> {
    const offered = /^Bearer +(.*)$/i.exec(authorization)?.[1];
    const namesModels = offered !== undefined && metricsToken !== undefined;
    if (namesModels && !isSameToken(offered, metricsToken)) return [403, 'text/plain', 'That is not METRICS_TOKEN.'];
    return [200, context.metrics.registry.contentType, await scrapeMetrics(context, vitals, namesModels)];
  }
  async function page(path: string | undefined, authorization?: string): Promise<Page> {
    if (path === '/metrics') return metrics(authorization);
    if (path !== '/health') return [404, 'text/plain', 'Not found.'];
    const health = await botHealth(context, vitals);
    return [health.healthy ? 200 : 503, JSON_TYPE, JSON.stringify(health)];
  }
  return async (request, response) => {
    const [status, type, body] = await page(request.url?.split('?')[0], request.headers.authorization).catch(
      (err: unknown): Page => {
        context.log.error({ err }, 'The store did not answer');
        return [503, JSON_TYPE, JSON.stringify({ healthy: false, store: 'unreachable' })];
      },
    );
    response.writeHead(status, { 'content-type': type }).end(body);
  };
}
