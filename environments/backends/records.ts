import { addDays, type Random } from 'gatewright/sdk';
import { idSource } from './lookup.ts';
import { nameSource } from './names.ts';

/** What a generator needs to make up a workplace's records: new ids, new names and past dates. */
export class Records {
  readonly newId: (prefix: string) => string;
  readonly newName: () => string;
  // Date arithmetic is slow in the interpreter, and records share few dates.
  private readonly dates: string[] = [];

  constructor(
    readonly random: Random,
    private readonly today: string,
  ) {
    this.newId = idSource(random);
    this.newName = nameSource(random);
  }

  daysAgo(days: number): string {
    return (this.dates[days] ??= addDays(this.today, -days));
  }
}
