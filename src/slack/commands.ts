import type { App, BlockButtonAction } from '@slack/bolt';
import type { HomeView } from '@slack/types';
import pLimit from 'p-limit';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { LIMITS } from '../config/limits.js';
import { askToMute } from '../jobs/answer-incident.js';
import { Refusal } from '../jobs/context.js';
import { checkRequest } from '../jobs/decide-review.js';
import { answer, homeFor } from '../jobs/questions.js';
import { sharedBy, withShareButton } from '../messages/answers.js';
import { note } from '../messages/blocks.js';
import { requestForm } from '../messages/forms.js';
import { homeOf } from '../messages/home.js';
import { keepAnswer, takeAnswer } from '../store/answers.js';
import { latestIncident } from '../store/incidents.js';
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
      if (parsed.name === 'snooze') {
        const incident = await latestIncident(sources.store, parsed.model.name);
        return desk.open(
          command.trigger_id,
          await askToMute(context, person, 'snooze', incident?.closedAt ? '' : (incident?.thread ?? '')),
        );
      }
      if (parsed.name === 'review') {
        await checkRequest(sources.store, person, parsed.model);
        return desk.open(command.trigger_id, requestForm(say, parsed.model.name, parsed.model.channel));
      }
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
