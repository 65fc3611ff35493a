import pLimit from 'p-limit';
import type { Json, Judgement, Limits, Step } from '../../contracts/index.ts';
import type { EndReason, PlayablePack, Session } from '../session.ts';
import { admitCall, hostError, stepLimitOf, type Call } from '../steps.ts';
import type { Thread } from '../threads.ts';

/** All of an episode's arguments may be this many times one call's, so that an agent cannot fill the world's heap. */
const EPISODE_ARGUMENT_FACTOR = 16;

let lastId = 0;

const sizeOf = (step: Pick<Step, 'arguments'>): number => Buffer.byteLength(JSON.stringify(step.arguments));

export async function openWorkSession(
  thread: Thread,
  limits: Limits,
  pack: PlayablePack,
  seed: number,
  recorded: Step[],
): Promise<Session> {
  const id = ++lastId;
  const steps = [...recorded];
  const opened =
    (await thread.ask('openKnown', id, pack.id, seed, steps)) ?? (await thread.ask('open', id, pack, seed, steps));
  const inTurn = pLimit(1);
  const argumentBudget = limits.toolArgumentBytes * EPISODE_ARGUMENT_FACTOR;
  let argumentBytes = steps.reduce((sum, step) => sum + sizeOf(step), 0);
  let { ended } = opened;

  function admit(tool: string, args: Json): Call {
    const call = admitCall(tool, args, limits.toolArgumentBytes);
    const size = sizeOf(call);
    if (argumentBytes + size > argumentBudget) {
      const why = `The arguments of this episode's calls would pass ${argumentBudget} bytes in all.`;
      return { ...call, arguments: null, refusal: hostError('arguments_refused', why) };
    }
    argumentBytes += size;
    return call;
  }

  async function end(reason: EndReason): Promise<void> {
    if (ended) return;
    steps.push(await thread.ask('end', id, reason));
    ended = true;
  }

  async function endAtStepLimit(): Promise<void> {
    if (steps.length >= stepLimitOf(pack.manifest, limits)) await end('step_limit');
  }

  async function call(tool: string, args: Json): Promise<Step> {
    const admitted = admit(tool, args);
    if (ended) {
      const result = { error: 'The episode has ended.' };
      return { tool: admitted.tool, arguments: admitted.arguments, result, isError: true };
    }
    const called = await thread.ask('call', id, admitted);
    steps.push(called.step);
    ended = called.ended;
    await endAtStepLimit();
    return called.step;
  }

  await endAtStepLimit();
  return {
    instruction: opened.instruction,
    steps,
    get ended() {
      return ended;
    },
    call: (tool, args) => inTurn(() => call(tool, args)),
    end: (reason) => inTurn(() => end(reason)),
    judge: (): Promise<Judgement> => inTurn(() => thread.ask('judge', id)),
    close: async () => (thread.stopped ? undefined : thread.ask('close', id)),
  };
}
