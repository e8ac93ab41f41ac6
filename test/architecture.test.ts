import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';

// A folder may import from its own level and from those after it.
const LEVELS = [
  ['cli'],
  ['sandbox'],
  ['slack'],
  ['responses', 'setup'],
  ['schedule', 'delivery'],
  ['threads'],
  ['bot', 'reports'],
  ['messages'],
  ['history', 'references'],
  ['store'],
  ['warehouse'],
  ['account'],
  ['incidents', 'reviews'],
  ['explain'],
  ['alerts'],
  ['expect'],
  ['measures'],
  ['estimate'],
  ['config'],
  ['profile'],
  ['days'],
  ['stats'],
  ['plumbing'],
];
const levelOf = (file) => LEVELS.findIndex((folders) => folders.includes(file.split(path.sep)[0]));

test('imports go one way', () => {
  const files = fs.readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
  const imports = files.flatMap((file) =>
    [...fs.readFileSync(path.join('src', file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(
      ([, target]) => [file, path.join(path.dirname(file), target)],
    ),
  );
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(([file, target]) => levelOf(file) < 0 || levelOf(target) < levelOf(file))).toEqual([]);
});
