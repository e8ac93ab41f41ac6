import { type Command, InvalidArgumentError } from 'commander';
import { type Day, isDay } from '../days/days.js';

export function dayArgument(text: string): Day {
  if (!isDay(text)) throw new InvalidArgumentError('Write a calendar day as YYYY-MM-DD.');
  return text;
}

export function numberArgument(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError('Write a number, such as 0.25.');
  return Number(text);
}

export interface OutputOptions {
  json?: boolean;
  showSql?: boolean;
}

export const withJsonOption = (command: Command): Command => command.option('--json', 'print one JSON value');

export const withShowSqlOption = (command: Command): Command =>
  command.option('--show-sql', 'print each warehouse query to standard error');

export const withOutputOptions = (command: Command): Command => withShowSqlOption(withJsonOption(command));

export function withSpanOptions(command: Command): Command {
  return command
    .requiredOption('--from <day>', 'the first day', dayArgument)
    .requiredOption('--to <day>', 'the last day, included', dayArgument);
}
