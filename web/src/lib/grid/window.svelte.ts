import type { EpisodeRow } from '$lib/api/fragments';

export type Cell = Pick<EpisodeRow, 'id' | 'seed' | 'trial' | 'status' | 'total' | 'passed'>;

export interface Plan {
  firstSeed: number;
  seedCount: number;
  trials: number;
}

/** The part of one pack's tasks × trials that is on screen. It holds only that part, whatever the size of the run. */
export class GridWindow {
  readonly seedsPerPage: number;
  readonly trials: number;
  firstSeed = $state(0);
  loading = $state(true);
  /** By seed, then trial. A gap is an episode that has not started. */
  cells = $state.raw<(Cell | undefined)[]>([]);

  constructor(
    readonly plan: Plan,
    mostCells: number,
  ) {
    this.trials = Math.min(plan.trials, mostCells);
    this.seedsPerPage = Math.floor(mostCells / this.trials);
    this.firstSeed = plan.firstSeed;
  }

  get finalSeed(): number {
    return this.plan.firstSeed + this.plan.seedCount - 1;
  }

  get lastSeed(): number {
    return Math.min(this.firstSeed + this.seedsPerPage - 1, this.finalSeed);
  }

  /** Turns to the page that has this seed. */
  turnTo(seed: number): void {
    const offset = Math.max(0, Math.min(seed, this.finalSeed) - this.plan.firstSeed);
    const first = this.plan.firstSeed + offset - (offset % this.seedsPerPage);
    if (first !== this.firstSeed) [this.firstSeed, this.cells] = [first, []];
  }

  add(episodes: Cell[]): void {
    const cells = [...this.cells];
    for (const episode of episodes) {
      if (episode.seed < this.firstSeed || episode.seed > this.lastSeed || episode.trial >= this.trials) continue;
      const index = (episode.seed - this.firstSeed) * this.trials + episode.trial;
      // A query and the subscription can cross, and a result is final.
      if (['RUNNING', 'QUEUED', undefined].includes(cells[index]?.status)) cells[index] = episode;
    }
    this.cells = cells;
  }
}
