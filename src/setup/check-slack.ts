import { type AuthTestResponse, LogLevel, WebAPIPlatformError, WebClient } from '@slack/web-api';
import type { Environment } from '../config/environment.js';
import { messageOf } from '../config/errors.js';
import { type Config, channelsOf } from '../config/model.js';
import { routeChannels } from '../config/routes.js';
import { loadWording } from '../messages/wording.js';
import { checkPosting } from './check-posting.js';
import { PLACEHOLDERS } from './draft-text.js';
import { type Finding, fail, ok, warn } from './finding.js';
import { manifestScopes } from './manifest.js';

const REINSTALL = 'under OAuth & Permissions, and reinstall the app.';
const COPY_BOT_TOKEN = 'Copy it again from OAuth & Permissions: it starts with xoxb-.';
const COPY_APP_TOKEN = 'Copy it again from Basic Information, App-Level Tokens: it starts with xapp-.';

/** Slack's refusal as a failure, with the fix for its code. */
function refused(topic: string, error: unknown, fixes: Record<string, string>, otherwise: string): Finding {
  if (!(error instanceof WebAPIPlatformError))
    return fail(topic, `Slack cannot be reached: ${messageOf(error)}. Check the network and SLACK_API_URL.`);
  const { error: code, needed } = error.data as { error: string; needed?: string };
  const fix = code === 'missing_scope' ? `Add the scope ${needed} ${REINSTALL}` : (fixes[code] ?? otherwise);
  return fail(topic, `Slack answers ${code}. ${fix}`);
}

function checkScopes(us: AuthTestResponse): Finding {
  const missing = manifestScopes().filter((scope) => !us.response_metadata?.scopes?.includes(scope));
  if (missing.length === 0) return ok('Slack scopes', 'The token has all that the manifest lists.');
  // Only a private channel needs that one, and the channel's own check fails without it.
  const finding = missing.join() === 'groups:history' ? warn : fail;
  return finding('Slack scopes', `The token lacks ${missing.join(', ')}. Add what it lacks ${REINSTALL}`);
}

async function checkTransport(client: (token: string) => WebClient, env: Environment): Promise<Finding> {
  if (!env.SLACK_APP_TOKEN) {
    if (env.SLACK_SIGNING_SECRET)
      return ok('Slack requests', 'They arrive over HTTP. Only a real one can test the signing secret.');
    return fail(
      'Slack requests',
      'They cannot arrive. Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.',
    );
  }
  return client(env.SLACK_APP_TOKEN)
    .apps.connections.open()
    .then(
      () => ok('SLACK_APP_TOKEN', 'It can open Socket Mode.'),
      (error) => refused('SLACK_APP_TOKEN', error, {}, COPY_APP_TOKEN),
    );
}

// Reading history takes membership, and a scope that the bot needs anyway.
function checkChannel(client: WebClient, channel: string): Promise<Finding> {
  const invite = 'Type /invite @Driftwatch in the channel.';
  const fixes = { not_in_channel: invite, channel_not_found: `Check the id. If the channel is private: ${invite}` };
  return client.conversations.history({ channel, limit: 1 }).then(
    () => ok(`channel ${channel}`, 'The bot is a member.'),
    (error) => refused(`channel ${channel}`, error, fixes, 'Choose another channel.'),
  );
}

async function checkPerson(client: WebClient, us: AuthTestResponse, id: string, role: string): Promise<Finding> {
  const topic = `${role} ${id}`;
  try {
    if (id.startsWith('S')) {
      const { users = [] } = await client.usergroups.users.list({ usergroup: id });
      return users.length > 0
        ? ok(topic, 'The group has members.')
        : fail(topic, 'The group is empty. Add someone to it.');
    }
    const { user = {} } = await client.users.info({ user: id });
    const sameGrid = us.enterprise_id !== undefined && user.enterprise_user?.enterprise_id === us.enterprise_id;
    const outsider =
      (user.team_id !== us.team_id && !sameGrid) || user.is_stranger || user.is_restricted || user.is_ultra_restricted;
    if (!outsider && !user.deleted && !user.is_bot) return ok(topic, `It is ${user.real_name ?? user.name}.`);
    return fail(topic, 'It is a guest, a bot, an outsider or a closed account, and cannot answer. Name a full member.');
  } catch (error) {
    return refused(topic, error, {}, 'Check the id: it is under "Copy member ID" in a profile.');
  }
}

/** Only reads from Slack, unless it is given a channel to post a test to. */
export async function checkSlack(config: Config, env: Environment, postTo?: string): Promise<Finding[]> {
  const { models } = config;
  const channels = new Set([...channelsOf(config), ...routeChannels(config)]);
  const people = new Map<string, string>([
    ...models.flatMap(({ review }) => review.approvers.map((id) => [id, 'approver'] as const)),
    ...models.flatMap((model) =>
      [model, ...model.thresholds].flatMap(({ owner }) => (owner ? [[owner, 'owner'] as const] : [])),
    ),
  ]);
  const findings = Object.entries(PLACEHOLDERS)
    .filter(([, id]) => channels.delete(id) || people.delete(id))
    .map(([key, id]) =>
      (env.SLACK_BOT_TOKEN ? fail : warn)(key, `${id} is a placeholder. Replace it with the id from Slack.`),
    );
  if (!env.SLACK_BOT_TOKEN) {
    const text =
      'It is not set, so Slack was not checked. Only "serve" needs it: create the app from "driftwatch manifest".';
    return [...findings, (postTo ? fail : warn)('SLACK_BOT_TOKEN', text)];
  }

  const options = {
    slackApiUrl: env.SLACK_API_URL || undefined,
    timeout: 15_000,
    retryConfig: { retries: 0 },
    logLevel: LogLevel.ERROR,
  };
  const connect = (token: string): WebClient => new WebClient(token, options);
  const client = connect(env.SLACK_BOT_TOKEN);
  let us: AuthTestResponse;
  try {
    us = await client.auth.test();
  } catch (error) {
    return [...findings, refused('SLACK_BOT_TOKEN', error, {}, COPY_BOT_TOKEN)];
  }
  findings.push(
    us.bot_id
      ? ok('SLACK_BOT_TOKEN', `It belongs to ${us.user} in ${us.team}.`)
      : fail('SLACK_BOT_TOKEN', "It is a person's. Use the bot's, which starts with xoxb-."),
    checkScopes(us),
    await checkTransport(connect, env),
  );
  for (const channel of channels) findings.push(await checkChannel(client, channel));
  for (const [id, role] of people) findings.push(await checkPerson(client, us, id, role));
  if (postTo) findings.push(...(await checkPosting(client, loadWording(), postTo)));
  return findings;
}
