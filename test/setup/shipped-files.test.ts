import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadWording } from '../../src/messages/wording.js';
import { findParts } from '../../src/setup/find-parts.js';
import { appManifest } from '../../src/setup/manifest.js';
import { scratchFolder } from '../warehouse/tables.js';

const folder = scratchFolder();

test.each(['https://bot.example.com', 'https://bot.example.com/', 'https://bot.example.com/slack/events'])(
  'the manifest for %s sends commands, clicks and events to the bot over HTTP',
  (address) => {
    const { features, settings } = parse(appManifest(address));
    expect(settings.socket_mode_enabled).toBe(false);
    expect([
      features.slash_commands[0].url,
      settings.interactivity.request_url,
      settings.event_subscriptions.request_url,
    ]).toEqual(Array(3).fill('https://bot.example.com/slack/events'));
  },
);

test('a part is found by its words or its name, and every part loads as an override just as it is printed', () => {
  expect(findParts('Batch Blocked').map(({ name }) => name)).toContain('kind.blocked');
  expect(findParts('kind.blocked')).toHaveLength(1);
  for (const { file, source } of findParts(''))
    fs.appendFileSync(path.join(folder, file), `${source.replace('batch blocked', 'call the owner')}\n`);
  expect(loadWording(folder)('kind.blocked')).toBe('broken data, call the owner');
});
