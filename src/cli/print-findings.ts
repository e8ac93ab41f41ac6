import type { Finding } from '../setup/finding.js';
import { counted, print, printJson } from './output.js';

const MARKS = { ok: 'ok  ', warn: 'WARN', fail: 'FAIL' };

/** Prints each as it comes, and sets the exit code. */
export async function printFindings(found: Finding[] | AsyncIterable<Finding>, json = false): Promise<void> {
  const findings: Finding[] = [];
  for await (const finding of found) {
    findings.push(finding);
    if (!json) print(`${MARKS[finding.status]}  ${finding.topic}: ${finding.text}`);
  }
  const having = (status: Finding['status']): number => findings.filter((one) => one.status === status).length;
  if (json) printJson({ findings });
  else print('', `${counted(having('fail'), 'failure')}, ${counted(having('warn'), 'warning')}.`);
  process.exitCode = having('fail') > 0 ? 1 : 0;
}
