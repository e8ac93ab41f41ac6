import type { Args } from './arguments.js';
import { Refusal } from './refusal.js';
import type { Workspace } from './workspace.js';

export const ALL_SCOPES: readonly string[] = [
  'chat:write',
  'commands',
  'channels:history',
  'groups:history',
  'users:read',
  'usergroups:read',
];

export interface Credentials {
  botToken: string;
  appToken: string;
  signingSecret: string;
  /** The bot token's scopes; may be edited while the stand-in runs. */
  scopes: string[];
}

function neededScope(method: string, isPrivate: boolean): string | undefined {
  const family = isPrivate ? 'groups' : 'channels';
  const scopes: Record<string, string> = {
    'chat.postMessage': 'chat:write',
    'chat.postEphemeral': 'chat:write',
    'chat.update': 'chat:write',
    'conversations.history': `${family}:history`,
    'conversations.replies': `${family}:history`,
    'users.info': 'users:read',
    'usergroups.users.list': 'usergroups:read',
  };
  return scopes[method];
}

export function checkAccess(
  workspace: Workspace,
  { botToken, appToken, scopes }: Credentials,
  method: string,
  token: unknown,
  args: Args,
): void {
  if (!token) throw new Refusal('not_authed');
  if (token !== botToken && token !== appToken) throw new Refusal('invalid_auth');
  if (token !== (method === 'apps.connections.open' ? appToken : botToken)) throw new Refusal('not_allowed_token_type');
  const needed = neededScope(method, workspace.channels.find(({ id }) => id === args.channel)?.private ?? false);
  if (needed && !scopes.includes(needed))
    throw new Refusal('missing_scope', [], { needed, provided: scopes.join(',') });
}
