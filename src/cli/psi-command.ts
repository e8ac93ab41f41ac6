import type { Command } from 'commander';
import { type Span, spanOfDays } from '../days/days.js';
import type { FeatureDrift } from '../explain/findings.js';
import { type OutputOptions, withOutputOptions, withSpanOptions } from './arguments.js';
import { decimals, print, printJson, printTable, spanText, valueText, whereText } from './output.js';
import { withModel } from './session.js';

const CAVEATS = {
  leftOut: 'blocked, and left out as the bot leaves them out.',
  notRechecked: 'from stored counts, and not rechecked against the warehouse. After a backfill, add --recheck.',
  approximate: 'approximate, since the warehouse purged the rows before this reference was set.',
  notSegmented: 'left out, since the warehouse purged the rows before they were counted by this segment.',
};

const WORTH_DESCRIBING = 0.1;

const points = (share: number | null | undefined): string => (share == null ? '-' : `${Math.round(100 * share)}%`);

function whatMoved({ psi, moves: [move] }: FeatureDrift): string {
  if (psi.value === null) return psi.reason ?? '';
  if (!move || psi.value < WORTH_DESCRIBING) return '';
  return `share ${move.where} went from ${points(move.before)} to ${points(move.after)}`;
}

function driftRow(drift: FeatureDrift): string[] {
  const { feature, top, psi, beside } = drift;
  const [nulls, ks, js, wasserstein] = ['null_rate', 'ks', 'js', 'wasserstein'].map((id) =>
    beside.find(({ check }) => check === id),
  );
  return [
    `${feature}${top ? '' : '*'}${whereText(psi)}`,
    decimals(psi),
    psi.limit?.value.toFixed(3) ?? '-',
    psi.status === 'not_evaluable' ? '-' : psi.status,
    decimals(ks),
    decimals(js),
    valueText(wasserstein),
    points(nulls?.value),
    whatMoved(drift),
  ];
}

export function registerPsi(program: Command): void {
  withOutputOptions(withSpanOptions(program.command('psi')))
    .description("each feature's drift from the reference over a span, worst first")
    .argument('<model>')
    .argument('[feature]')
    .option('--by <column>', 'break it down by a segment, or any other column')
    .option('--recheck', 'compare stored days with the warehouse first, as after a backfill')
    .action(
      async (
        name: string,
        feature: string | undefined,
        options: OutputOptions & Span & { by?: string; recheck?: boolean },
      ) => {
        const { driftReport } = await import('../reports/drift-report.js');
        const { from, to, by, recheck } = options;
        const { drifts, ...caveats } = await withModel(name, options, (model, session) =>
          driftReport(session.sources, model, { from, to }, { ...session, feature, by, recheck }),
        );
        if (options.json)
          return printJson({
            results: [...drifts.map(({ psi }) => psi), ...drifts.flatMap(({ beside }) => beside)],
            ...caveats,
          });
        print(`${name}, ${spanText((drifts[0] as FeatureDrift).psi)}`, '');
        await printTable(
          ['Feature', 'PSI', 'Limit', 'Status', 'KS', 'JS', 'Wasserstein', 'Missing', 'What moved'],
          drifts.map(driftRow),
        );
        if (drifts.some(({ top }) => !top)) print('', '* Not a top feature, so its drift raises no alert by default.');
        if (drifts.some(({ psi }) => psi.threshold && psi.value !== null && psi.status === 'not_evaluable'))
          print(
            '',
            'Default limits are learned from history, and the bot has not judged this span. For verdicts, run backtest.',
          );
        for (const [kind, text] of Object.entries(CAVEATS)) {
          const days = caveats[kind as keyof typeof CAVEATS];
          if (days.length > 0)
            print(
              '',
              `${days.length === 1 ? '1 day' : `${days.length} days`} (${spanText(spanOfDays(days))}): ${text}`,
            );
        }
      },
    );
}
