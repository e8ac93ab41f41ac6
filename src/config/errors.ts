import { closest, distance } from 'fastest-levenshtein';

/** A problem that the user can fix. Its message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {}

function nearestName(typed: string, names: readonly string[]): string | undefined {
  if (names.length === 0) return undefined;
  const lowered = names.map((name) => name.toLowerCase());
  const text = typed.slice(0, 200).toLowerCase();
  // Two swapped letters count as two edits, which other short names can match.
  const letters = (name: string): string => [...name].sort().join('');
  const swapped = lowered.filter((name) => distance(text, name) <= 2 && letters(name) === letters(text));
  const best = closest(text, swapped.length > 0 ? swapped : lowered);
  return distance(text, best) <= Math.max(2, text.length / 3) ? names[lowered.indexOf(best)] : undefined;
}

/** The nearest name if one is near, or else the first few. */
export function suggest(typed: string, names: readonly string[]): string {
  const nearest = nearestName(typed, names);
  if (nearest) return `Did you mean "${nearest}"?`;
  if (names.length === 0) return 'There are none to choose from.';
  return `Use one of: ${names.slice(0, 24).join(', ')}${names.length > 24 ? ', …' : '.'}`;
}

export function messageOf(error: unknown): string {
  // Node reports a refused connection to a name with two addresses as an AggregateError without a message.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
