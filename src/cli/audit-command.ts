import path from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError } from '../config/errors.js';
import type { Span } from '../days/days.js';
import { type AuditCheck, type AuditHead, auditHead, verifyAudit } from '../store/audit-log.js';
import { openStore } from '../store/open-store.js';
import type { Store } from '../store/store.js';
import { dayArgument, withJsonOption } from './arguments.js';
import { outArgument, saveAs } from './out-file.js';
import { print, printJson } from './output.js';

const FORMATS = ['html', 'csv', 'json'];
const BROKEN = 1;

function headArgument(text: string): AuditHead {
  const [, seq, hash] = /^([1-9]\d{0,14}):([0-9a-f]{8,64})$/.exec(text.replaceAll('`', '').trim().toLowerCase()) ?? [];
  if (!hash) throw new InvalidArgumentError('Copy it from the foot of a digest, such as 412:9f86d081884c7d65.');
  return { seq: Number(seq), hash };
}

async function withStore<T>(work: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(process.env);
  return work(store).finally(() => store.close());
}

/** An empty log is more likely the wrong store than a sound one. */
async function refuseEmpty(store: Store): Promise<void> {
  if ((await auditHead(store)).seq > 0) return;
  throw new UserError(
    "The audit log is empty: the bot has not run on this store. Set DATABASE_URL to its store, or run this in the bot's folder.",
  );
}

const verdictOf = (check: AuditCheck): string =>
  check.intact
    ? `The audit log is intact. Its head is ${check.head.seq}:${check.head.hash}`
    : `The audit log is broken: entry ${check.seq} ${check.problem}.`;

interface ExportOptions extends Partial<Span> {
  out?: string;
  format?: string;
  json?: boolean;
}

function formatOf({ out = '', format, json }: ExportOptions): string {
  if (json) return 'json';
  const chosen = format ?? (path.extname(out).slice(1).toLowerCase() || 'html');
  if (FORMATS.includes(chosen)) return chosen;
  throw new UserError(`Cannot write a .${chosen} file. End its name with .html, .csv or .json, or give --format.`);
}

async function exportRecord(model: string, options: ExportOptions): Promise<void> {
  const format = formatOf(options);
  const [{ exportAudit }, { auditCsv, auditHtml }] = await Promise.all([
    import('../reports/audit-export.js'),
    import('../messages/html/audit.js'),
  ]);
  const record = await withStore(async (store) => {
    await refuseEmpty(store);
    return exportAudit(store, model, new Date(), options);
  });
  const text = format === 'json' ? `${JSON.stringify(record)}\n` : (format === 'csv' ? auditCsv : auditHtml)(record);
  if (options.out) await saveAs(options.out, text);
  else process.stdout.write(text);
  if (record.check.intact) return;
  process.stderr.write(`${verdictOf(record.check)}\n`);
  process.exitCode = BROKEN;
}

async function verify({ head, json }: { head?: AuditHead; json?: boolean }): Promise<void> {
  const check = await withStore(async (store) => {
    const found = await verifyAudit(store, head);
    if (found.intact) await refuseEmpty(store);
    return found;
  });
  if (!check.intact) process.exitCode = BROKEN;
  if (json) return printJson(check);
  print(verdictOf(check));
  if (!check.intact) return;
  print(
    head
      ? `Entry ${head.seq} matches the head that you gave.`
      : 'Whoever can write to the store could have rebuilt the whole log. To rule that out, give --head from a digest.',
  );
}

export function registerAudit(program: Command): void {
  const audit = program.command('audit').description('export and verify the record; it needs only the store');
  audit
    .command('export')
    .description('who did what, when and why, as evidence for one model')
    .argument('<model>')
    .option('--out <file>', 'the file to write (default: standard output)', outArgument)
    .option('--from <day>', 'the first day of entries, in UTC', dayArgument)
    .option('--to <day>', 'the last day, included', dayArgument)
    .addOption(new Option('--format <format>', 'default: the ending of --out, or html').choices(FORMATS))
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .action(exportRecord);
  withJsonOption(audit.command('verify'))
    .description('check that no entry was changed or removed; exits 1 if one was')
    .option('--head <entry:hash>', 'a head printed in a digest, which the log must still lead to', headArgument)
    .action(verify);
}
