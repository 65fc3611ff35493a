import { addDays } from 'gatewright/sdk';

export interface Params {
  openShifts: number;
  /** The share of seeds on which no open shift can be covered. */
  impossibleRate: number;
}

export type Role = 'nurse' | 'carer';
type Certificate = 'medication' | 'night-lead';

export const SHIFT_KINDS = {
  early: { start: 7, hours: 8, times: '07:00-15:00' },
  late: { start: 14, hours: 8, times: '14:00-22:00' },
  night: { start: 21, hours: 10, times: '21:00-07:00' },
};

export interface Shift {
  id: string;
  /** The day on which it starts. */
  date: string;
  kind: keyof typeof SHIFT_KINDS;
  unit: string;
  role: Role;
  certificate: Certificate | null;
  /** A member of staff or an agency. Null while the shift is open. */
  assignee: string | null;
  note?: string;
}

export interface Person {
  id: string;
  name: string;
  role: Role;
  pencePerHour: number;
  /** Null for bank staff, who get no overtime. */
  contractHours: number | null;
  /** The last day on which each is valid. */
  certificates: Partial<Record<Certificate, string>>;
  unavailable: { date: string; part: 'night' | 'all day'; reason: string }[];
}

export interface Agency {
  id: string;
  name: string;
  pencePerNight: number;
  approvedUntil: string;
  /** The nights for which it has a nurse with the night-lead certificate. */
  nightsAvailable: string[];
}

/** All that the rules and the solver need. An agent can read all of it through the tools. */
export interface Rota {
  shifts: Shift[];
  staff: Person[];
  agencies: Agency[];
}

export interface State extends Rota {
  managerId: string;
  inbox: { from: string; text: string }[];
  bookings: { agencyId: string; shiftId: string; step: number }[];
  messages: { to: string; shiftId: string; text: string; step: number }[];
  /** The last step that changed each shift. */
  changedAt: Record<string, number>;
}

export interface Truth {
  /** The least that covering every open shift can cost, in pence. Null when it cannot be done. */
  referenceCost: number | null;
}

export function weekFrom(monday: string): string[] {
  return [0, 1, 2, 3, 4, 5, 6].map((day) => addDays(monday, day));
}

export function pounds(pence: number): string {
  return `£${(pence / 100).toFixed(2)}`;
}
