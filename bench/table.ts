export function printRow(...cells) {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHead(...cells) {
  console.log();
  printRow(...cells);
  printRow(...cells.map(() => '---'));
}

/** Seeds from the command line, as FIRST COUNT. The defaults were not used while the rules were being set. */
export function seeds(count) {
  const [first = 101, given = count] = process.argv
    .slice(2)
    .filter((word) => /^\d+$/.test(word))
    .map(Number);
  return Array.from({ length: given }, (_, index) => first + index);
}

/** Words on the command line choose the rows whose names hold them. */
export function isChosen(name) {
  const words = process.argv.slice(2).filter((word) => !/^\d+$/.test(word));
  return words.length === 0 || words.some((word) => name.includes(word));
}
