import { type Finding, isBlocking, isUsersOwn } from '../incidents/findings.js';
import type { News } from '../incidents/news.js';
import type { Content } from '../store/outbox.js';
import { type Blocks, context, message, section } from './blocks.js';
import { byThreshold, ownersOf } from './findings.js';
import { groupBy } from './group-by.js';
import type { Say } from './wording.js';

const matters = (finding: Finding): boolean => isUsersOwn(finding) || isBlocking(finding);

function newsBlocks(say: Say, news: News): Blocks {
  const [first] = byThreshold(news.started);
  const threshold = first?.some(matters) ? first[0].threshold : undefined;
  return [
    ...section(say('news.trouble', { ...news, blocked: news.started.some(isBlocking) })),
    ...section(threshold ? say('threshold.reasons', threshold) : ''),
    ...section(say('news.relief', { ...news, recovered: news.closed ? [] : news.recovered })),
  ];
}

/** Only what calls for action mentions the owner. */
function isUrgent(news: News): boolean {
  return news.started.some(matters) || news.worsened.length + news.woken.length > 0 || news.failure !== undefined;
}

/** The part of templates/headline.hbs for what matters most. */
function headlineOf(news: News): string {
  const { closed, failure, started } = news;
  const headlines = {
    moved: closed === 'moved',
    resolved: closed,
    failing: failure?.of === 'checks',
    blocked: started.some(isBlocking),
    started: started.length,
    unlabelled: failure,
    worsened: news.worsened.length,
    woken: news.woken.length,
    unblocked: news.unblocked,
    superseded: news.superseded.length,
    recovered: news.recovered.length,
  };
  return Object.entries(headlines).find(([, holds]) => holds)?.[0] ?? 'update';
}

/** One reply for all that happened. Models of a shared thread that have the same news are named together. */
export function newsMessage(say: Say, all: News[], shared: boolean): Content {
  const drawn = all.map((news) => ({ model: news.model, blocks: newsBlocks(say, news) }));
  const body = groupBy(drawn, ({ blocks }) => JSON.stringify(blocks)).flatMap((alike) => [
    ...section(shared ? say('news.models', { models: alike.map(({ model }) => model).sort() }) : ''),
    ...alike[0].blocks,
  ]);
  const [first] = all as [News];
  const owners = ownersOf(all.filter(isUrgent));
  const data = { ...first, headline: headlineOf(first), blocked: first.started.some(isBlocking), owners };
  return message(say, say('news.text', data), body, context(say('news.owners', data)));
}
