import { fork } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';

const ENTRY = path.resolve('test/faults/simulated-serve.mjs');

/** Two bots in processes of their own. As under any supervisor, one that ends is started again. */
export function startFleet(cwd, env, now) {
  const output = [];

  function launch() {
    const child = fork(ENTRY, [now().toISOString()], { cwd, env, execArgv: [], silent: true });
    child.stderr.on('data', (text) => output.push(text));
    // A message can be on its way to a process that has just been killed.
    child.on('error', () => {});
    const instance = { child, ready: false, over: false };
    const ended = new Promise((resolve) => child.once('exit', resolve)).then(() => {
      Object.assign(instance, { ready: false, over: true });
    });
    const answer = () => Promise.race([ended, once(child, 'message').catch(() => ended)]);
    const started = answer().then(() => {
      instance.ready = !instance.over;
    });
    return Object.assign(instance, { ended, started, answer });
  }

  let instances = [launch(), launch()];
  let serving = [];
  const tell = (message) =>
    Promise.all(
      serving.map(({ child, answer }) => {
        child.send(message);
        return answer();
      }),
    );

  return {
    log: () => Buffer.concat(output).toString(),
    /** Replaces the dead, and waits until so many are serving. */
    async muster(needed) {
      for (let starts = 0; starts < 10; starts++) {
        await Promise.all(instances.filter(({ child }) => child.killed).map(({ ended }) => ended));
        instances = instances.map((instance) => (instance.over ? launch() : instance));
        serving = instances.filter(({ ready }) => ready);
        if (serving.length >= needed) return;
        await Promise.race(instances.filter(({ ready }) => !ready).map(({ started }) => started));
      }
      throw new Error(`The bot does not start:\n${Buffer.concat(output.slice(-5))}`);
    },
    wake: () => tell({ wakeAt: now().toISOString() }),
    idle: () => tell({}),
    /** Returns how many were killed. */
    kill: (chosen) =>
      serving.filter(({ child }, index) => chosen(index) && !child.killed && child.kill('SIGKILL')).length,
    async close() {
      for (const { child } of instances) child.kill('SIGKILL');
      await Promise.all(instances.map(({ ended }) => ended));
    },
  };
}
