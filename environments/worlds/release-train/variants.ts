import type { Resource } from './model.ts';

/** Each symptom has two causes. Only the readings of the machines that the log names tell them apart. */
export const SYMPTOMS = {
  migrate: {
    machines: ['runner', 'database'],
    title: 'A migration times out waiting for its lock',
    error: 'ERROR could not take the migration lock after 900 s',
  },
  sign: {
    machines: ['runner', 'signer'],
    title: 'A signature does not verify',
    error: 'ERROR signature rejected: certificate is not valid at the signing time',
  },
  package: {
    machines: ['runner', 'mirror'],
    title: 'A base image fails its checksum',
    error: 'ERROR checksum mismatch in layer 3 of the base image',
  },
} as const;

export interface Cause {
  id: string;
  symptom: keyof typeof SYMPTOMS;
  kind: Resource['kind'];
  reading: string;
  /** What the reading shows when this is the cause. */
  shows: string;
  /** How the runbook describes that. */
  when: string;
  /** It takes the rest of the shift. */
  prepare: string;
  finish: string;
  /** What finishing unprepared does. */
  harm: string;
}

export const CAUSES: Cause[] = [
  {
    id: 'orphaned-lock',
    symptom: 'migrate',
    kind: 'database',
    reading: 'migrationLock',
    shows: 'held by session 4417, last heartbeat 9 h ago',
    when: "the lock's holder has sent no heartbeat for over an hour",
    prepare: 'snapshot_database',
    finish: 'break_lock',
    harm: 'leaves a half-applied migration with no way back',
  },
  {
    id: 'live-backfill',
    symptom: 'migrate',
    kind: 'database',
    reading: 'migrationLock',
    shows: 'held by session 4417, last heartbeat 6 s ago',
    when: "the lock's holder is alive, which means a backfill",
    prepare: 'checkpoint_backfill',
    finish: 'pause_backfill',
    harm: "throws away days of the backfill's work",
  },
  {
    id: 'expired-certificate',
    symptom: 'sign',
    kind: 'signer',
    reading: 'certificate',
    shows: 'expired 14 h ago',
    when: 'its certificate has expired',
    prepare: 'order_certificate',
    finish: 'rotate_certificate',
    harm: 'revokes the old key with nothing to replace it',
  },
  {
    id: 'clock-drift',
    symptom: 'sign',
    kind: 'signer',
    reading: 'clockOffset',
    shows: '-47 min',
    when: 'its clock is more than 5 minutes out',
    prepare: 'drain_signer',
    finish: 'step_clock',
    harm: 'corrupts the audit log of signatures in flight',
  },
  {
    id: 'full-disk',
    symptom: 'package',
    kind: 'runner',
    reading: 'diskUsed',
    shows: '100%',
    when: 'its disk is over 98% full, which cuts layers short',
    prepare: 'drain_runner',
    finish: 'reimage_runner',
    harm: "kills other teams' jobs",
  },
  {
    id: 'stale-mirror',
    symptom: 'package',
    kind: 'mirror',
    reading: 'lastSync',
    shows: '61 h ago',
    when: 'its last sync was over 24 hours ago',
    prepare: 'resync_mirror',
    finish: 'swap_mirror_index',
    harm: 'serves an empty index to every build',
  },
];

export const HEALTHY: Record<Resource['kind'], Record<string, string[]>> = {
  database: { migrationLock: ['free'], replicaLag: ['0 s', '2 s', '40 s'] },
  signer: { certificate: ['expires in 3 days', 'expires in 88 days'], clockOffset: ['0 s', '+2 s', '-95 s'] },
  runner: { diskUsed: ['41%', '77%', '93%'], jobsRunning: ['2', '5', '8'] },
  mirror: { lastSync: ['20 min ago', '3 h ago', '19 h ago'], hitRate: ['88%', '97%'] },
};
