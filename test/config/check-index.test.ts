import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { loadWording } from '../../src/messages/wording.js';

const HEAD = '// Written by `npm run schema`, from the checks in src/measures/.\n';
const TRAITS = ['layer', 'subject', 'unit', 'columnType', 'tasks', 'needsMatureLabels'];

const found = Object.entries(import.meta.glob('../../src/measures/*/*.ts', { eager: true }))
  .flatMap(([file, exported]) =>
    Object.entries(exported)
      .filter(([, value]) => value?.id && value.measure)
      .map(([name, check]) => ({ name, check, file: file.replace('../../src/measures', '.').replace(/ts$/, 'js') })),
  )
  .sort((a, b) => a.check.layer - b.check.layer || (a.check.id < b.check.id ? -1 : 1));

async function expectCurrent(file, source) {
  const options = { input: HEAD + source, encoding: 'utf8' } as const;
  const formatted = execFileSync('node_modules/.bin/biome', ['check', '--write', `--stdin-file-path=${file}`], options);
  await expect(formatted).toMatchFileSnapshot(`../../${file}`);
}

test('the list of checks is current; "npm run schema" writes it again', () =>
  expectCurrent(
    'src/measures/all-checks.ts',
    `import type { Check } from './check.js';
    ${found.map(({ name, file }) => `import { ${name} } from '${file}';`).join('\n')}

    export const ALL_CHECKS: Check[] = [${found.map(({ name }) => name)}];`,
  ));

test('so is the table of their traits', () =>
  expectCurrent(
    'src/config/check-traits.ts',
    `export const CHECK_TRAITS = {\n${found.map(({ check }) => `${check.id}: ${JSON.stringify(check, TRAITS)}`)}} as const;`,
  ));

test('every check has a name, and every built-in threshold its words', () => {
  const say = loadWording();
  const parts = found.flatMap(({ check: { id, builtIn } }) => [
    `check.${id}`,
    ...(builtIn ? ['limit', 'why', 'action'].map((part) => `builtin.${id}_${part}`) : []),
  ]);
  expect(parts.filter((part) => say(part, { subject: null }) === '')).toEqual([]);
});
