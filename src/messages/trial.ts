import { LIMITS } from './block-limits.js';
import { actions, type Blocks, button, context, divider, header, plain, section, table } from './blocks.js';
import { type Line, lineChart } from './charts.js';
import type { Say } from './wording.js';

/** One of each block that the bot's messages use, from the same builders. */
export function sampleBlocks(say: Say): Record<string, Blocks> {
  const sample = (kind: string): string => say('trial.sample', { kind });
  const labels = ['1', '2', '3'];
  const line = (name: string, values: number[]): Line => ({
    name: plain(say(`charts.${name}`), LIMITS.chartLabel).text,
    data: values.map((value, at) => ({ label: labels[at] as string, value })),
  });
  return {
    header: header(sample('header')),
    section: section(sample('section')),
    context: context(sample('context')),
    divider,
    table: table([`${sample('table')}\t1`, '2\t3']),
    chart: lineChart(sample('chart'), labels, [line('value', [0.05, 0.1, 0.3]), line('limit', [0.2, 0.2, 0.2])]),
    button: actions([{ ...button(say, 'acknowledge', 'sample', 'primary'), action_id: 'sample' }]),
  };
}
