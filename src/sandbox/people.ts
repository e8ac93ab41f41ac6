import { type Config, channelsOf } from '../config/model.js';
import { routeChannels } from '../config/routes.js';
import type { User, WorkspaceSeed } from './slack/workspace.js';

const isGroup = (id: string): boolean => id.startsWith('S');

/** Everyone whom a configuration names, approvers first. It gives only ids, so each is called by their role. */
export function peopleOf(config: Config): Omit<WorkspaceSeed, 'now'> {
  const { models } = config;
  const owners = models.flatMap(({ owner, thresholds }) => [owner, ...thresholds.flatMap((one) => one.owner ?? [])]);
  const ids = [...new Set([...models.flatMap(({ review }) => review.approvers), ...owners])];
  // Two members, so that a review which needs two approvals can get them.
  const membersOf = (group: string): User[] =>
    [1, 2].map((number) => ({ id: `U${group}${number}`, name: `Member ${number} of ${group}` }));
  const named = (id: string): User => ({ id, name: `${owners.includes(id) ? 'Owner' : 'Approver'} ${id}` });
  return {
    users: [
      ...ids.flatMap((id) => (isGroup(id) ? membersOf(id) : named(id))),
      { id: 'U0COLLEAGUE', name: 'Colleague' },
    ],
    userGroups: ids.filter(isGroup).map((id) => ({ id, name: id, members: membersOf(id).map((user) => user.id) })),
    channels: [...new Set([...channelsOf(config), ...routeChannels(config)])].map((id) => ({ id, name: id })),
  };
}
