import * as z from 'zod';
import { JsonSchema, stepsOf } from '../../contracts/index.ts';
import type {
  AgentReport,
  ExperiencePack,
  Json,
  Judgement,
  EpisodeEvent,
  WorkspaceChange,
} from '../../contracts/index.ts';
import { Sandbox, SandboxWrecked } from '../sandbox/sandbox.ts';
import { digestOf } from '../../scoring/index.ts';
import { PackFault, type Watcher } from '../driver.ts';
import { judgementOf, parseFromPack, verifierFault } from '../verdict.ts';
import type { Task } from '../../contracts/index.ts';
import { applyChanges, generateTask, type CallWorld } from './workspace.ts';

const MAX_REQUESTS = 500;
const COMMAND_SECONDS = 30;
const FETCH_SECONDS = 10;
/** After this, every request fails at once, so a service that hangs cannot hold a worker for long. */
const TOTAL_SECONDS = 120;

const RequestSchema = z.union([
  z.strictObject({ command: z.string() }),
  z.strictObject({
    port: z.int().min(1).max(65_535),
    method: z.string(),
    path: z.string(),
    headers: z.record(z.string(), z.string()),
    body: z.string(),
  }),
]);
const ProgressSchema = z.object({
  next: RequestSchema.nullable(),
  gates: z.record(z.string(), JsonSchema),
  stages: z.record(z.string(), JsonSchema),
  claims: JsonSchema,
});
type Progress = z.infer<typeof ProgressSchema>;

export interface TerminalEpisode extends Task {
  manifest: ExperiencePack;
  events: readonly EpisodeEvent[];
  workspace: WorkspaceChange[];
}

function reportOf(events: readonly EpisodeEvent[]): AgentReport | null {
  const finish = stepsOf(events).find(({ tool, isError }) => tool === 'finish' && !isError);
  return finish ? (finish.arguments as AgentReport) : null;
}

function kindOf({ before, after }: WorkspaceChange): string {
  if (before === null) return 'added';
  return after === null ? 'removed' : 'changed';
}

async function answer(sandbox: Sandbox, request: z.infer<typeof RequestSchema>, deadline: number): Promise<Json> {
  const failure = (why: string): Json =>
    'command' in request ? { exitCode: 124, output: why } : { status: 0, text: why };
  if (Date.now() > deadline) return failure(`the checks have used their ${TOTAL_SECONDS} s`);
  try {
    return await ('command' in request
      ? sandbox.run(request.command, COMMAND_SECONDS)
      : sandbox.fetch(request, FETCH_SECONDS));
  } catch (error) {
    if (error instanceof SandboxWrecked) return failure('the code under test ended its sandbox');
    throw error;
  }
}

function judgementFrom({ manifest, events, workspace }: TerminalEpisode, verdict: object): Judgement {
  const judged = { verdict, report: reportOf(events), ending: 'finished' };
  const judgement = judgementOf(manifest, { judged, stateHash: digestOf(workspace) }, events);
  return judgement.verdict ? { ...judgement, workspace } : judgement;
}

/** Checks and passes on each result that is new. */
function announcer(
  episode: TerminalEpisode,
  onFinding: Watcher['onFinding'],
): (found: Pick<Progress, 'gates' | 'stages'>) => void {
  const seen = new Set<object>();
  return (found) => {
    const gates = episode.manifest.gates.filter((gate) => !seen.has(gate) && Object.hasOwn(found.gates, gate.id));
    const stages = episode.manifest.stages.filter(
      (stage) => !seen.has(stage) && Object.hasOwn(found.stages, stage.metricKey),
    );
    if (gates.length + stages.length === 0) return;
    const { verdict } = judgementFrom(
      { ...episode, manifest: { ...episode.manifest, gates, stages }, workspace: [] },
      {
        gates: Object.fromEntries(gates.map(({ id }) => [id, found.gates[id]])),
        stages: Object.fromEntries(stages.map(({ metricKey }) => [metricKey, found.stages[metricKey]])),
        claims: [],
      },
    );
    for (const declared of [...gates, ...stages]) seen.add(declared);
    for (const gate of verdict?.gates ?? []) onFinding?.({ gate });
    for (const stage of verdict?.stages ?? []) onFinding?.({ stage });
  };
}

/** The verifier stays in QuickJS. Its sandbox gets the agent's files and one request at a time, and nothing else. */
async function runVerifier(callWorld: CallWorld, episode: TerminalEpisode, watcher: Watcher): Promise<Judgement> {
  const { level, seed, events, workspace } = episode;
  const task = await generateTask(callWorld, episode);
  const changes = workspace.map((change) => ({ path: change.path, kind: kindOf(change) }));
  const announce = announcer(episode, watcher.onFinding);
  const answers: Json[] = [];
  const deadline = Date.now() + TOTAL_SECONDS * 1000;
  const sandbox = await Sandbox.open(applyChanges(task.files, workspace), task.context);
  const stop = (): void => void sandbox.close();
  watcher.signal?.addEventListener('abort', stop);
  try {
    while (answers.length <= MAX_REQUESTS) {
      watcher.signal?.throwIfAborted();
      const fromPack = await callWorld('verify', { level, seed, changes, report: reportOf(events), answers });
      const progress = parseFromPack(ProgressSchema, fromPack);
      announce(progress);
      if (!progress.next) return judgementFrom(episode, progress);
      answers.push(await answer(sandbox, progress.next, deadline));
    }
    throw new PackFault(`The verifier made more than ${MAX_REQUESTS} requests of its sandbox.`);
  } finally {
    watcher.signal?.removeEventListener('abort', stop);
    await sandbox.close();
  }
}

function allFailed(episode: TerminalEpisode, fault: PackFault): Judgement {
  const { gates, stages } = episode.manifest;
  const reasons = ["This could not be checked: the verifier fails on the agent's files, and not without them."];
  return judgementFrom(episode, {
    gates: Object.fromEntries(gates.map(({ id }) => [id, { passed: false, reasons }])),
    stages: Object.fromEntries(stages.map(({ metricKey }) => [metricKey, { score: 0, reasons }])),
    claims: [],
    reviewFlags: [`The verifier failed on this episode alone: ${fault.message}`],
  });
}

/** Runs the verifier in a new sandbox, on the task's files with the episode's changes. */
export async function judgeWorkspace(
  callWorld: CallWorld,
  episode: TerminalEpisode,
  watcher: Watcher = {},
): Promise<Judgement> {
  try {
    return await runVerifier(callWorld, episode, watcher);
  } catch (fault) {
    const unscored = { ...verifierFault(fault), workspace: episode.workspace };
    if (!(fault instanceof PackFault) || episode.workspace.length === 0) return unscored;
    // The verifier reads what the agent's code prints. Tripping it up must not be a way to go unscored.
    const untouched = { ...episode, events: [], workspace: [] };
    const control = await runVerifier(callWorld, untouched, { signal: watcher.signal }).catch(verifierFault);
    return control.verdict ? allFailed(episode, fault) : unscored;
  }
}
