import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const TEMPLATES = new URL('../../templates/', import.meta.url);
const PART = /\{\{#\*inline "(.+?)"\}\}[\s\S]*?\{\{\/inline\}\}/g;

export interface Part {
  /** Such as kind.blocked. */
  name: string;
  file: string;
  /** As written, with its wrapper. */
  source: string;
}

function partsIn(file: string): Part[] {
  const found = readFileSync(new URL(file, TEMPLATES), 'utf8').matchAll(PART);
  return [...found].map(([source, name]) => ({ name: `${path.parse(file).name}.${name}`, file, source }));
}

/** The built-in part of that name, or else those whose name or text holds `words`. */
export function findParts(words: string): Part[] {
  const parts = readdirSync(TEMPLATES)
    .filter((file) => file.endsWith('.hbs'))
    .flatMap(partsIn);
  const named = parts.filter(({ name }) => name === words);
  if (named.length > 0) return named;
  return parts.filter(({ name, source }) => `${name} ${source}`.toLowerCase().includes(words.toLowerCase()));
}
