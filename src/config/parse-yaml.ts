import {
  type Document,
  isAlias,
  isCollection,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  parseDocument,
} from 'yaml';
import { UserError } from './errors.js';
import { LIMITS } from './limits.js';

// Lists a little over their own limit are left to the schema, which can name them.
const MOST_ENTRIES = 2 * LIMITS.features;
const DEEPEST = 100;
const CHARACTERS_A_VALUE = 100;

/** Stops at the first list that is too long or too deep. Reading all of one takes time that grows with its square. */
function refuseHugeLists(text: string, file: string): void {
  const lines = new LineCounter();
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    const long = parser.stack.find((token) => 'items' in token && token.items.length > MOST_ENTRIES);
    if (!long && parser.stack.length <= DEEPEST) continue;
    const problem = long
      ? `more than ${MOST_ENTRIES} entries start here. List at most ${LIMITS.features} features, and ${LIMITS.models} models.`
      : 'values are nested too deeply. Check the brackets and the indentation.';
    throw new UserError(`${file}:${lines.linePos(long?.offset ?? parser.offset).line}: ${problem}`);
  }
}

/** How many values there would be with every alias written out, found without writing any out. */
function expandedSize(node: unknown, anchors: Map<string, number>): number {
  if (isAlias(node)) return anchors.get(node.source) ?? 1;
  if (isPair(node)) return expandedSize(node.key, anchors) - 1 + expandedSize(node.value, anchors);
  if (!isScalar(node) && !isCollection(node)) return 1;
  // An alias inside its own anchor has no end.
  if (node.anchor) anchors.set(node.anchor, Number.POSITIVE_INFINITY);
  const size = isScalar(node)
    ? 1 + String(node.value).length / CHARACTERS_A_VALUE
    : (node.items as unknown[]).reduce((sum: number, item) => sum + expandedSize(item, anchors), 1);
  if (node.anchor) anchors.set(node.anchor, size);
  return size;
}

export function parseYaml(text: string, file: string): { document: Document; lines: LineCounter } {
  const written = text.split(/\r\n?|\n/);
  const garbled = written.findIndex((line) => line.includes('\0') || line.includes('\uFFFD'));
  if (garbled >= 0) throw new UserError(`${file}:${garbled + 1}: the file is not UTF-8 text. Save it as UTF-8.`);
  refuseHugeLists(written.join('\n'), file);
  const lines = new LineCounter();
  const document = parseDocument(written.join('\n'), {
    lineCounter: lines,
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
  });
  const [syntax] = document.errors;
  if (syntax) {
    const { line } = lines.linePos(syntax.pos[0]);
    const fix = written[line - 1]?.includes('\u00A0')
      ? 'Replace the no-break spaces there with plain ones.'
      : 'Check the indentation there, and quote values that hold ": ", "#" or braces.';
    throw new UserError(`${file}:${line}: ${syntax.message}. ${fix}`);
  }
  // A small file has no honest need of the whole allowance, and would take seconds to use it.
  if (expandedSize(document.contents, new Map()) > Math.min(LIMITS.configValues, text.length * LIMITS.valuesPerByte))
    throw new UserError(
      `${file}: it is too large with its aliases written out. Check its anchors (&name) and aliases (*name).`,
    );
  return { document, lines };
}
