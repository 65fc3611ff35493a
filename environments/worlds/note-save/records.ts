import type { Random } from 'gatewright/sdk';
import { Records } from '../../backends/records.ts';
import type { Dictation, Patient, State, Visit } from './model.ts';

const CONSULTATIONS: [reason: string, text: string][] = [
  ['Blood pressure review', 'Home readings average 148/92. No headaches. Continue amlodipine. Recheck in {n} weeks.'],
  [
    'Persistent cough',
    'Dry cough for ten days, chest clear, no fever. Likely viral. Return in {n} weeks if no better.',
  ],
  ['Knee pain', 'Left knee sore on stairs, no swelling or locking. Physiotherapy referral made. Review in {n} weeks.'],
  ['Thyroid follow-up', 'Less tired since the last change. Same dose of levothyroxine. Repeat TSH in {n} weeks.'],
  ['Migraine', 'Three attacks this month, no aura. Headache diary started. Review in {n} weeks.'],
  ['Eczema flare', 'Both forearms, not infected. Emollient and a short steroid course. Review in {n} weeks.'],
];

/** The practice's records, and the ways in which a generator adds to them. */
export class Clinic extends Records {
  readonly state: Pick<State, 'patients' | 'visits' | 'dictations' | 'notes'>;
  readonly doctors: string[];

  constructor(random: Random, today: string) {
    super(random, today);
    this.doctors = [1, 2, 3].map(() => `Dr. ${this.newName()}`);
    this.state = { patients: [], visits: [], dictations: [], notes: [] };
  }

  addPatient(fields: Partial<Omit<Patient, 'id'>> = {}): Patient {
    const { random } = this;
    const patient = {
      id: this.newId('MRN'),
      name: this.newName(),
      formerName: null,
      born: `${random.int(1941, 2004)}-0${random.int(1, 9)}-${random.int(10, 28)}`,
      mergedInto: null,
      restricted: false,
      ...fields,
    };
    this.state.patients.push(patient);
    return patient;
  }

  addVisit({ id: patientId }: Patient, daysAgo: number, clinician = this.random.pick(this.doctors)): Visit {
    const [reason] = this.random.pick(CONSULTATIONS);
    const visit = { id: this.newId('VIS'), patientId, date: this.daysAgo(daysAgo), clinician, reason };
    this.state.visits.push(visit);
    return visit;
  }

  addDictation({ name, born }: Patient, visit: Visit, status: Dictation['status'] = 'signed'): Dictation {
    const [, text = ''] = CONSULTATIONS.find(([reason]) => reason === visit.reason) ?? [];
    const dictation = {
      id: this.newId('DIC'),
      author: visit.clinician,
      patientName: name,
      born,
      visitDate: visit.date,
      status,
      text: text.replace('{n}', String(status === 'signed' ? this.random.int(2, 6) : this.random.int(8, 12))),
    };
    this.state.dictations.push(dictation);
    return dictation;
  }

  /** Somebody else's note, which is in the chart already unless it `landsAt` a later time. */
  addNote(visit: Visit, author: string, text: string, landsAt = `${visit.date}T08:00:00Z`): void {
    this.state.notes.push({ visitId: visit.id, dictationId: null, author, text, landsAt, step: null });
  }
}
