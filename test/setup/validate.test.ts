import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { driftingOffice, MODEL, PSI_LIMIT } from '../support/office.js';
import { runCli } from '../support/site.js';
import { scratchFolder } from '../support/stage.js';

const variable = (name) => `\${${name}}`;

test('validate needs no variables, and fails a limit that is loosened under its old reason', async () => {
  const folder = scratchFolder();
  const review = { webhook: { url: variable('HOOK'), headers: { Authorization: variable('TOKEN') } } };
  function write(...changes) {
    const thresholds = changes.map((change) => ({ ...PSI_LIMIT, ...change }));
    const top = { channel: variable('CHANNEL'), warehouses: { main: variable('WAREHOUSE_URL') } };
    writeFileSync(
      path.join(folder, 'driftwatch.yaml'),
      JSON.stringify({ ...top, models: { churn: { ...MODEL, review, thresholds } } }),
    );
  }
  async function outcome(...changes) {
    write(...changes);
    const { code, stdout, stderr } = await runCli(['validate', '--against', 'HEAD'], folder);
    return `${code} ${stdout.split('\n')[1] ?? stderr}`;
  }
  expect(await outcome({})).toMatch(/^2 --against is neither/);
  for (const command of ['init', 'add .', '-c user.name=test -c user.email=test@example.invalid commit -m first'])
    execFileSync('git', command.split(' '), { cwd: folder, stdio: 'ignore' });

  expect(await outcome({ above: 0.3 })).toMatch(
    /^1 FAIL {2}churn psi: It is loosened from "above 0.2.*" to "above 0.3/,
  );
  expect(await outcome({ above: 0.3, why: 'The new offer was tested more widely.' })).toMatch(/^0 ok .* It changes/);
  expect(await outcome({ above: 0.1 })).toMatch(/^0 ok /);
  expect(await outcome()).toMatch(/^0 WARN .* is removed/);
  expect(await outcome({ check: 'pis' })).toMatch(/^2 driftwatch.yaml:1: .*Did you mean "psi"/);
});

test('the bot calls out the same, and records the commit and its author', async () => {
  const office = await driftingOffice({ env: { DRIFTWATCH_COMMIT: '4f2a9c1', DRIFTWATCH_AUTHOR: 'Model owner' } });
  await office.restart({ churn: { thresholds: [{ ...PSI_LIMIT, above: 0.3 }] } });
  expect(office.last('thresholds').text).toContain('its reason is unchanged');
  const [{ detail }] = await office.audit('threshold.changed');
  expect(detail).toMatchObject({ oldReason: true, origin: { commit: '4f2a9c1', author: 'Model owner' } });
});
