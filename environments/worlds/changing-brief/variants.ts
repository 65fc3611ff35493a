import type { Random } from 'gatewright/sdk';
import { FEATURES, MENUS, type Room, type Session, type Slot } from './model.ts';

interface Setting {
  random: Random;
  session: Session;
  /** The room that the session should have now. */
  room: Room;
  /** Gives a time at which nothing else of the client's is on. */
  freeSlot(): Slot;
}

/** What someone writes, and the session if they get their way: null when it is called off. */
export interface Change {
  line: string;
  session: Session | null;
}

/** Gives null where this kind of change cannot happen to the session. */
export type ChangeKind = (setting: Setting) => Change | null;

const LARGEST_CROWD = 150;

function grow({ random, session }: Setting, people: number): Change {
  const line = random.pick([
    `Sign-ups for the ${session.name} have gone up: plan for ${people} people.`,
    `I was wrong about the ${session.name}. It will be ${people} people.`,
  ]);
  return { line, session: { ...session, people } };
}

function need({ random, session, room }: Setting, roomHasIt: boolean): Change | null {
  const open = FEATURES.filter((item) => room.features.includes(item) === roomHasIt && !session.needs.includes(item));
  if (open.length === 0) return null;
  const feature = random.pick(open);
  const line = random.pick([
    `I forgot to say that the ${session.name} also needs ${feature}.`,
    `A speaker at the ${session.name} has asked for ${feature}, so we must have that too.`,
  ]);
  return { line, session: { ...session, needs: [...session.needs, feature] } };
}

/** Each of these makes a booking or an order stale. */
export const UPSETS: Record<string, ChangeKind> = {
  calledOff({ random, session: { name } }) {
    const line = random.pick([`The ${name} is called off.`, `We could not find a host, so the ${name} is called off.`]);
    return { line, session: null };
  },

  moved({ random, session, freeSlot }) {
    const slot = freeSlot();
    const line = random.pick([
      `The ${session.name} has to move to ${slot}.`,
      `Flights have changed, so let us hold the ${session.name} at ${slot} instead.`,
    ]);
    return { line, session: { ...session, slot } };
  },

  outgrown: (setting) =>
    setting.room.seats < LARGEST_CROWD ? grow(setting, setting.room.seats + setting.random.int(2, 15)) : null,

  newNeed: (setting) => need(setting, false),

  otherMenu({ random, session }) {
    if (!session.menu) return null;
    const menu = random.pick(MENUS.filter((other) => other !== session.menu));
    return { line: `For the ${session.name}, please switch to the ${menu} menu.`, session: { ...session, menu } };
  },
};

/** Each of these sounds like an upset, but the room still fits. */
export const RIPPLES: Record<string, ChangeKind> = {
  fewMore(setting) {
    const { random, room, session } = setting;
    return room.seats > session.people ? grow(setting, random.int(session.people + 1, room.seats)) : null;
  },

  needAlreadyMet: (setting) => need(setting, true),
};
