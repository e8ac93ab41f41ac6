import type { Methods } from './arguments.js';
import { randomId, readView } from './content.js';
import { Refusal } from './refusal.js';
import type { Workspace } from './workspace.js';

const TRIGGER_LIFE_MS = 3000;

/** Permission to open one modal. It ages on the real clock, because it measures how fast the bot answers. */
export class Triggers {
  readonly #issued = new Map<unknown, { user: string; expires: number; used: boolean }>();

  issue(user: string): string {
    const id = randomId('trigger.');
    this.#issued.set(id, { user, expires: Date.now() + TRIGGER_LIFE_MS, used: false });
    return id;
  }

  /** Returns the user it was issued for. */
  spend(id: unknown): string {
    const trigger = this.#issued.get(id);
    if (!trigger) throw new Refusal('invalid_trigger_id');
    if (trigger.used) throw new Refusal('exchanged_trigger_id');
    if (Date.now() > trigger.expires) throw new Refusal('expired_trigger_id');
    trigger.used = true;
    return trigger.user;
  }
}

export function viewMethods(workspace: Workspace, triggers: Triggers): Methods {
  return {
    'views.open': (args) => {
      const view = readView(args.view, 'modal');
      return { view: workspace.show(triggers.spend(args.trigger_id), view) };
    },

    'views.update': (args) => {
      const [user, open] = [...workspace.modals].find(([, { id }]) => id === args.view_id) ?? [];
      if (!user || !open) throw new Refusal('not_found');
      return { view: workspace.show(user, readView(args.view, 'modal', open.id)) };
    },

    'views.publish': (args) => {
      const { id } = workspace.user(args.user_id);
      return { view: workspace.show(id, readView(args.view, 'home', workspace.homes.get(id)?.id)) };
    },
  };
}
