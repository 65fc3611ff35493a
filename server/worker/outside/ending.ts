import type { EndReason, Fault } from '../../contracts/index.ts';
import type { Lease } from '../../platform/database.ts';
import { organizationOf } from '../../platform/ids.ts';
import type { OutsideAction } from '../../runs/index.ts';
import { Superseded, type Attempt } from '../attempt.ts';

const MOST_OFFERS = 3;

export type Ending =
  | { type: 'not yet'; deadline: Date | null }
  | { type: 'offered again' }
  | { type: 'unscored'; fault: Fault }
  | { type: 'scored'; reason: EndReason };

const unscored = (fault: Fault): Ending => ({ type: 'unscored', fault });

/** When the agent's last stored call arrived, or 0 if it has made none. */
function lastStoredCallAt({ turns }: Attempt): number {
  return turns.findLast(({ request }) => request)?.request?.receivedAt ?? 0;
}

/**
 * Decides how an episode ends when its agent stops, or seems to be out of time. It is scored only when nothing else
 * could be the cause. The first rule that fits decides.
 */
export async function endingOf(attempt: Attempt, { id, gatewayUrl }: Lease, action: OutsideAction): Promise<Ending> {
  const { platform, uptime } = attempt.worker;
  const tenant = platform.tenant(organizationOf(id));
  // A claim made by the first release names no gateway.
  const isGatewayUp = gatewayUrl === null || (await uptime.isUp(tenant, gatewayUrl));
  const include = { run: { select: { stopReason: true, openEnded: true } } };
  const lease = await tenant.db((tx) => tx.lease.findFirst({ where: { id }, include }));
  if (!lease) throw new Superseded();
  const { deadline, reached, outageEndedAt } = lease;
  const isLate = deadline !== null && deadline <= new Date();
  const stop = action.type === 'stop' ? action : undefined;

  if (!stop && !isLate) return { type: 'not yet', deadline };
  // The run is winding down and refuses the agent's model calls. The episode goes back in line, to be cancelled.
  if (lease.run.stopReason !== null) return { type: 'offered again' };
  // That a trainer has left says nothing about its policy. An open-ended run cancels an episode that is handed back.
  if (lease.run.openEnded && (isLate || stop?.abandons)) return { type: 'offered again' };
  if (lease.providerFault) return unscored(lease.providerFault as unknown as Fault);
  if (stop?.providerFault) return unscored({ cause: 'provider', message: stop.providerFault });
  if (!stop && !reached) {
    if (attempt.episode.attempt < MOST_OFFERS) return { type: 'offered again' };
    return unscored({ cause: 'not_started', message: `It was claimed ${MOST_OFFERS} times, and no agent came.` });
  }

  const lastCallAt = action.type === 'call' ? Date.now() : lastStoredCallAt(attempt);
  const hadOutageSinceLastCall = outageEndedAt !== null && outageEndedAt.getTime() > lastCallAt;
  if (!isGatewayUp || hadOutageSinceLastCall) {
    return unscored({ cause: 'platform', message: 'The gateway had an outage, and the agent made no call after it.' });
  }
  if (stop?.crash && !reached) return unscored({ cause: 'not_started', message: stop.crash, streak: 'not started' });
  return { type: 'scored', reason: isLate ? 'time_limit' : 'agent_stopped' };
}
