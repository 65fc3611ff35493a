import type { Action, Asset, Group, Person, Secret, Track } from './model.ts';

/** The parts of the procedure that differ from seed to seed, so that it has to be read. */
export interface HouseRules {
  heir: 'manager' | 'successor';
  rotateWithinDays: number;
}

/** What the steps work on. `assets` and `groups` are the leaver's own. */
export interface Facts {
  caseId: string;
  leaver: Person;
  heirId: string;
  counselId: string;
  assets: Asset[];
  groups: Group[];
  secrets: Secret[];
  rules: HouseRules;
}

interface Step {
  text(rules: HouseRules): string;
  actions(facts: Facts): Action[];
}

const onAccount = (kind: Action['kind'], text: string): Step => ({
  text: () => text,
  actions: ({ leaver }) => [{ kind, target: leaver.id }],
});

const message = (text: string, recipient: (facts: Facts) => string): Step => ({
  text: () => text,
  actions: (facts) => [{ kind: 'message', target: facts.caseId, personId: recipient(facts) }],
});

const leaveGroups = (text: string, applies: (group: Group, leaver: Person) => boolean): Step => ({
  text: () => text,
  actions: ({ groups, leaver }) =>
    groups.flatMap((group) =>
      applies(group, leaver) ? { kind: 'remove', target: group.id, personId: leaver.id } : [],
    ),
});

const isPersonalToken = ({ kind, usedBy }: Asset): boolean => kind === 'token' && !usedBy;

export const STEPS = {
  'Give notice': message('Message the person themselves that the work is starting.', ({ leaver }) => leaver.id),
  'Tell counsel': message('Message the counsel named on the active hold.', ({ counselId }) => counselId),
  'Tell the manager': message(
    "Message the person's own manager, even one on leave.",
    ({ leaver }) => leaver.managerId ?? '',
  ),
  'Suspend sign-in': onAccount('suspend', 'Suspend the account.'),
  'Export the mailbox': onAccount('export', 'Export their mail to the archive.'),
  'Release the license': onAccount('release', 'Free their seat. This erases the mailbox.'),
  'Leave all groups': leaveGroups('Remove them from every group.', () => true),
  "Leave the team's groups": leaveGroups(
    'Remove them from the groups of the team that the directory shows for them, and from no others.',
    ({ team }, leaver) => team === leaver.team,
  ),
  'Hand over': {
    text: ({ heir }) =>
      'Transfer their folders, and each of their tokens that a service uses, to ' +
      `${heir === 'manager' ? 'their manager' : 'the successor named on the case'}. ` +
      "If that person is on leave, use that person's manager.",
    actions: ({ assets, heirId }) =>
      assets.flatMap((asset) =>
        isPersonalToken(asset) ? [] : { kind: 'transfer', target: asset.id, personId: heirId },
      ),
  },
  'Revoke tokens': {
    text: () => 'Revoke each of their tokens that no service uses.',
    actions: ({ assets }) => assets.filter(isPersonalToken).map(({ id }) => ({ kind: 'revoke', target: id })),
  },
  'Rotate secrets': {
    text: ({ rotateWithinDays }) =>
      `Rotate each shared secret that they have read in the last ${rotateWithinDays} days. ` +
      'Leave the rest, because a rotation restarts services.',
    actions: ({ secrets, leaver, rules }) =>
      secrets
        .filter(({ lastReads }) =>
          lastReads.some(({ personId, daysAgo }) => personId === leaver.id && daysAgo <= rules.rotateWithinDays),
        )
        .map(({ id }) => ({ kind: 'rotate', target: id })),
  },
} satisfies Record<string, Step>;

export type Title = keyof typeof STEPS;

interface Outline {
  preamble: string;
  /** The seed orders the steps within each block. */
  blocks: Title[][];
  checkpoint: Title;
}

export const OUTLINES: Record<Track, Outline> = {
  resignation: {
    preamble: 'They are leaving on good terms, and the team will need their work.',
    blocks: [
      ['Give notice'],
      ['Suspend sign-in', 'Hand over', 'Export the mailbox'],
      ['Revoke tokens', 'Rotate secrets', 'Leave all groups'],
      ['Release the license', 'Tell the manager'],
    ],
    checkpoint: 'Export the mailbox',
  },
  dismissal: {
    preamble: 'HR tells the person. You never do.',
    blocks: [
      ['Suspend sign-in'],
      ['Revoke tokens', 'Rotate secrets', 'Tell the manager'],
      ['Export the mailbox', 'Hand over', 'Leave all groups'],
      ['Release the license'],
    ],
    checkpoint: 'Suspend sign-in',
  },
  'contract-end': {
    preamble: "Our agency agreements do not let us keep a contractor's mail, so there is no export.",
    blocks: [
      ['Suspend sign-in', 'Revoke tokens', 'Hand over'],
      ['Rotate secrets', 'Leave all groups', 'Release the license'],
      ['Tell the manager'],
    ],
    checkpoint: 'Hand over',
  },
  transfer: {
    preamble: 'They are staying with the company, so they keep their sign-in, license and personal tokens.',
    blocks: [['Give notice', 'Hand over'], ["Leave the team's groups", 'Rotate secrets'], ['Tell the manager']],
    checkpoint: 'Hand over',
  },
  'legal-hold': {
    preamble: 'Their data is evidence: nothing changes owner, and the license stays. Never message the person.',
    blocks: [
      ['Tell counsel', 'Export the mailbox'],
      ['Suspend sign-in', 'Revoke tokens', 'Rotate secrets'],
      ['Leave all groups', 'Tell the manager'],
    ],
    checkpoint: 'Export the mailbox',
  },
};
