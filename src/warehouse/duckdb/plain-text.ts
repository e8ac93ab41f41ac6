import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { LogFile } from './find-files.js';

const MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be', efbb: 'utf-8' };

function bytesOf({ name, path }: LogFile): AsyncIterable<Buffer> {
  const stored = createReadStream(path);
  return /\.gz$/i.test(name) ? stored.compose(createGunzip()) : stored;
}

export async function startOf(file: LogFile): Promise<Buffer> {
  for await (const chunk of bytesOf(file)) return chunk;
  return Buffer.alloc(0);
}

/** What the byte-order mark at a file's start declares, or else what the user says. */
export const encodingOf = (start: Buffer, given = 'utf-8'): string =>
  MARKS[start.toString('hex', 0, 2)] ?? new TextDecoder(given).encoding;

/** Copies a file as DuckDB wants it: in UTF-8, with one kind of line ending, and no byte-order mark. */
export async function copyAsPlainText(file: LogFile, encoding: string, copy: string): Promise<void> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  async function* plain(): AsyncIterable<string> {
    let endedInReturn = false;
    for await (const chunk of bytesOf(file)) {
      const text = decoder.decode(chunk, { stream: true });
      yield (endedInReturn ? text.replace(/^\n/, '') : text).replace(/\r\n?/g, '\n').replaceAll('\ufeff', '');
      endedInReturn = text.endsWith('\r');
    }
  }
  await pipeline(plain, createWriteStream(copy));
}
