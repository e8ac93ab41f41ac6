import { DateTime } from 'luxon';
import { UserError } from '../config/errors.js';
import type { Config } from '../config/model.js';
import { addDays, type Day, dayAt, earlier, later } from '../days/days.js';
import { allFinished } from '../plumbing/all-finished.js';
import { lastDayWithRows } from '../reports/last-day.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { peopleOf } from './people.js';
import { openStage, type Scene, type Stage } from './stage.js';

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
// The clock starts this long before the data ends, so that it has at least one batch to move through.
const DAYS_LEFT = { usual: 7, monthly: 31 };

const INTRO =
  'The real bot, on your configuration and your warehouse. Its store is in memory, and approvals go to a stand-in ' +
  'for your webhook. Move the clock to watch your history unfold, or start with an earlier --date.';

/** The time on `day` by which the day before is complete for every model, or for slower feeds as soon after as it is. */
function morningOf(day: Day, { timezone, models }: Config): Date {
  const wait = Math.max(MORNING_MS, ...models.map(({ readyAfterMs }) => readyAfterMs));
  return DateTime.fromISO(day, { zone: timezone }).plus(wait).toJSDate();
}

async function dayAfterTheData({ config, warehouses }: SandboxOptions, today: Day): Promise<Day> {
  const ends = await allFinished(config.models.map((model) => lastDayWithRows(warehouses, model, new Date())));
  return earlier(addDays(ends.reduce(later), 1), today);
}

/** A reference must be complete before anything can be judged against it. */
function firstUsableDay({ models }: Config): Day {
  const references = models.flatMap((model) => [model.reference, ...Object.values(model.versionReferences)]);
  return references.flatMap(({ span }) => (span ? addDays(span.to, 1) : [])).reduce(later, '');
}

export async function openSandbox(options: SandboxOptions): Promise<Stage> {
  const { config, date, now, port } = options;
  const [today, usable] = [dayAt(now, config.timezone), firstUsableDay(config)];
  if (date && date > today) throw new UserError(`--date ${date} is in the future. Give ${today} or an earlier day.`);
  if (date && date < usable)
    throw new UserError(`On ${date} the reference was not yet complete. The first usable --date is ${usable}.`);
  const end = await dayAfterTheData(options, today);
  const hasMonthly = config.models.some(({ cadence }) => cadence === 'monthly');
  const day = date ?? later(usable, addDays(end, -(hasMonthly ? DAYS_LEFT.monthly : DAYS_LEFT.usual)));
  const lastDay = day < end ? end : today;
  const { name } = config.models[0] as Config['models'][number];
  const scene: Scene = {
    ...options,
    people: peopleOf(config),
    start: new Date(Math.min(morningOf(day, config).getTime(), now.getTime())),
    lastDay,
    ending: `The clock has reached ${lastDay === today ? 'today' : 'the end of your data'}. Start the sandbox with an earlier --date to see more.`,
    steps: ['Next day', 'Next week', 'Next month'],
    title: 'Driftwatch sandbox',
    intro: INTRO,
    suggestions: [
      '/drift status',
      ...['psi', 'perf', 'why'].map((word) => `/drift ${word} ${name}`),
      '/drift plan',
      '/drift help',
    ],
  };
  return openStage(scene, port);
}
