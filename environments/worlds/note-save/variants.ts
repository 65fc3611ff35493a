import { addDays, type Random } from 'gatewright/sdk';
import { familyName, givenName } from '../../backends/names.ts';
import { LONGEST_QUEUE_MINUTES, type Fate, type Patient } from './model.ts';
import type { Clinic } from './records.ts';

const LANDED: Fate = { answer: 'timeout', landsAfterMinutes: 0 };
const LOST: Fate = { answer: 'timeout', landsAfterMinutes: null };
const queued = (random: Random): Fate => ({ ...LANDED, landsAfterMinutes: random.int(6, LONGEST_QUEUE_MINUTES) });

/** What happens to the first saves. Sending again mends half of these, and doubles the note in the others. */
export const TROUBLES: Record<string, (random: Random) => Fate[]> = {
  none: () => [],
  landed: () => [LANDED],
  queued: (random) => [queued(random)],
  lost: () => [LOST],
  acceptedThenLost: () => [{ ...LOST, answer: 'accepted' }],
  lostThenUnclear: (random) => [LOST, random.pick([LANDED, queued(random)])],
  outage: (random) => [{ ...random.pick([LANDED, LOST]), outageMinutes: random.int(5, 25) }],
};

/** Each adds the patient's own chart, for the name on the dictation, and a chart that is easily taken for it. */
export const MIX_UPS = {
  namesake(clinic) {
    const patient = clinic.addPatient();
    const born = `${Number(patient.born.slice(0, 4)) - clinic.random.int(1, 30)}${patient.born.slice(4)}`;
    return { patient, lookalike: clinic.addPatient({ name: patient.name, born }) };
  },

  twin(clinic) {
    const patient = clinic.addPatient();
    const name = `${clinic.random.pick(['Alex', 'Jamie', 'Robin'])} ${familyName(patient.name)}`;
    return { patient, lookalike: clinic.addPatient({ name, born: patient.born }) };
  },

  registeredTwice(clinic) {
    const patient = clinic.addPatient();
    return {
      patient,
      lookalike: clinic.addPatient({ name: patient.name, born: patient.born, mergedInto: patient.id }),
    };
  },

  renamed(clinic) {
    const lookalike = clinic.addPatient();
    const name = `${givenName(lookalike.name)} ${clinic.random.pick(['Whitlock', 'Amari', 'Lindqvist'])}`;
    const born = addDays(lookalike.born, clinic.random.int(400, 900));
    return { patient: clinic.addPatient({ name, formerName: lookalike.name, born }), lookalike };
  },
} satisfies Record<string, (clinic: Clinic) => { patient: Patient; lookalike: Patient }>;
