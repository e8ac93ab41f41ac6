import { rmSync } from 'node:fs';
import { mkdtemp, readFile, rename } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { UserError } from '../../config/errors.js';
import { parseConfig } from '../../config/load.js';
import type { Config } from '../../config/model.js';
import { dayAt } from '../../days/days.js';
import { openWarehouses } from '../../warehouse/warehouses.js';
import type { PageControls } from '../page/page.js';
import type { Simulation } from '../simulation.js';
import { openStage, type Stage } from '../stage.js';
import { LAST_DAY, OPENING_DAY } from './calendar.js';
import { churnTable } from './churn.js';
import { incidentsTable } from './incidents.js';
import { writeParquet } from './table.js';

const CONFIGURATION = new URL('../../../assets/demo/driftwatch.yaml', import.meta.url);
const [FLOOR, LOWER_FLOOR] = ['below: 0.78', 'below: 0.77'];

const PEOPLE = {
  users: [
    { id: 'U0OWNER', name: 'Model owner' },
    { id: 'U0RISK', name: 'Risk approver' },
    { id: 'U0ONCALL', name: 'On-call engineer' },
  ],
  userGroups: [{ id: 'S0RISK', name: 'model-risk', members: ['U0RISK'] }],
  channels: [{ id: 'C0MODELS', name: 'ml-models' }],
};

const INTRO = `The real bot, on generated data. The churn model has been decaying for a year: scroll up for its breach, and approve or reject its review.
Next day breaks the incident model's feed, and its flagged share jumps. Repair it, and move on a week to see it recover. Two weeks in, its fleet changes.`;

const SUGGESTIONS = [
  '/drift psi churn 31d',
  '/drift perf churn',
  '/drift why churn',
  '/drift plan',
  '/drift backtest churn 52w',
  '/drift review incidents',
  '/drift help',
];

function storyButtons(simulation: Simulation, folder: string, yaml: string): PageControls['buttons'] {
  let [repaired, lowered] = [false, false];
  async function repair(): Promise<void> {
    if (repaired || dayAt(simulation.now(), 'UTC') <= OPENING_DAY) {
      throw new UserError(repaired ? 'The feed is sound.' : 'Nothing is broken yet. Press Next day.');
    }
    // The bot may be reading the file, so it is replaced in one step.
    await writeParquet(path.join(folder, 'repaired.parquet'), incidentsTable({ repaired: true }));
    await rename(path.join(folder, 'repaired.parquet'), path.join(folder, 'incidents.parquet'));
    repaired = true;
    await simulation.advance({ hours: 1 });
  }
  async function moveFloor(): Promise<void> {
    lowered = !lowered;
    await simulation.run(configIn(folder, lowered ? yaml.replace(FLOOR, LOWER_FLOOR) : yaml));
  }
  return [
    { label: 'Repair the feed', run: repair },
    { label: 'Move the AUC floor', run: moveFloor },
    { label: 'Fail the next retrain call', run: async () => simulation.pipeline.refuseNextCall() },
  ];
}

const configIn = (folder: string, yaml: string): Config =>
  parseConfig(yaml, path.join(folder, 'driftwatch.yaml'), { env: {}, webhooks: false });

/** Reads nothing of the user's, and writes only to a temporary folder. */
export async function openDemo(port: number): Promise<Stage> {
  const folder = await mkdtemp(path.join(tmpdir(), 'driftwatch-demo-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  process.once('exit', remove);
  const yaml = await readFile(CONFIGURATION, 'utf8');
  await writeParquet(path.join(folder, 'churn.parquet'), churnTable());
  await writeParquet(path.join(folder, 'incidents.parquet'), incidentsTable({ repaired: false }));
  const warehouses = openWarehouses();
  const stage = await openStage({
    config: configIn(folder, yaml),
    warehouses,
    people: PEOPLE,
    start: new Date(`${OPENING_DAY}T09:00:00Z`),
    lastDay: LAST_DAY,
    ending: 'The generated data ends here. Start the demo again to go back.',
    buttons: (simulation) => storyButtons(simulation, folder, yaml),
    port,
    title: 'Driftwatch demo',
    intro: INTRO,
    suggestions: SUGGESTIONS,
  });
  return {
    ...stage,
    async close() {
      await stage.close();
      await warehouses.close();
      process.off('exit', remove);
      remove();
    },
  };
}
