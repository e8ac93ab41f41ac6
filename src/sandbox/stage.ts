import { DateTime } from 'luxon';
import { messageOf, UserError } from '../config/errors.js';
import { modelNamed } from '../config/model.js';
import { addDays, type Day, dayAt, earlier } from '../days/days.js';
import { type PageControls, type PageDocument, type PageOptions, startPage } from './page/page.js';
import { openSimulation, type Simulation, type SimulationOptions } from './simulation.js';

export interface StageOptions extends SimulationOptions, Pick<PageOptions, 'port' | 'title' | 'intro' | 'suggestions'> {
  /** The clock cannot be moved past this day. */
  lastDay: Day;
  /** Says why not. */
  ending: string;
  buttons?(simulation: Simulation): PageControls['buttons'];
}

/** A simulation with its page. */
export interface Stage {
  url: string;
  simulation: Simulation;
  buttons: PageControls['buttons'];
  /** Resolves once the bot has caught up and posted. The page is served before that. */
  ready: Promise<void>;
  close(): Promise<void>;
}

function documentsOf(simulation: Simulation): PageDocument[] {
  const { sources, now } = simulation;
  return simulation.config.models.flatMap(({ name }): PageDocument[] => [
    {
      label: `Report: ${name}`,
      async html() {
        const { modelReport } = await import('../reports/report.js');
        return modelReport(sources, modelNamed(simulation.config, name), {}, { now: now() });
      },
    },
    {
      label: `Audit record: ${name}`,
      async html() {
        const [{ exportAudit }, { auditHtml }] = await Promise.all([
          import('../reports/audit-export.js'),
          import('../messages/html/audit.js'),
        ]);
        return auditHtml(await exportAudit(sources.store, name, now()));
      },
    },
  ]);
}

export async function openStage(options: StageOptions): Promise<Stage> {
  const { port, title, intro, suggestions, lastDay, ending } = options;
  const { timezone } = options.config;
  const simulation = await openSimulation(options);
  let caughtUp = false;

  async function passDays(days: number): Promise<void> {
    const today = (): Day => dayAt(simulation.now(), timezone);
    if (today() >= lastDay) throw new UserError(ending);
    const target = earlier(addDays(today(), days), lastDay);
    while (today() < target) await simulation.advance({ days: 1 });
  }

  const buttons = [
    { label: 'Next day', run: () => passDays(1) },
    { label: 'Next week', run: () => passDays(7) },
    ...(options.buttons?.(simulation) ?? []),
  ].map(({ label, run }) => ({ label, run: () => ready.then(run) }));
  const status = (): string =>
    caughtUp
      ? DateTime.fromJSDate(simulation.now(), { zone: timezone }).toFormat('ccc d MMM yyyy', { locale: 'en' })
      : 'Reading the history…';
  const page = await startPage(simulation.slack, {
    port,
    title,
    intro,
    suggestions,
    timeZone: timezone,
    controls: { buttons, status },
    documents: documentsOf(simulation),
  }).catch(async (error: unknown) => {
    await simulation.close();
    throw new UserError(`Cannot serve the page: ${messageOf(error)}. Choose another --port, or leave it out.`);
  });
  const ready: Promise<void> = simulation.run().then(() => {
    caughtUp = true;
  });
  return {
    url: page.url,
    simulation,
    buttons,
    ready,
    async close() {
      await page.close();
      await simulation.close();
    },
  };
}
