// `driftwatch serve`, on a clock that the parent process moves. Each message is answered once its work is over.
import { serve } from '../../dist/cli/serve-command.js';

let now = new Date(process.argv[2]);
process.on('disconnect', () => process.exit());

await serve(
  {},
  {
    clock: () => now,
    keepAwake(bot) {
      process.on('message', async ({ wakeAt }) => {
        if (wakeAt) {
          now = new Date(wakeAt);
          await bot.wake();
        }
        await bot.idle();
        process.send('done');
      });
      process.send('ready');
      return () => {};
    },
  },
);
