import type { Person, Rota, Shift } from './model.ts';
import { barTo, canSupply, costOfHours, hoursOf, isApproved, shiftsOf } from './rules.ts';
import { MAX_WEEK_HOURS, MIN_REST_HOURS, restBetween } from './rules.ts';

export interface Move {
  shift: Shift;
  to: string;
}

export interface Plan {
  moves: Move[];
  /** In pence. */
  cost: number;
}

interface Load {
  person: Person;
  /** Published shifts that the person still has. */
  kept: Shift[];
  gained: Shift[];
}

const CEILING_STEP = 15_000;
/** No plan for this world's rotas costs more for one open shift, unless there is no plan at all. */
const MOST_FOR_A_SHIFT = 90_000;

function costOf({ person, kept, gained }: Load): number {
  return costOfHours(person, hoursOf(gained), hoursOf(gained) + hoursOf(kept));
}

/** Each least set of published shifts that the person must hand over to take this one. */
function waysToFree({ kept, gained }: Load, shift: Shift): Shift[][] {
  const tooNear = (other: Shift): boolean => restBetween(shift, other) < MIN_REST_HOURS;
  if (gained.some(tooNear)) return [];
  const spareHours = MAX_WEEK_HOURS - hoursOf([shift, ...gained]);
  const shed = (released: Shift[], rest: Shift[], excess: number): Shift[][] =>
    excess <= 0
      ? [released]
      : rest.flatMap((next, index) => shed([...released, next], rest.slice(index + 1), excess - hoursOf([next])));
  const far = kept.filter((other) => !tooNear(other));
  return shed(kept.filter(tooNear), far, hoursOf(far) - spareHours);
}

/**
 * The cheapest legal cover of the open shifts, by branch and bound over chains of handovers of any length.
 * It never hands a shift over just to avoid overtime: with this world's rates, that costs more than it saves.
 */
export function cheapestCover(rota: Rota, open: Shift[]): Plan | null {
  const loads = rota.staff.map((person): Load => ({ person, kept: shiftsOf(rota.shifts, person.id), gained: [] }));
  const optionsByShift = new Map<Shift, { staff: Load[]; agencies: Rota['agencies']; least: number }>();
  let best: Plan | null = null;
  let ceiling = 0;

  function optionsFor(shift: Shift): { staff: Load[]; agencies: Rota['agencies']; least: number } {
    const known = optionsByShift.get(shift);
    if (known) return known;
    const staff = loads.filter(({ person }) => person.id !== shift.assignee && !barTo(person, shift));
    const agencies = rota.agencies.filter((agency) => isApproved(agency, shift) && canSupply(agency, shift));
    const least = Math.min(
      ...staff.map(({ person }) => person.pencePerHour * hoursOf([shift])),
      ...agencies.map((agency) => agency.pencePerNight),
    );
    optionsByShift.set(shift, { staff, agencies, least });
    return { staff, agencies, least };
  }

  // `floor` leaves out overtime, which a later handover can lower, so it never overstates the final cost.
  function search(pending: Shift[], moves: Move[], floor: number, agencyCost: number): void {
    if (pending.reduce((sum, shift) => sum + optionsFor(shift).least, floor) >= ceiling) return;
    const [shift, ...rest] = pending;
    if (!shift) {
      const cost = loads.reduce((sum, load) => sum + (load.gained.length > 0 ? costOf(load) : 0), agencyCost);
      if (cost < ceiling) [best, ceiling] = [{ moves, cost }, cost];
      return;
    }
    const { staff, agencies } = optionsFor(shift);
    for (const load of staff) {
      const { person, kept, gained } = load;
      const pay = person.pencePerHour * hoursOf([shift]);
      for (const released of waysToFree(load, shift)) {
        load.kept = kept.filter((other) => !released.includes(other));
        load.gained = [...gained, shift];
        search([...rest, ...released], [...moves, { shift, to: person.id }], floor + pay, agencyCost);
        Object.assign(load, { kept, gained });
      }
    }
    for (const { id, pencePerNight } of agencies) {
      search(rest, [...moves, { shift, to: id }], floor + pencePerNight, agencyCost + pencePerNight);
    }
  }

  // A low ceiling keeps the search small, and the first one that admits a plan gives the cheapest.
  for (let limit = CEILING_STEP; !best && limit <= MOST_FOR_A_SHIFT * open.length; limit += CEILING_STEP) {
    ceiling = limit;
    search(open, [], 0, 0);
  }
  return best;
}
