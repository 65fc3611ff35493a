import type { Random } from 'gatewright/sdk';
import type { SlackUser } from '../../backends/slack.ts';
import type { Cause, Service } from './model.ts';

/** What each part of the generator knows of the incident. Times are in minutes from the start of the fault. */
export interface Scene {
  random: Random;
  newId(prefix: string): string;
  service: Service;
  cause: Cause;
  /** The value of the cause's label on the broken route. */
  value: string;
  at(minutes: number): string;
  /** When the fault ended by itself or, if it has not, the present. */
  lasted: number;
  now: number;
  people: Record<'engineers' | 'managers' | 'support' | 'buyers', SlackUser[]>;
}

/** Another value of the cause's label. */
export function otherValue({ random, service, cause, value }: Scene): string {
  return random.pick((service.labels[cause.label] ?? []).filter((other) => other !== value));
}
