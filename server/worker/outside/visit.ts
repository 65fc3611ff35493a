import pLimit from 'p-limit';
import type { Sign, Step } from '../../contracts/index.ts';
import type { Lease } from '../../platform/database.ts';
import { postponeDeadline, type OutsideAction } from '../../runs/index.ts';
import { nextPhaseOf, type Session } from '../../runtime/index.ts';
import { Paused, Superseded, type Attempt } from '../attempt.ts';
import { advance, outcomeOfSession, unscored, type Outcome } from '../lifecycle.ts';
import { openSession } from '../user.ts';
import { endingOf, type Ending } from './ending.ts';
import { storedAnswerTo } from './repeats.ts';

/**
 * An outside agent's episode, with its world at hand in this worker. After any failure the world may be ahead of what
 * is stored, so the visit is over, and a new one starts from the stored events.
 */
export class Visit {
  /** Resolves when it is over: to true if the episode has its result or is back in line. */
  readonly over: Promise<boolean>;
  readonly #closing = new AbortController();
  readonly #inTurn = pLimit(1);
  #resolveOver!: (isSettled: boolean) => void;
  #session: Session | undefined;
  #deadline: Date | null;

  constructor(
    readonly attempt: Attempt,
    readonly lease: Lease,
    /** Another worker may be taking its calls too, so each action starts by reading what is new. */
    private readonly isShared: boolean,
  ) {
    this.#deadline = lease.deadline;
    this.over = new Promise((resolve) => (this.#resolveOver = resolve));
  }

  get isOver(): boolean {
    return this.#closing.signal.aborted;
  }

  /** Opens the world, and gives its instruction. Null when the pack fails, which is then the episode's result. */
  open(): Promise<string | null> {
    return this.#step(async () => {
      const hasResult = await advance(this.attempt, () => this.#world().then(() => null));
      if (hasResult) await this.close(true);
      return hasResult ? null : (await this.#world()).instruction;
    });
  }

  /** Gives the step of a call, or null when the episode ended without it. Rejects with Superseded once it is over. */
  take(action: OutsideAction): Promise<Step | null> {
    return this.#step(async () => {
      if (this.isShared) await this.#catchUp();
      const storedAnswer = (): Step | null => {
        if (action.type !== 'call') return null;
        return storedAnswerTo(action.request, this.attempt.turns, false) ?? null;
      };
      // A call that is sent again already has its step, and must not be played twice.
      const earlierAnswer = storedAnswer();
      const play = (): Promise<Outcome | null> =>
        this.#play(earlierAnswer ? null : action).catch((error: unknown) => {
          if (error instanceof Paused) return this.#handBack();
          throw error;
        });
      if (await advance(this.attempt, play)) await this.close(true);
      return earlierAnswer ?? storedAnswer();
    });
  }

  /** Also interrupts an action that is under way. */
  async close(isSettled = false): Promise<void> {
    if (this.isOver) return;
    this.#closing.abort();
    await this.#session?.close().catch(() => {});
    this.#resolveOver(isSettled);
  }

  /** Runs one piece of work at a time. Any failure closes the visit. */
  #step<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#inTurn(async () => {
      if (this.isOver) throw new Superseded();
      try {
        return await work();
      } catch (error) {
        const wasInterrupted = this.isOver;
        await this.close();
        throw wasInterrupted ? new Superseded() : error;
      }
    });
  }

  async #world(): Promise<Session> {
    const { attempt, lease } = this;
    const giveTimeBack = (ms: number): Promise<void> =>
      attempt.worker.platform.tenant(lease.organizationId).db((tx) => postponeDeadline(tx, lease.id, ms));
    this.#session ??= await openSession(attempt, this.#closing.signal, giveTimeBack);
    if (!this.isOver) return this.#session;
    await this.#session.close();
    throw new Superseded();
  }

  async #catchUp(): Promise<void> {
    for (const event of await this.attempt.catchUp()) {
      const isPlainCall =
        event.type === 'call' &&
        event.userDraft === undefined &&
        (event.intervention === undefined || event.intervention === 'cut');
      if (isPlainCall) {
        await this.#session?.call(event.step.tool, event.step.arguments);
      } else {
        // Only a replay from the start can repeat what the runtime did, or what a model wrote.
        await this.#session?.close();
        this.#session = undefined;
      }
    }
  }

  async #handBack(): Promise<null> {
    await this.attempt.handBack('unfinished');
    await this.close(true);
    return null;
  }

  /** Null while the agent has neither stopped nor run out of time. */
  async #endingOf(action: OutsideAction): Promise<Ending | null> {
    const mayBeLate = this.#deadline !== null && this.#deadline <= new Date();
    if (action.type === 'call' && !mayBeLate) return null;
    const ending = await endingOf(this.attempt, this.lease, action);
    if (ending.type !== 'not yet') return ending;
    this.#deadline = ending.deadline;
    return null;
  }

  /** With no action, it only judges an episode whose last step was stored without its result. */
  async #play(action: OutsideAction | null): Promise<Outcome | null> {
    const session = await this.#world();
    const ending = action && !session.ended ? await this.#endingOf(action) : null;
    if (ending?.type === 'unscored') return unscored(ending.fault);
    if (ending?.type === 'offered again') return this.#handBack();
    if (ending?.type === 'scored') await session.end(ending.reason);

    const call = action?.type === 'call' && !session.ended ? action : undefined;
    const step = call && (await session.call(call.tool, call.arguments));
    this.#throwIfOver();
    // A new phase may ask for a cleared conversation, but an outside agent's conversation is not ours to clear.
    const asksToClear = step && nextPhaseOf(step)?.clearConversation;
    const signs: Sign[] | undefined = asksToClear ? ['conversation_kept'] : undefined;
    await this.attempt.store(session.events, { request: call?.request, signs });
    return session.ended ? this.#judge(session) : null;
  }

  async #judge(session: Session): Promise<Outcome> {
    const fault = await this.attempt.worker.standingFault(this.lease);
    if (fault) return unscored(fault);
    const outcome = await outcomeOfSession(this.attempt, session);
    this.#throwIfOver();
    return outcome;
  }

  /** A world that was closed meanwhile may have answered with the interruption. */
  #throwIfOver(): void {
    if (this.isOver) throw new Superseded();
  }
}
