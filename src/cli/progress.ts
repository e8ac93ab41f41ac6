import type { Progress } from '../history/sources.js';

const QUIET_AT_FIRST_MS = 1000;
const [TERMINAL_INTERVAL_MS, LOG_INTERVAL_MS] = [100, 5000];

/** One line that rewrites itself on a terminal, or a line now and then in a log. Quick work shows nothing. */
export function progressLine(stream: NodeJS.WriteStream): { show(progress: Progress): void; clear(): void } {
  let next = performance.now() + QUIET_AT_FIRST_MS;
  const clear = (): void => {
    if (stream.isTTY) stream.write('\r\x1b[K');
  };
  return {
    clear,
    show({ doing, done, total }) {
      if (performance.now() < next) return;
      next = performance.now() + (stream.isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
      clear();
      stream.write(`${doing}: ${done} of ${total} days${stream.isTTY ? '' : '\n'}`);
    },
  };
}
