import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';

/** No label names a model, because the endpoint may share a public port with Slack's requests. */
export class Metrics {
  readonly registry = new Registry();
  readonly runs = new Histogram({
    ...this.#named('run_seconds', 'How long a look at one model took.'),
    labelNames: ['outcome'],
    buckets: [0.1, 1, 10, 60, 600],
  });
  readonly deliveries = new Counter({
    ...this.#named('deliveries_total', 'Attempts to send to Slack.'),
    labelNames: ['outcome'],
  });
  readonly calls = new Counter({
    ...this.#named('pipeline_calls_total', 'Attempts to call a retrain webhook.'),
    labelNames: ['outcome'],
  });
  readonly routeCalls = new Counter({
    ...this.#named('route_calls_total', 'Attempts to send to PagerDuty or an alert webhook.'),
    labelNames: ['outcome'],
  });
  readonly models = new Gauge({ ...this.#named('models', 'Models in each state.'), labelNames: ['state'] });
  readonly unsent = new Gauge(this.#named('unsent_messages', 'Messages waiting for Slack.'));
  readonly healthy = new Gauge(this.#named('healthy', '1 while checks run on time and messages get through.'));

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  #named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `driftwatch_${name}`, help, registers: [this.registry] };
  }
}
