import { CHECKS } from '../config/catalog.js';
import { type Finding, isBlocking, isBreaching, isUsersOwn } from '../incidents/findings.js';
import { hasBrokenData, type Incident, leadOf, needsAttention } from '../incidents/incident.js';
import type { Standing } from '../incidents/standing.js';
import type { Content } from '../store/outbox.js';
import { actions, type Blocks, button, context, header, message, section, sections } from './blocks.js';
import { breachCharts } from './charts.js';
import { byAct, byThreshold, explained, ownersOf } from './findings.js';
import { forTask, type Say } from './wording.js';

const EXPLAINED = 2;
const KIND_OF_LAYER = { 1: 'broken_data', 2: 'prediction_drift', 3: 'input_drift', 4: 'performance', 5: 'performance' };

function kindOf(incident: Incident): string {
  const [first] = incident.findings;
  if (incident.failure?.of === 'checks') return 'failing';
  if (hasBrokenData(incident)) return 'blocked';
  if (!first || !incident.findings.some(isBreaching)) return incident.failure ? 'unlabelled' : 'easing';
  return incident.diagnosis?.failure ?? KIND_OF_LAYER[CHECKS[first.breach.check].layer];
}

/** Explains the user's own thresholds, or else the first built-in one. Under broken data, only that. */
function findingBlocks(say: Say, incident: Incident): Blocks {
  const blocked = hasBrokenData(incident);
  const groups = byThreshold(incident.findings.filter((finding) => !blocked || isBlocking(finding)));
  const leading = groups.filter((group, index) => index === 0 || group.some(isUsersOwn)).slice(0, EXPLAINED);
  const rest = incident.findings.filter((finding) => !leading.flat().includes(finding));
  return [
    ...leading.flatMap((group) => explained(say, group)),
    ...section(incident.diagnosis ? say('diagnosis.brief', incident.diagnosis) : ''),
    ...context(
      say('incident.others', {
        findings: rest.filter(isBreaching),
        easing: rest.filter((one) => !isBreaching(one)),
        blocked,
      }),
    ),
  ];
}

/** The first message of a thread, which always shows the present state of the incidents in it. */
export function incidentMessage(say: Say, incidents: Incident[]): Content {
  const open = incidents.filter(({ closedAt }) => !closedAt);
  const lead = leadOf(incidents);
  if (!lead) {
    const data = {
      ...incidents[0],
      incidents,
      closedAt: incidents
        .map(({ closedAt }) => closedAt)
        .sort()
        .at(-1),
    };
    return message(say, say('incident.resolved', data), [
      ...section(say('incident.resolved', data)),
      ...context(say('incident.was', data)),
    ]);
  }
  const loud = open.some(needsAttention);
  const mutes = byAct(lead.findings.flatMap(({ mute }) => mute ?? []));
  const data = {
    ...lead,
    incidents: open,
    shared: open.length > 1,
    owners: ownersOf(open),
    kind: kindOf(lead),
    loud,
    mutes,
    first: lead.findings.find(isBreaching) ?? lead.findings[0],
  };
  const unmuted = open.some(({ findings }) => findings.some(({ mute }) => !mute));
  const markable = open.some(({ findings }) => findings.some(({ mute }) => mute?.kind !== 'expected'));
  return message(
    say,
    say('incident.text', data),
    [
      ...header(say('incident.title', data)),
      ...section(say('incident.shared', data)),
      ...section(say('incident.failure', data)),
      ...findingBlocks(forTask(say, lead.task), lead),
    ],
    [
      ...section(say('incident.response', data)),
      ...actions([
        ...(loud && open.some(({ acknowledgedBy }) => !acknowledgedBy)
          ? [button(say, 'acknowledge', lead.thread, 'primary')]
          : []),
        ...(unmuted ? [button(say, 'snooze', lead.thread)] : []),
        ...(markable ? [button(say, 'expected', lead.thread)] : []),
      ]),
    ],
  );
}

/** The thread's first reply: everything that the first message leaves out. It is edited, so it notifies only once. */
export function incidentDetail(wording: Say, incident: Incident, standing: Standing): Content {
  const { model, task, findings, past, diagnosis } = incident;
  const say = forTask(wording, task);
  return message(say, say('incident.detail', { model }), [
    ...sections(say('incident.all', { model, findings, past })),
    ...section(diagnosis ? say('diagnosis.full', diagnosis) : ''),
    ...breachCharts(say, findings, standing),
  ]);
}

/** Earlier batches that the gate has blocked. */
export function oldBatchMessage(say: Say, model: string, owner: string, findings: Finding[]): Content {
  const data = { model, owner, findings, days: [...new Set(findings.map(({ since }) => since))] };
  const threshold = findings[0]?.threshold;
  return message(
    say,
    say('incident.oldBatchText', data),
    [...section(say('incident.oldBatch', data)), ...section(threshold ? say('threshold.reasons', threshold) : '')],
    context(say('incident.oldBatchFoot', data)),
  );
}
