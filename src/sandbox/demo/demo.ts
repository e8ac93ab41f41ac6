import { rmSync } from 'node:fs';
import { mkdtemp, readFile, rename } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { UserError } from '../../config/errors.js';
import { parseConfig } from '../../config/load.js';
import type { Config } from '../../config/model.js';
import { dayAt } from '../../days/days.js';
import { openWarehouses, type Warehouses } from '../../warehouse/warehouses.js';
import type { PageControls } from '../page/page.js';
import type { Simulation } from '../simulation.js';
import { openStage, type Scene, type Stage } from '../stage.js';
import { BEFORE_THE_TROUBLE, LAST_DAY, OPENING_DAY } from './calendar.js';
import { churnTable } from './churn.js';
import { hostFailureTable } from './host-failure.js';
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

const JANUARY = `The real bot, on generated data. churn has decayed for a year: scroll up for its breach and its review, or start before the trouble and watch it happen.
Next day breaks the feed of host_failure. Repair it, and move on a week to see it recover. Two weeks in, its fleet changes.`;

const YEAR = `The year starts in February, with churn well. Press Next month to walk it; each digest links to the incident's thread.
First the mean score creeps up. Then outcomes arrive, and show a gap from what the scores promised. Only at the end does an input pass a PSI of 0.2.`;

const SUGGESTIONS = [
  '/drift psi churn',
  '/drift perf churn',
  '/drift why churn',
  '/drift plan',
  '/drift backtest churn 52w',
  '/drift help',
];

/** The bot may be reading the file, so it is replaced in one step. */
async function writeFeed(folder: string, state: { repaired: boolean }): Promise<void> {
  await writeParquet(path.join(folder, 'next.parquet'), hostFailureTable(state));
  await rename(path.join(folder, 'next.parquet'), path.join(folder, 'host_failure.parquet'));
}

function storyButtons(simulation: Simulation, folder: string, yaml: string): PageControls['buttons'] {
  let [repaired, lowered] = [false, false];
  async function repair(): Promise<void> {
    if (repaired || dayAt(simulation.now(), 'UTC') <= OPENING_DAY) {
      throw new UserError(repaired ? 'The feed is sound.' : 'Nothing is broken yet. Press Next day.');
    }
    await writeFeed(folder, { repaired: true });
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

/** January has both models. The year that led to it has churn alone, and each has a button to the other. */
function openingScene(folder: string, yaml: string, warehouses: Warehouses): Scene {
  const config = configIn(folder, yaml);
  const common = { warehouses, people: PEOPLE, title: 'Driftwatch demo' };
  const january: Scene = {
    ...common,
    config,
    start: new Date(`${OPENING_DAY}T09:00:00Z`),
    lastDay: LAST_DAY,
    ending: 'The generated data ends here.',
    steps: ['Next day', 'Next week'],
    intro: JANUARY,
    suggestions: [...SUGGESTIONS, '/drift review host_failure'],
    buttons: (simulation, play) => [
      { label: 'Start before the trouble', run: () => play(year) },
      ...storyButtons(simulation, folder, yaml),
    ],
  };
  const year: Scene = {
    ...common,
    config: { ...config, models: config.models.filter(({ name }) => name === 'churn') },
    start: new Date(`${BEFORE_THE_TROUBLE}T09:00:00Z`),
    lastDay: OPENING_DAY,
    ending: 'The year is over. Skip to January for a second model, whose feed breaks.',
    steps: ['Next week', 'Next month'],
    intro: YEAR,
    suggestions: SUGGESTIONS,
    buttons: (_, play) => [
      { label: 'Skip to January', run: () => writeFeed(folder, { repaired: false }).then(() => play(january)) },
    ],
  };
  return january;
}

/** Reads nothing of the user's, and writes only to a temporary folder. */
export async function openDemo(port: number): Promise<Stage> {
  const folder = await mkdtemp(path.join(tmpdir(), 'driftwatch-demo-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  process.once('exit', remove);
  const yaml = await readFile(CONFIGURATION, 'utf8');
  await writeParquet(path.join(folder, 'churn.parquet'), churnTable());
  await writeFeed(folder, { repaired: false });
  const warehouses = openWarehouses();
  const stage = await openStage(openingScene(folder, yaml, warehouses), port);
  const { close } = stage;
  return Object.assign(stage, {
    async close() {
      await close();
      await warehouses.close();
      process.off('exit', remove);
      remove();
    },
  });
}
