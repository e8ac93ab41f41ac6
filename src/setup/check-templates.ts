import type { Environment } from '../config/environment.js';
import { loadWording } from '../messages/wording.js';
import { examine, type Finding, ok } from './finding.js';

export async function checkTemplates({ DRIFTWATCH_TEMPLATES: folder }: Environment): Promise<Finding[]> {
  if (!folder) return [];
  return examine('templates', async () => {
    loadWording(folder);
    return ok('templates', `${folder} loads.`);
  });
}
