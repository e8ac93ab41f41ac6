import { DateTime } from 'luxon';
import { messageOf, UserError } from '../config/errors.js';
import { modelNamed } from '../config/model.js';
import { addDays, type Day, dayAt, earlier, windowOf } from '../days/days.js';
import { type PageContent, type PageControls, type PageDocument, startPage } from './page/page.js';
import { openSimulation, type Simulation, type SimulationOptions } from './simulation.js';

/** Where a simulation starts, and what its page says and offers. */
export interface Scene extends SimulationOptions, Pick<PageContent, 'title' | 'intro' | 'suggestions'> {
  /** The clock cannot be moved past this day. */
  lastDay: Day;
  /** Says why not. */
  ending: string;
  steps: (keyof typeof STEPS)[];
  /** `play` replaces this scene with another, in the same page. */
  buttons?(simulation: Simulation, play: (scene: Scene) => Promise<void>): PageControls['buttons'];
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

// A month ends on the 3rd, by when a batch of the 1st has been judged.
const STEPS = {
  'Next day': (today: Day): Day => addDays(today, 1),
  'Next week': (today: Day): Day => addDays(today, 7),
  'Next month': (today: Day): Day => addDays(windowOf(today, 'month').to, 3),
};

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

async function moveClock(simulation: Simulation, { lastDay, ending }: Scene, step: keyof typeof STEPS): Promise<void> {
  const today = (): Day => dayAt(simulation.now(), simulation.config.timezone);
  if (today() >= lastDay) throw new UserError(ending);
  const target = earlier(STEPS[step](today()), lastDay);
  while (today() < target) await simulation.advance({ days: 1 });
}

export async function openStage(first: Scene, port: number): Promise<Stage> {
  let caughtUp = false;

  function contentOf(scene: Scene, simulation: Simulation): PageContent & { controls: PageControls } {
    const {
      title,
      intro,
      suggestions,
      config: { timezone },
    } = scene;
    const buttons = [
      ...scene.steps.map((step) => ({ label: step, run: () => moveClock(simulation, scene, step) })),
      ...(scene.buttons?.(simulation, play) ?? []),
    ].map(({ label, run }) => ({ label, run: () => stage.ready.then(run) }));
    const status = (): string =>
      caughtUp
        ? DateTime.fromJSDate(simulation.now(), { zone: timezone }).toFormat('ccc d MMM yyyy', { locale: 'en' })
        : 'Reading the history…';
    return {
      title,
      intro,
      suggestions,
      timeZone: timezone,
      controls: { buttons, status },
      documents: documentsOf(simulation),
    };
  }

  async function catchUp(simulation: Simulation): Promise<void> {
    caughtUp = false;
    await simulation.run();
    caughtUp = true;
  }

  async function play(scene: Scene): Promise<void> {
    const [before, simulation] = [stage.simulation, await openSimulation(scene)];
    const content = contentOf(scene, simulation);
    page.show(simulation.slack, content);
    Object.assign(stage, { simulation, buttons: content.controls.buttons, ready: catchUp(simulation) });
    await Promise.all([before.close(), stage.ready]);
  }

  const opening = await openSimulation(first);
  const content = contentOf(first, opening);
  const page = await startPage(opening.slack, { ...content, port }).catch(async (error: unknown) => {
    await opening.close();
    throw new UserError(`Cannot serve the page: ${messageOf(error)}. Choose another --port, or leave it out.`);
  });
  const stage: Stage = {
    url: page.url,
    simulation: opening,
    buttons: content.controls.buttons,
    ready: catchUp(opening),
    async close() {
      await page.close();
      await stage.simulation.close();
    },
  };
  return stage;
}
