import type { Random } from 'gatewright/sdk';
import { idSource } from '../../backends/lookup.ts';
import { emailOf, nameSource } from '../../backends/names.ts';
import type { Asset, Group, Person, Secret } from './model.ts';

const TEAMS = ['Platform', 'Finance', 'Research', 'Sales'];
const STAFF_PER_TEAM = 4;
const FOLDERS = ['Quarterly plans', 'Vendor contracts', 'Meeting notes', 'Customer interviews', 'Budget drafts'];
const TOKENS = ['laptop-cli', 'notebook', 'api-test', 'reports', 'sync', 'old-script'];
const SERVICES = ['nightly-backup', 'billing-export', 'status-page'];
const SECRETS = ['warehouse-db', 'payroll-sftp', 'dns-registrar', 'crm-admin', 'office-wifi', 'release-signing'];

/** The company's people and what they hold, and the ways in which a generator adds to them. */
export class Company {
  readonly people: Person[] = [];
  readonly assets: Asset[] = [];
  readonly groups: Group[];
  readonly secrets: Secret[];
  readonly counsel: Person[];
  /** Those who manage nobody. */
  readonly staff: Person[];
  readonly newId: (prefix: string) => string;
  private readonly newName: () => string;

  constructor(private readonly random: Random) {
    this.newId = idSource(random);
    this.newName = nameSource(random);
    const group = (name: string, team: string | null): Group => ({ id: this.newId('GRP'), name, team, memberIds: [] });
    this.groups = [
      ...TEAMS.flatMap((team) => ['members', 'approvers'].map((role) => group(`${team.toLowerCase()}-${role}`, team))),
      ...['vpn-users', 'first-aiders'].map((name) => group(name, null)),
    ];
    this.secrets = SECRETS.map((name) => ({ id: this.newId('SEC'), name, lastReads: [] }));

    const head = this.addPerson('Leadership', null);
    this.counsel = [1, 2].map(() => this.addPerson('Legal', head.id));
    this.staff = TEAMS.flatMap((team) => {
      const manager = this.addPerson(team, head.id);
      return Array.from({ length: STAFF_PER_TEAM }, () => this.addPerson(team, manager.id));
    });
  }

  addPerson(team: string, managerId: string | null, name = this.newName()): Person {
    const isTaken = this.people.some((person) => person.name === name);
    const email = emailOf(isTaken ? `${name}2` : name, 'verity');
    const person: Person = { id: this.newId('EMP'), name, email, team, managerId, onLeave: false, signIn: 'enabled' };
    this.people.push(person);
    return person;
  }

  /** Gives someone folders, tokens and groups, and a last read of a secret on each of these days. */
  equip({ id: ownerId, team }: Person, readDaysAgo: number[]): void {
    const { random } = this;
    for (const name of random.sample(FOLDERS, random.int(1, 2))) {
      this.assets.push({ id: this.newId('AST'), kind: 'folder', name, ownerId, usedBy: null });
    }
    for (const [index, name] of random.sample(TOKENS, random.int(2, 3)).entries()) {
      const usedBy = index > 0 && random.chance(0.6) ? random.pick(SERVICES) : null;
      this.assets.push({ id: this.newId('AST'), kind: 'token', name, ownerId, usedBy });
    }
    const [own, others] = [this.groups.filter((g) => g.team === team), this.groups.filter((g) => g.team !== team)];
    for (const group of [...random.sample(own, random.int(1, 2)), random.pick(others)]) group.memberIds.push(ownerId);
    const secrets = random.shuffle(this.secrets);
    for (const daysAgo of readDaysAgo) secrets.pop()?.lastReads.push({ personId: ownerId, daysAgo });
  }
}
