import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addDays } from '../../src/days/days.js';
import { hasPostgres } from '../support/database.js';
import { officeForTest, RISK } from '../support/office.js';
import { BIN, runCli } from '../support/site.js';
import { scratchFolder } from '../support/stage.js';
import { parse, tableUnder } from './reading.js';

const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

test.skipIf(!hasPostgres)(
  'an approval is exported from the store that `serve` is using, and `serve` carries on',
  async () => {
    const today = new Date().toISOString().slice(0, 10);
    const office = await officeForTest();
    await office.bot.stop();
    await office.alter(`scored_at = timestamptz '${today} 12:00Z' + (d - 40) * interval '24 hours'`, 0);
    await office.alter('tenure = tenure + 15', 32);
    const home = scratchFolder();
    const reference = { from: addDays(today, -40), to: addDays(today, -13) };
    fs.writeFileSync(path.join(home, 'driftwatch.yaml'), office.configText({ churn: { reference } }));
    const bot = spawn(process.execPath, [BIN, 'serve'], { cwd: home, env: office.env, stdio: 'ignore' });
    const exited = once(bot, 'exit');
    onTestFinished(() => void bot.kill('SIGKILL'));

    await soon(() => expect(office.posts('digest')).toHaveLength(1));
    await soon(async () => {
      await office.click(RISK, office.last('review'), 'Approve');
      await vi.waitFor(() => expect(office.form(RISK)).toBeDefined(), 3000);
    });
    await office.submit(RISK, { reason: 'The shift is real.' });
    await soon(() => expect(office.pipeline.calls).toHaveLength(1));

    const { code, stdout } = await runCli(['audit', 'export', 'churn', '--from', today], scratchFolder(), {
      DATABASE_URL: office.env.DATABASE_URL,
    });
    expect(code).toBe(0);
    expect(tableUnder(parse(stdout), 'decisions').join()).toMatch(/Risk lead.*Approved retraining.*The shift is real/);
    bot.kill('SIGTERM');
    expect((await exited)[0]).toBe(0);
  },
);
