import { AgentSettingsSchema, worldKindOf, type Turn } from '../contracts/index.ts';
import type { Claim } from '../runs/index.ts';
import { playModelAgent, whileOpen, type Session } from '../runtime/index.ts';
import { Paused, type Attempt } from './attempt.ts';
import { outcomeOfSession, unscored, type Outcome, type Player } from './lifecycle.ts';
import { regradePlayer } from './regrade.ts';
import { currentSecrets, openSecrets } from './secrets.ts';
import { openSession } from './user.ts';

/** The whole claim crosses to the world once, as one batch. A driver that is slow enough to watch gets claims of one. */
function baselinePlayer(baseline: string, { episodes }: Claim, signal: AbortSignal): Player {
  const tasks = episodes.map(({ level, seed, trial }) => ({ level, seed, trial }));
  const positions = new Map(episodes.map(({ ordinal }, position) => [ordinal, position]));
  let batch: Promise<Outcome[]> | undefined;
  return async (attempt) => {
    batch ??= attempt.worker.runtime.playBatch(attempt.pack, baseline, tasks, {
      signal,
      onEvents: (events) => attempt.store(events),
      onFinding: attempt.preview,
    });
    // A batch that was cut short leaves its last episodes to another claim.
    return (await batch)[positions.get(attempt.episode.ordinal) ?? -1] ?? null;
  };
}

/** Each turn is stored before the next is asked for. */
function modelPlayer({ run }: Claim, signal: AbortSignal): Player {
  const settings = AgentSettingsSchema.parse(run.agentSettings);

  async function play(attempt: Attempt, session: Session): Promise<Outcome> {
    const { worker, pack } = attempt;
    const fault = await playModelAgent({
      session,
      signal,
      settings,
      manifest: pack.manifest,
      outbound: worker.outbound,
      ...openSecrets(worker.platform, run),
      currentSecrets: () => currentSecrets(worker.platform, { agentId: run.agentId ?? '', settings }),
      storedTurns: [...attempt.turns] as Turn[],
      async record({ steps, ...turn }) {
        await attempt.store(session.events, turn);
        // A stopping worker hands over only an episode that can be replayed. Any other would be paid for again from its
        // start, so it plays on for as long as the worker lasts.
        const shouldHandOver = worker.stopping.aborted && worldKindOf(pack.manifest).replays;
        if (!session.ended && (attempt.isWindingDown || shouldHandOver)) throw new Paused();
      },
    });
    return fault ? unscored({ cause: 'provider', ...fault }) : outcomeOfSession(attempt, session);
  }

  return (attempt) => {
    const opening = openSession(attempt, signal);
    return whileOpen(opening, signal, (session) => play(attempt, session)).catch((error: unknown) => {
      if (error instanceof Paused) return null;
      throw error;
    });
  };
}

/** The player of a claim's episodes. One that was played in another run is only graded. */
export function playerOf(claim: Claim, signal: AbortSignal): Player {
  const regrade = regradePlayer(claim, signal);
  const unplayed = { ...claim, episodes: claim.episodes.filter(({ playedIn }) => !playedIn) };
  if (unplayed.episodes.length === 0) return regrade;
  const { baseline } = claim.run;
  const play = baseline ? baselinePlayer(baseline, unplayed, signal) : modelPlayer(unplayed, signal);
  return (attempt) => (attempt.episode.playedIn ? regrade(attempt) : play(attempt));
}
