import type { App, BlockButtonAction } from '@slack/bolt';
import type { HomeView } from '@slack/types';
import pLimit from 'p-limit';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { LIMITS } from '../config/limits.js';
import { Refusal } from '../jobs/context.js';
import { askToSnoozeModel } from '../jobs/mute-signals.js';
import { answer, homeFor } from '../jobs/questions.js';
import { askForReview } from '../jobs/request-review.js';
import { sharedBy, withShareButton } from '../messages/answers.js';
import { note } from '../messages/blocks.js';
import { homeOf } from '../messages/home.js';
import { keepAnswer, takeAnswer } from '../store/answers.js';
import type { Desk } from './desk.js';
import { parseCommand } from './parse-command.js';

export function listenForCommands(app: App, desk: Desk): void {
  const { context, workspace } = desk;
  const { config, say, clock, sources } = context;
  const allowance = new RateLimiterMemory({ points: LIMITS.commandsPerMinute, duration: 60 });
  const oneBacktest = pLimit(1);

  app.command(/.*/, async ({ ack, command, respond }) => {
    const allowed = await allowance.consume(command.user_id).then(
      () => true,
      () => false,
    );
    if (!allowed) return ack(say('refusal.tooFast', { limit: LIMITS.commandsPerMinute }));
    await ack();
    const reply = desk.replyBy(respond);
    await desk.serve(command.user_id, reply, async (person) => {
      const parsed = parseCommand(command.text, config, clock());
      if (parsed.name === 'snooze') return desk.open(command.trigger_id, await askToSnoozeModel(context, parsed.model));
      if (parsed.name === 'review')
        return desk.open(command.trigger_id, await askForReview(context, person, parsed.model));
      const ask = (): ReturnType<typeof answer> => answer(context, parsed, command.channel_id);
      if (parsed.name === 'backtest') await reply(note(say, 'answers.working'));
      const content = await (parsed.name === 'backtest' ? oneBacktest(ask) : ask());
      return reply(
        parsed.name === 'help'
          ? content
          : withShareButton(say, content, await keepAnswer(sources.store, content, clock())),
      );
    });
  });

  app.action<BlockButtonAction>('share', async ({ ack, action, body, respond }) => {
    await ack();
    await desk.serve(body.user.id, desk.replyBy(respond), async ({ id }) => {
      const content = await takeAnswer(sources.store, action.value ?? '');
      if (!content) throw new Refusal('gone');
      await desk.replyBy(respond, 'in_channel')(sharedBy(say, content, id));
    });
  });

  app.event('app_home_opened', async ({ event: { tab, user } }) => {
    if (tab !== 'home') return;
    const publish = async (view: HomeView): Promise<unknown> =>
      workspace.client.views.publish({ user_id: user, view: await workspace.withLinks(view) });
    await desk.serve(
      user,
      ({ blocks }) => publish(homeOf(blocks)),
      async (person) => publish(await homeFor(context, person)),
    );
  });
}
