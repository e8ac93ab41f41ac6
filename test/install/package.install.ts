import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { test, vi } from 'vitest';
import { addDays } from '../../src/days/days.js';

const run = promisify(execFile);

const CONFIG = `channel: C0123ML
models:
  churn:
    owner: U012OWNER
    predictions: { file: scores.csv, time: day, score: score }
    reference: { from: 2026-03-02, to: 2026-03-15 }
    features: { plan: categorical }
`;

/** A quarter of the rows are on trial in the reference, and three quarters in the week after it. */
const CSV = Array.from({ length: 21 * 100 }, (_, index) => {
  const [day, row] = [Math.floor(index / 100), index % 100];
  return `${addDays('2026-03-02', day)},${(row + 0.5) / 100},${row < (day < 14 ? 25 : 75) ? 'trial' : 'paid'}`;
});

const SOURCES = {
  'a packed tarball': async (folder) =>
    path.join(folder, (await run('npm', ['pack', '--silent', '--pack-destination', folder])).stdout.trim()),
  'a git URL': async () => `git+file://${process.cwd()}`,
};

test.concurrent.for(Object.keys(SOURCES))(
  'installed from %s, it runs in another folder',
  async (source, { expect, onTestFinished }) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'driftwatch-install-'));
    onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
    const [project, cwd] = ['project', 'elsewhere'].map((name) => path.join(folder, name));
    for (const made of [project, cwd]) fs.mkdirSync(made);
    fs.writeFileSync(path.join(project, 'package.json'), '{}');
    await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', await SOURCES[source](folder)], {
      cwd: project,
    });
    const [bin, options] = [
      path.join(project, 'node_modules/.bin/driftwatch'),
      { cwd, env: { PATH: process.env.PATH } },
    ];

    fs.writeFileSync(path.join(cwd, 'driftwatch.yaml'), CONFIG);
    fs.writeFileSync(path.join(cwd, 'scores.csv'), ['day,score,plan', ...CSV].join('\n'));
    const { stdout } = await run(
      bin,
      ['backtest', 'churn', '--from', '2026-03-16', '--to', '2026-03-22', '--json'],
      options,
    );
    expect(JSON.parse(stdout).results.findLast(({ check }) => check === 'psi').value).toBeCloseTo(Math.log(3), 9);

    expect((await run(bin, ['manifest'], options)).stdout).toContain('command: /drift');
    expect((await run(bin, ['templates', 'kind.blocked'], options)).stdout).toContain('inline "blocked"');

    const demo = spawn(bin, ['demo', '--port', '0'], options);
    const exited = once(demo, 'exit');
    let printed = '';
    for (const stream of [demo.stdout, demo.stderr]) {
      stream.on('data', (text) => {
        printed += text;
      });
    }
    try {
      const [url] = await vi.waitUntil(() => printed.match(/http:\/\/127\.0\.0\.1:\d+/), { timeout: 120_000 });
      const page = await (await fetch(url)).text();
      const assets = [...page.matchAll(/(?:src|href)="(\/[^"]+)"/g)].map(([, asset]) => asset);
      expect(assets.length).toBeGreaterThan(1);
      for (const asset of assets) expect((await fetch(url + asset)).status, asset).toBe(200);
      await expect
        .poll(async () => (await fetch(`${url}/screen`)).text(), { timeout: 120_000, interval: 1000 })
        .toMatch(/digest/i);
    } finally {
      demo.kill();
      await exited;
    }
  },
);
