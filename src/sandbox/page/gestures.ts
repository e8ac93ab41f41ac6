import { z } from 'zod';
import type { Ack } from '../slack/envelope.js';
import type { StandIn } from '../slack/stand-in.js';

const user = z.string();

/** What the page's script may ask for on a person's behalf. */
export const gestureSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('command'), user, channel: z.string(), text: z.string() }),
  // `on` is a message's timestamp, "home" or "modal".
  z.object({ type: z.literal('click'), user, on: z.string(), action: z.string(), block: z.string() }),
  z.object({ type: z.literal('submit'), user, values: z.record(z.string(), z.array(z.string())) }),
  z.object({ type: z.literal('cancel'), user }),
  z.object({ type: z.literal('home'), user }),
  z.object({ type: z.literal('control'), index: z.int() }),
]);

export async function perform(
  slack: StandIn,
  gesture: Exclude<z.infer<typeof gestureSchema>, { type: 'control' }>,
): Promise<Ack> {
  switch (gesture.type) {
    case 'command':
      if (!/^\/drift(\s|$)/.test(gesture.text.trim()))
        throw new Error('Only /drift commands work here. Try /drift help.');
      return slack.command(gesture.user, gesture.channel, gesture.text);
    case 'click': {
      const { messages, ephemerals, homes, modals } = slack.workspace;
      const views = { home: homes, modal: modals }[gesture.on];
      const target = views?.get(gesture.user) ?? [...messages, ...ephemerals].find(({ ts }) => ts === gesture.on);
      if (!target) throw new Error('That button is gone.');
      return slack.click(gesture.user, target, gesture.action, gesture.block);
    }
    case 'submit':
      return slack.submit(gesture.user, gesture.values);
    case 'cancel':
      return slack.cancel(gesture.user);
    case 'home':
      return slack.openHome(gesture.user);
  }
}
