import { defineConfig } from 'vitest/config';

// These walk simulated months or start whole processes. `npm test` leaves them out, to stay under four minutes.
const SLOW = [
  'test/*/one-account.test.ts',
  'test/alerts/{simulated,learned-limits}.test.ts',
  'test/bot/{accepting-a-shift,delivery,everyday-data,labels,serve,year}.test.ts',
  'test/faults/storm.test.ts',
  'test/sandbox/{commands,demo-stories}.test.ts',
  'test/store/{opening,shared-store}.test.ts',
  'test/history/{changes,history}.test.ts',
];

const project = (name: string, include: string[], exclude: string[] = []) => ({
  test: {
    name,
    include,
    exclude,
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
});

export default defineConfig({
  test: { projects: [project('quick', ['test/**/*.test.ts'], SLOW), project('slow', SLOW)] },
});
