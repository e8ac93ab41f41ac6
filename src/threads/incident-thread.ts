import { randomUUID } from 'node:crypto';
import type { Turn } from '../bot/context.js';
import type { Incident } from '../incidents/incident.js';
import { isWorthTelling, mergeNews, type News } from '../incidents/news.js';
import { incidentMessage } from '../messages/incident.js';
import { newsMessage } from '../messages/news.js';
import { incidentsInThread } from '../store/incidents.js';
import { migratedNews } from '../store/older-documents.js';
import { type Content, show, takeUnsent } from '../store/outbox.js';
import { routeThread } from './route-thread.js';

type Thread = Pick<Incident, 'thread' | 'channel'>;

/** Redraws a thread's first message, tells its routes, and returns the incidents in it. */
export async function showThread(turn: Turn, { thread, channel }: Thread): Promise<Incident[]> {
  const { sql, now, say } = turn;
  const incidents = await incidentsInThread(sql, thread);
  await show(sql, now, { key: thread, channel, content: incidentMessage(say, incidents) });
  await routeThread(turn, incidents);
  return incidents;
}

export function replyIn(
  { sql, now }: Turn,
  { thread, channel }: Thread,
  content: Content,
  name: string = randomUUID(),
): Promise<void> {
  return show(sql, now, { key: `${thread}/${name}`, channel, parent: thread, content });
}

/** News that Slack has not had yet is folded into the new, so an outage ends in one reply and not a flood. */
export async function tellNews(
  { sql, now, say }: Turn,
  { thread, channel }: Thread,
  news: News,
  shared: boolean,
): Promise<void> {
  const series = `${thread}/news`;
  const untold = (await takeUnsent<News[]>(sql, series)).flat().map(migratedNews);
  const older = untold.find(({ model }) => model === news.model);
  const facts = [...untold.filter((other) => other !== older), older ? mergeNews(older, news) : news].filter(
    isWorthTelling,
  );
  if (facts.length === 0) return;
  const content = newsMessage(say, facts, shared);
  await show(sql, now, { key: `${series}/${randomUUID()}`, channel, parent: thread, series, facts, content });
}
