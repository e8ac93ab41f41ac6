import type { Command } from 'commander';
import type { FeatureDrift } from '../checks/findings.js';
import { modelNamed } from '../config/model.js';
import type { Span } from '../profile/days.js';
import { type OutputOptions, withOutputOptions, withSpanOptions } from './arguments.js';
import { decimals, print, printJson, printTable, spanText, valueText, whereText } from './output.js';
import { withSession } from './session.js';

const points = (share: number | null | undefined): string => (share == null ? '-' : `${Math.round(100 * share)}%`);

function driftRow({ feature, top, psi, beside, moves: [move] }: FeatureDrift): string[] {
  const [nulls, ks, js, wasserstein] = ['null_rate', 'ks', 'js', 'wasserstein'].map((id) =>
    beside.find(({ check }) => check === id),
  );
  const moved =
    move && psi.status !== 'ok' ? `share ${move.where} went from ${points(move.before)} to ${points(move.after)}` : '';
  const note = psi.value === null ? (psi.reason ?? '') : psi.reason?.includes('chance') ? 'within chance' : moved;
  return [
    `${feature}${top ? '' : '*'}${whereText(psi)}`,
    decimals(psi),
    psi.status,
    decimals(ks),
    decimals(js),
    valueText(wasserstein),
    points(nulls?.value),
    note,
  ];
}

export function registerPsi(program: Command): void {
  withOutputOptions(withSpanOptions(program.command('psi')))
    .description("each feature's drift from the reference over a span, worst first")
    .argument('<model>')
    .argument('[feature]')
    .option('--by <segment>', 'break it down by a segment column')
    .action(async (name: string, feature: string | undefined, options: OutputOptions & Span & { by?: string }) => {
      const { driftReport } = await import('../monitor/drift-report.js');
      const { from, to, by } = options;
      const drifts = await withSession(options, (session) =>
        driftReport(session.sources, modelNamed(session.config, name), { from, to }, { ...session, feature, by }),
      );
      if (options.json)
        return printJson({ results: [...drifts.map(({ psi }) => psi), ...drifts.flatMap(({ beside }) => beside)] });
      print(`${name}, ${spanText((drifts[0] as FeatureDrift).psi)}`, '');
      await printTable(
        ['Feature', 'PSI', 'Status', 'KS', 'JS', 'Wasserstein', 'Missing', 'What moved'],
        drifts.map(driftRow),
      );
      if (drifts.some(({ top }) => !top)) print('', '* Not a top feature, so its drift raises no alert by default.');
    });
}
