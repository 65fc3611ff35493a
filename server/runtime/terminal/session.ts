import pLimit from 'p-limit';
import * as z from 'zod';
import { JsonSchema, type ExperiencePack, type Json, type Limits, type Step } from '../../contracts/index.ts';
import { requireSandbox } from '../sandbox/requirements.ts';
import { Sandbox, SandboxWrecked, type Files } from '../sandbox/sandbox.ts';
import { PackFault, type EndReason, type Session } from '../session.ts';
import { admitCall, endStep, stepLimitOf, type Call } from '../steps.ts';
import { parseFromPack } from '../work/verdict.ts';
import { judgeWorkspace } from './verifier.ts';
import { changesBetween, generateTask, type CallWorld } from './workspace.ts';

const CheckedSchema = z.object({ error: z.string().nullable() });
const NextCallSchema = z.object({ tool: z.string(), arguments: JsonSchema }).nullable();

type Outcome = Pick<Step, 'result' | 'isError'>;
const refused = (error: string): Outcome => ({ result: { error }, isError: true });

function ifWrecked<Value>(value: Value): (error: unknown) => Value {
  return (error) => {
    if (error instanceof SandboxWrecked) return value;
    throw error;
  };
}

export async function openTerminalSession(
  callWorld: CallWorld,
  limits: Limits,
  manifest: ExperiencePack,
  seed: number,
): Promise<Session> {
  await requireSandbox();
  const task = await generateTask(callWorld, seed);
  const sandbox = await Sandbox.open(task.files, task.context, { outputBytes: limits.toolOutputBytes });
  const closing = new AbortController();
  const inTurn = pLimit(1);
  const steps: Step[] = [];
  let ended = false;
  let finalFiles: Files | undefined;

  async function perform({ tool, arguments: args, refusal }: Call): Promise<Outcome> {
    if (refusal) return { result: refusal, isError: true };
    const { error } = parseFromPack(CheckedSchema, await callWorld('checkCall', { tool, args: JSON.stringify(args) }));
    if (error) return refused(error);
    if (tool === 'finish') {
      ended = true;
      return { result: { finished: true }, isError: false };
    }
    const { command } = parseFromPack(z.object({ command: z.string() }), args);
    return sandbox
      .run(command)
      .then(
        (result) => ({ result, isError: false }),
        ifWrecked(refused('The sandbox has ended, and its files are lost.')),
      );
  }

  function end(reason: EndReason): void {
    if (!ended) steps.push(endStep(reason));
    ended = true;
  }

  async function call(tool: string, args: Json): Promise<Step> {
    const admitted = admitCall(tool, args, limits.toolArgumentBytes);
    const made = { tool: admitted.tool, arguments: admitted.arguments };
    if (ended) return { ...made, ...refused('The episode has ended.') };
    const step = { ...made, ...(await perform(admitted)) };
    steps.push(step);
    if (steps.length >= stepLimitOf(manifest, limits)) end('step_limit');
    return step;
  }

  return {
    instruction: task.instruction,
    steps,
    get ended() {
      return ended;
    },
    call: (tool, args) => inTurn(() => call(tool, args)),
    end: (reason) => inTurn(() => end(reason)),
    judge: (onFinding) =>
      inTurn(async () => {
        ended = true;
        finalFiles ??= await sandbox.snapshot([...task.files.keys()]).catch(ifWrecked<Files>(new Map()));
        await sandbox.close();
        const workspace = changesBetween(task.files, finalFiles);
        return judgeWorkspace(callWorld, { manifest, seed, steps, workspace }, { onFinding, signal: closing.signal });
      }),
    async close() {
      closing.abort(new Error('The session was closed.'));
      await sandbox.close();
      // A verifier at work has a sandbox of its own, which is gone once its turn is over.
      await inTurn(() => {});
    },
  };
}

export async function driveTerminalBaseline(
  callWorld: CallWorld,
  baseline: string,
  { seed, trial }: { seed: number; trial: number },
  session: Session,
  afterStep?: () => Promise<void>,
): Promise<void> {
  const answers: Json[] = [];
  while (!session.ended) {
    const next = parseFromPack(NextCallSchema, await callWorld('nextCall', { baseline, seed, trial, answers }));
    if (next) {
      const { result, isError } = await session.call(next.tool, next.arguments);
      if (isError && !session.ended) throw new PackFault(`The call to ${next.tool} failed: ${JSON.stringify(result)}`);
      answers.push(result);
    } else {
      await session.end('agent_stopped');
    }
    await afterStep?.();
  }
}
