import { addDays, type Random } from 'gatewright/sdk';
import type { Person, Role, Shift } from './model.ts';
import { clashWith } from './rules.ts';

const FIRST_NAMES =
  'Amara Bilal Carys Dev Elena Femi Grace Hana Ivan Joy Kofi Lena Marek Nia Owen Priya Rosa Sam Tariq Una';
const SURNAMES =
  'Adeyemi Baker Costa Doyle Evans Farah Gill Hughes Iqbal Jones Kowalski Lewis Mensah Novak Okafor Patel';
const UNITS = ['Ground floor', 'First floor'];

/** The teams that share the week's shifts. Bank nurses start with none. */
const TEAMS = { night: 3, day: 8, bank: 3, carer: 3 };
export type Teams = Record<keyof typeof TEAMS, Person[]>;

export function hireStaff(random: Random, monday: string): { teams: Teams; managerId: string; managerName: string } {
  const firstNames = random.shuffle(FIRST_NAMES.split(' '));
  const surnames = SURNAMES.split(' ');
  const ids = random.ids('S', firstNames.length);
  const renewals = [90, 170, 260].map((days) => addDays(monday, days));
  const newName = (): string => `${firstNames.pop()} ${random.pick(surnames)}`;

  const hire = (team: keyof Teams): Person[] =>
    ids.splice(0, TEAMS[team]).map((id) => {
      const role = team === 'carer' ? 'carer' : 'nurse';
      const leadsNights = team === 'night' || (role === 'nurse' && random.chance(0.45));
      return {
        id,
        name: newName(),
        role,
        // From £20 to £28 for a nurse: the solver relies on the highest rate being under 1.6 times the lowest.
        pencePerHour: role === 'carer' ? random.int(62, 70) * 20 : random.int(100, 140) * 20,
        contractHours: team === 'bank' ? null : random.pick([24, 32, 36, 40]),
        certificates: {
          medication: random.pick(renewals),
          ...(leadsNights && { 'night-lead': random.pick(renewals) }),
        },
        unavailable: [],
      };
    });

  const teams = { night: hire('night'), day: hire('day'), bank: hire('bank'), carer: hire('carer') };
  return { teams, managerId: random.pick(ids), managerName: newName() };
}

/** A week that keeps every rule, with every shift filled. */
export function publishRota(random: Random, week: string[], teams: Teams): Shift[] {
  const ids = random.ids('SH', week.length * 6);
  const worked = new Map<Person, Shift[]>();

  function fill(team: Person[], date: string, kind: Shift['kind'], unit: string, role: Role = 'nurse'): Shift {
    const certificate = role === 'carer' ? null : kind === 'night' ? 'night-lead' : 'medication';
    const shift: Shift = { id: ids.pop() ?? '', date, kind, unit, role, certificate, assignee: null };
    const first = random.int(0, team.length - 1);
    const inTurn = [...team.slice(first), ...team.slice(0, first), ...teams.bank];
    const person = inTurn.find((candidate) => !clashWith(candidate, shift, worked.get(candidate) ?? []));
    if (!person) throw new Error(`Nobody is free for the ${kind} shift of ${date}.`);
    worked.set(person, [...(worked.get(person) ?? []), shift]);
    shift.assignee = person.id;
    return shift;
  }

  return week.flatMap((date) => [
    ...UNITS.map((unit) => fill(teams.day, date, 'early', unit)),
    ...UNITS.map((unit) => fill(teams.day, date, 'late', unit)),
    fill(teams.night, date, 'night', 'Whole home'),
    fill(teams.carer, date, 'night', 'Whole home', 'carer'),
  ]);
}
