import type { App } from '@slack/bolt';
import type { HomeView } from '@slack/types';
import type { Person } from '../bot/context.js';
import { homeOf } from '../messages/home.js';
import { drawHomes } from '../responses/home.js';
import { noteHomeOpened, takeStaleHomes } from '../store/homes.js';
import type { Desk } from './desk.js';

function publish(desk: Desk, user: string, draw: (person: Person) => Promise<HomeView>): Promise<void> {
  const { workspace } = desk;
  const show = async (view: HomeView): Promise<unknown> =>
    workspace.client.views.publish({ user_id: user, view: await workspace.withLinks(view) });
  return desk.serve(
    user,
    ({ blocks }) => show(homeOf(blocks)),
    async (person) => show(await draw(person)),
  );
}

export function listenForHome(app: App, desk: Desk): void {
  const { context } = desk;
  app.event('app_home_opened', async ({ event: { tab, user } }) => {
    if (tab !== 'home') return;
    await publish(desk, user, async (person) => {
      await noteHomeOpened(context.sources.store, user, context.clock());
      return (await drawHomes(context))(person);
    });
  });
}

/** Slack does not say who still has the tab open, so it is redrawn for all who opened it lately. */
export async function refreshHomes(desk: Desk): Promise<void> {
  const { context } = desk;
  const members = await takeStaleHomes(context.sources.store, context.clock());
  if (members.length === 0) return;
  const draw = await drawHomes(context);
  for (const member of members) if (!context.stopping.aborted) await publish(desk, member, draw);
}
