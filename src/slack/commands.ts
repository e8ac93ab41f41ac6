import type { App, BlockButtonAction } from '@slack/bolt';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Refusal } from '../bot/context.js';
import { LIMITS } from '../config/limits.js';
import { sharedBy, withShareButton } from '../messages/answers.js';
import { keepAnswer, takeAnswer } from '../store/answers.js';
import type { Desk } from './desk.js';
import { parseCommand } from './parse-command.js';
import { SUBCOMMAND_NAMES, SUBCOMMANDS } from './subcommands.js';

export function listenForCommands(app: App, desk: Desk): void {
  const { context } = desk;
  const { config, say, clock, sources } = context;
  const allowance = new RateLimiterMemory({ points: LIMITS.commandsPerMinute, duration: 60 });

  app.command(/.*/, async ({ ack, command, respond }) => {
    const allowed = await allowance.consume(command.user_id).then(
      () => true,
      () => false,
    );
    if (!allowed) return ack(say('refusal.tooFast', { limit: LIMITS.commandsPerMinute }));
    await ack();
    const tell = desk.replyBy(respond);
    await desk.serve(command.user_id, tell, (person) => {
      const typed = parseCommand(command.text, SUBCOMMAND_NAMES, config, clock());
      return SUBCOMMANDS[typed.name]({
        context,
        person,
        channel: command.channel_id,
        typed,
        tell,
        answer: async (content) =>
          tell(withShareButton(say, content, await keepAnswer(sources.store, content, clock()))),
        open: (form) => desk.open(command.trigger_id, form),
      });
    });
  });

  app.action<BlockButtonAction>('share', async ({ ack, action, body, respond }) => {
    await ack();
    await desk.serve(body.user.id, desk.replyOver(body.trigger_id, respond), async ({ id }) => {
      const content = await takeAnswer(sources.store, action.value ?? '', clock());
      if (!content) throw new Refusal('gone');
      await desk.replyBy(respond, 'in_channel')(sharedBy(say, content, id));
    });
  });
}
