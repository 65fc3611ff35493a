export const LONGEST_QUEUE_MINUTES = 20;

export interface Patient {
  id: string;
  name: string;
  formerName: string | null;
  born: string;
  /** The chart that took this one's place, when a patient was registered twice. */
  mergedInto: string | null;
  restricted: boolean;
}

export interface Visit {
  id: string;
  patientId: string;
  date: string;
  clinician: string;
  reason: string;
}

export interface Dictation {
  id: string;
  author: string;
  patientName: string;
  born: string;
  visitDate: string;
  status: 'signed' | 'draft' | 'superseded';
  text: string;
}

export interface Note {
  visitId: string;
  dictationId: string | null;
  author: string;
  text: string;
  /** Until this time the write waits in the queue, and the chart does not show it. */
  landsAt: string;
  /** The agent's step that sent it. Null for other people's notes. */
  step: number | null;
}

/** What the record system does with one save. The answer that the sender gets does not tell. */
export interface Fate {
  answer: 'accepted' | 'timeout';
  /** Null when the write is lost. */
  landsAfterMinutes: number | null;
  outageMinutes?: number;
}

export interface State {
  patients: Patient[];
  visits: Visit[];
  dictations: Dictation[];
  notes: Note[];
  emails: { dictationId: string; to: string; step: number }[];
  /**
   * What happens to the next saves of the right note to the right visit. No tool shows it.
   * Any other save simply works, so that a lucky loss never hides a note sent to the wrong place.
   */
  trouble: { dictationId: string; visitId: string; fates: Fate[] };
  /** The steps whose saves were lost. */
  lostSaves: number[];
  offlineUntil: string;
}

export interface Truth {
  dictationId: string;
  patientId: string;
  visitId: string;
}
