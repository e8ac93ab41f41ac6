import { App, HTTPReceiver, LogLevel, SocketModeReceiver } from '@slack/bolt';
import { WebClient } from '@slack/web-api';
import { onTestFinished } from 'vitest';
import { startStandIn } from '../../src/sandbox/slack/stand-in.js';

export const plain = (text) => ({ type: 'plain_text', text });
export const mrkdwn = (text) => ({ type: 'mrkdwn', text, verbatim: true });
export const section = (text) => ({ type: 'section', text: mrkdwn(text) });
export const button = (label, extra = {}) => ({
  type: 'button',
  action_id: label.toLowerCase(),
  text: plain(label),
  ...extra,
});
export const actions = (...elements) => ({ type: 'actions', elements });
export const option = (label) => ({ text: plain(label), value: label.toLowerCase() });
export const input = (id, label, element, extra = {}) => ({
  type: 'input',
  block_id: id,
  label: plain(label),
  element: { action_id: 'value', ...element },
  ...extra,
});
export const table = (...rows) => ({
  type: 'table',
  rows: rows.map((row) => row.map((cell) => ({ type: 'raw_text', text: String(cell) }))),
});
export const chart = (title, categories, series) => ({
  type: 'data_visualization',
  title,
  chart: {
    type: 'line',
    axis_config: { categories },
    series: Object.entries(series).map(([name, values]) => ({
      name,
      data: values.map((value, i) => ({ label: categories[i], value })),
    })),
  },
});

export const review = [
  section('*Retrain churn?*'),
  actions(button('Approve', { style: 'primary', value: 'review-1' }), button('Reject', { style: 'danger' })),
];

export const approval = {
  type: 'modal',
  callback_id: 'approval',
  title: plain('Approve retraining'),
  submit: plain('Confirm'),
  blocks: [
    section('This calls the pipeline for *churn* at once.'),
    input('reason', 'Reason', { type: 'plain_text_input', multiline: true }, { hint: plain('Kept in the audit log.') }),
    input('when', 'When', { type: 'static_select', options: [option('Now'), option('Tonight')] }, { optional: true }),
    input('scope', 'Scope', {
      type: 'static_select',
      options: [option('All'), option('North')],
      initial_option: option('All'),
    }),
    input(
      'checked',
      'Checked',
      { type: 'checkboxes', options: [option('Labels'), option('Inputs')] },
      { optional: true },
    ),
    input('until', 'Until', { type: 'datepicker' }, { optional: true }),
  ],
};

export function clientFor(apiUrl, token) {
  return new WebClient(token, {
    slackApiUrl: apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logLevel: LogLevel.ERROR,
  });
}

export async function startSlack(options = {}) {
  const slack = await startStandIn({
    users: [
      { id: 'UOWNER', name: 'Model owner' },
      { id: 'URISK', name: 'Risk reviewer' },
      { id: 'UGUEST', name: 'Guest', guest: true },
      { id: 'UPARTNER', name: 'Partner', stranger: true },
      { id: 'UGONE', name: 'Former owner', deleted: true },
    ],
    channels: [
      { id: 'CML', name: 'ml-monitoring' },
      { id: 'COUT', name: 'general', botIsMember: false },
      { id: 'COLD', name: 'old', archived: true },
      { id: 'CRISK', name: 'risk', private: true, members: ['URISK'] },
      { id: 'CSECRET', name: 'secret', private: true, botIsMember: false, members: [] },
    ],
    userGroups: [{ id: 'SRISK', name: 'risk', members: ['URISK'] }],
    ...options,
  });
  onTestFinished(() => slack.close());
  return { slack, client: clientFor(slack.apiUrl, slack.botToken) };
}

/** A small real Bolt app. `seen` collects the payloads that reached it. */
export async function startBot(slack, transport = 'socket') {
  const logLevel = LogLevel.ERROR;
  const clientOptions = () => ({ slackApiUrl: slack.apiUrl, retryConfig: { retries: 0 } });
  const receiver =
    transport === 'socket'
      ? new SocketModeReceiver({
          appToken: slack.appToken,
          logLevel,
          installerOptions: { clientOptions: clientOptions() },
        })
      : new HTTPReceiver({ signingSecret: slack.signingSecret, logLevel });
  const app = new App({
    token: slack.botToken,
    receiver,
    logLevel,
    clientOptions: clientOptions(),
    deferInitialization: true,
  });
  const seen = [];
  app.use(async ({ body, next }) => {
    seen.push(body);
    await next();
  });
  app.command('/drift', ({ ack, command }) => ack({ text: `You asked for ${command.text}` }));
  app.action('reject', ({ ack }) => ack());
  app.action('approve', async ({ ack, body, client }) => {
    await client.views.open({ trigger_id: body.trigger_id, view: approval });
    await ack();
  });
  app.view('approval', ({ ack, view }) =>
    view.state.values.reason.value.value.length < 5
      ? ack({ response_action: 'errors', errors: { reason: 'Say a little more.' } })
      : ack(),
  );
  app.event('app_home_opened', async ({ event, client }) => {
    await client.views.publish({ user_id: event.user, view: { type: 'home', blocks: review } });
  });
  await app.init();
  const server = await app.start({ port: 0, host: '127.0.0.1' });
  if (transport === 'http') slack.deliverTo(`http://127.0.0.1:${server.address().port}/slack/events`);
  onTestFinished(() => app.stop());
  return { seen };
}
