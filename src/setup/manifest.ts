import { readFileSync } from 'node:fs';
import { parse, parseDocument } from 'yaml';

const manifestText = (): string => readFileSync(new URL('../../slack-app-manifest.yaml', import.meta.url), 'utf8');

export const manifestScopes = (): string[] => parse(manifestText()).oauth_config.scopes.bot;

/** The Slack app's manifest: for Socket Mode, or for HTTP if the bot has a public `address`. */
export function appManifest(address?: string): string {
  if (!address) return manifestText();
  const requestUrl = `${address.replace(/(\/slack\/events)?\/*$/, '')}/slack/events`;
  const manifest = parseDocument(manifestText());
  manifest.setIn(['settings', 'socket_mode_enabled'], false);
  manifest.setIn(['features', 'slash_commands', 0, 'url'], requestUrl);
  manifest.setIn(['settings', 'interactivity', 'request_url'], requestUrl);
  manifest.setIn(['settings', 'event_subscriptions', 'request_url'], requestUrl);
  return manifest.toString({ lineWidth: 0 });
}
