import { DateTime } from 'luxon';
import { UserError } from '../config/errors.js';
import type { Config } from '../config/model.js';
import { addDays, type Day, dayAt, earlier, later } from '../days/days.js';
import { allFinished } from '../plumbing/all-finished.js';
import { lastDayWithRows } from '../reports/last-day.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { peopleOf } from './people.js';
import { openStage, type Stage } from './stage.js';

export interface SandboxOptions {
  config: Config;
  /** The caller closes them. */
  warehouses: Warehouses;
  port: number;
  /** The simulated today. */
  date?: Day;
  /** The real time. */
  now: Date;
  templates?: string;
}

const MORNING_MS = 9 * 3_600_000;

const INTRO =
  'The real bot, on your configuration and your warehouse. Its store is in memory, and approvals go to a stand-in ' +
  'for your webhook. Days past the end of your data are missing batches: start with an earlier --date to watch your history unfold.';

/** The time on `day` by which the day before is complete for every model, or for slower feeds as soon after as it is. */
function morningOf(day: Day, { timezone, models }: Config): Date {
  const wait = Math.max(MORNING_MS, ...models.map(({ readyAfterMs }) => readyAfterMs));
  return DateTime.fromISO(day, { zone: timezone }).plus(wait).toJSDate();
}

async function dayAfterTheData({ config, warehouses }: SandboxOptions, today: Day): Promise<Day> {
  const ends = await allFinished(config.models.map((model) => lastDayWithRows(warehouses, model, new Date())));
  return earlier(addDays(ends.reduce(later), 1), today);
}

export async function openSandbox(options: SandboxOptions): Promise<Stage> {
  const { config, date, now } = options;
  const today = dayAt(now, config.timezone);
  if (date && date > today) throw new UserError(`--date ${date} is in the future. Give ${today} or an earlier day.`);
  const morning = morningOf(date ?? (await dayAfterTheData(options, today)), config);
  const { name } = config.models[0] as Config['models'][number];
  return openStage({
    ...options,
    people: peopleOf(config),
    start: new Date(Math.min(morning.getTime(), now.getTime())),
    lastDay: today,
    ending: 'The clock has reached today. Start the sandbox with an earlier --date to have days to move through.',
    title: 'Driftwatch sandbox',
    intro: INTRO,
    suggestions: [
      '/drift status',
      ...['psi', 'perf', 'why'].map((word) => `/drift ${word} ${name}`),
      '/drift plan',
      '/drift help',
    ],
  });
}
