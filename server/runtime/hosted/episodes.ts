// What is the same for every hosted world, whichever protocol its server speaks.
import * as z from 'zod';
import { JsonSchema } from '../../contracts/index.ts';
import type { CallEvent, EpisodeEvent, Judgement, Task } from '../../contracts/index.ts';
import { failedCallEvent, haveSameResult, type Call } from '../calls.ts';
import type { Driver, PlayablePack, PlayedEpisode } from '../driver.ts';
import { DIVERGENCES, playedEpisode } from '../replay.ts';
import { sessionIn, whileOpen, type OpenWorld } from '../session.ts';
import { parseFromPack, verifierFault } from '../verdict.ts';
import { Diverged, keepTrying, WorldFailed, type HostedContext } from './host.ts';

/** An agent is blamed for running out of time only if its world took less than this share of it. */
const FAIR_SHARE_OF_TIME = 0.1;

export interface Advanced {
  brief: string;
  /** Of the new calls. */
  events: CallEvent[];
  ended: boolean;
}

/** One episode at a world's server. Each method is one try, and first repeats the events that the server lacks. */
export interface Remote {
  advance(recorded: readonly EpisodeEvent[], calls: Call[]): Promise<Advanced>;
  judge(recorded: readonly EpisodeEvent[]): Promise<Judgement>;
  close(): Promise<void>;
}

/** A caller that `onlyLooks` wants just the task, and does not wait for one of the server's sessions to be free. */
export type Connect = (
  pack: PlayablePack,
  task: Task,
  use: { signal?: AbortSignal; onlyLooks?: true },
) => Promise<Remote>;

export const callsIn = (events: readonly EpisodeEvent[]): CallEvent[] =>
  events.filter((event) => event.type === 'call');

/** Throws unless the world has just given the same task, and the same results, as were recorded. */
export function checkRepeated(recorded: readonly EpisodeEvent[], brief: string, again: CallEvent[]): void {
  if ((recorded[0]?.brief ?? brief) !== brief) throw new Diverged(DIVERGENCES.task);
  for (const [index, event] of callsIn(recorded).entries()) {
    const repeated = again[index];
    if (!repeated) throw new Diverged(DIVERGENCES.earlyEnd(index));
    if (haveSameResult(repeated, event)) continue;
    throw new Diverged(DIVERGENCES.result(index, event.step.tool));
  }
}

/** Plays tasks in turn, and stops after one that the world's server fails, since the rest would wait as long. */
export async function playEach<Play>(
  plays: Play[],
  play: (one: Play) => Promise<PlayedEpisode>,
): Promise<PlayedEpisode[]> {
  const played: PlayedEpisode[] = [];
  for (const one of plays) {
    const episode = await play(one).catch((error: unknown) => playedEpisode([], verifierFault(error)));
    played.push(episode);
    if (!episode.judgement.verdict && episode.judgement.fault.cause === 'world') break;
  }
  return played;
}

const instructionOf = ({ manifest }: PlayablePack, brief: string): string =>
  `${manifest.instruction}\n\n${brief}`.trim();
const hasEnding = (events: readonly EpisodeEvent[]): boolean => events.some(({ type }) => type === 'ending');

async function openWorld(
  remote: Remote,
  pack: PlayablePack,
  earlier: readonly EpisodeEvent[],
  patiently: <Result>(attempt: () => Promise<Result>) => Promise<Result>,
): Promise<OpenWorld> {
  const openedAt = performance.now();
  const { brief, ended } = await patiently(() => remote.advance(earlier, []));
  const recorded = [...earlier];
  let failure: Judgement | undefined;
  // Another worker may have done the waiting so far. Its calls take about as long again when they are replayed.
  const isResumed = earlier.length > 0 && !hasEnding(earlier);
  let waitedMs = isResumed ? performance.now() - openedAt : 0;

  function checkTime(events: readonly EpisodeEvent[]): void {
    const ranOut = events.some((event) => event.type === 'ending' && event.reason === 'time_limit');
    const { seconds } = pack.manifest.limits;
    if (!ranOut || waitedMs < seconds * 1000 * FAIR_SHARE_OF_TIME) return;
    throw new WorldFailed(`The time ran out, and the world took ${(waitedMs / 1000).toFixed(1)} s of the ${seconds}.`);
  }

  return {
    instruction: instructionOf(pack, brief),
    brief,
    events: earlier,
    ended: ended || hasEnding(earlier),
    async take(call) {
      const startedAt = performance.now();
      try {
        const advanced = await patiently(() => remote.advance(recorded, [call]));
        const [event] = advanced.events;
        if (!event) throw new WorldFailed("The world's server did not take the call.");
        recorded.push(recorded.length === 0 ? { ...event, brief } : event);
        return { event, ended: advanced.ended };
      } catch (error) {
        // The episode ends with a step, and not with a throw, so that the turn and what it cost are stored.
        failure = verifierFault(error);
        return { event: failedCallEvent(call, 'The world has failed. The episode ends, unscored.'), ended: true };
      } finally {
        waitedMs += performance.now() - startedAt;
      }
    },
    async judge(events) {
      if (failure) return failure;
      try {
        checkTime(events);
        return await patiently(() => remote.judge(events));
      } catch (error) {
        return verifierFault(error);
      }
    },
    close: () => remote.close(),
  };
}

/** The part of a driver that every hosted kind shares. Its `playBatch` knows only the platform's own baselines. */
export function hostedEpisodes(
  { limits, callExport }: HostedContext,
  connect: Connect,
): Pick<Driver, 'open' | 'playBatch' | 'rejudge' | 'briefing'> {
  const open: Driver['open'] = async (pack, task, events = [], outer) => {
    const closing = new AbortController();
    const signal = outer ? AbortSignal.any([outer, closing.signal]) : closing.signal;
    const remote = await connect(pack, task, { signal });
    function close(): Promise<void> {
      closing.abort();
      return remote.close();
    }
    try {
      const world = await openWorld(remote, pack, events, (attempt) =>
        keepTrying(limits.hostedOutageSeconds, signal, attempt),
      );
      return sessionIn({ ...world, close }, pack, limits);
    } catch (error) {
      await close();
      throw error;
    }
  };

  return {
    open,

    async playBatch(pack, baseline, tasks, { signal } = {}) {
      const reports = parseFromPack(z.array(JsonSchema), await callExport(pack, 'reportsOf', baseline));
      return playEach(tasks, (task) =>
        whileOpen(open(pack, task, [], signal), signal, async (session) => {
          for (const report of reports) await session.call('finish', report);
          await session.end('agent_stopped');
          return playedEpisode(session.events, await session.judge());
        }),
      );
    },

    rejudge: (pack, { events, ...task }, { signal } = {}) =>
      whileOpen(open(pack, task, events, signal), signal, async (session) =>
        session.ended ? session.judge() : null,
      ).catch((error: unknown): Judgement => {
        if (!(error instanceof Diverged)) return verifierFault(error);
        return { verdict: null, fault: { cause: 'diverged', message: error.message } };
      }),

    async briefing(pack, task, events) {
      let brief = events?.[0]?.brief;
      if (brief === undefined) {
        const remote = await connect(pack, task, { onlyLooks: true });
        ({ brief } = await keepTrying(0, undefined, () => remote.advance([], [])).finally(() => remote.close()));
      }
      return { instruction: instructionOf(pack, brief), filesDigest: null };
    },
  };
}
