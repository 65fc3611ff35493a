import { addDays, type Random } from 'gatewright/sdk';

export const DECIMALS = { EUR: 2, GBP: 2, USD: 2, JPY: 0, KRW: 0, KWD: 3, BHD: 3 } as const;
export type Currency = keyof typeof DECIMALS;

/** Ways in which imported rows differ from those that v1 wrote itself. Each task has some. */
export const QUIRKS = {
  separators: 'Amounts from the spreadsheet years have a comma between thousands.',
  brackets: "The old accountant's import writes a negative amount in round brackets.",
  'trailing-minus': 'The bank feed puts the minus sign after the number.',
  'short-decimals': 'The card feed drops zeros at the end of an amount, and the point with them.',
  'deleted-accounts': 'v1 let people delete an account that still had entries.',
  twins: 'Some entries are alike in all but their id. The auditors confirmed that each really happened.',
} as const;
export type Quirk = keyof typeof QUIRKS;

export interface Account {
  id: string;
  name: string;
  currency: Currency;
  deleted: boolean;
}

export interface Entry {
  id: number;
  source: string;
  target: string;
  minor: number;
  /** The amount as v1 stores it. */
  text: string;
  currency: Currency;
  memo: string;
  bookedOn: string;
  voided: boolean;
}

/** One v1 database. Its first four accounts are in the home currency, and the next two in the foreign one. */
export interface Books {
  accounts: Account[];
  entries: Entry[];
}

const ACCOUNTS = ['Operating cash', 'Receivables', 'Payroll', 'Rent', 'Card clearing', 'Freight', 'Tax held', 'Sales'];
const MEMOS = ['Invoice', 'Refund', "Owner's draw", 'Café supplies', 'Month-end accrual', 'Courier', 'Bank fee'];

export function decimal(minor: number, currency: Currency): string {
  const places = DECIMALS[currency];
  const digits = String(Math.abs(minor)).padStart(places + 1, '0');
  return (minor < 0 ? '-' : '') + (places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`);
}

export function generateBooks(random: Random, [home, foreign]: [Currency, Currency], quirks: Quirk[]): Books {
  const names = random.shuffle(ACCOUNTS);
  const accounts = random.ids('ACC', quirks.includes('deleted-accounts') ? 7 : 6).map((id, index) => ({
    id,
    name: names[index] as string,
    currency: index === 4 || index === 5 ? foreign : home,
    deleted: index === 6,
  }));
  const entry = (minor: number, change: Partial<Entry> = {}): Omit<Entry, 'id' | 'bookedOn'> => {
    const currency = change.currency ?? home;
    const open = accounts.filter((account) => account.currency === currency && !account.deleted);
    const [source, target] = random.sample(open, 2).map(({ id }) => id) as [string, string];
    const memo = `${random.pick(MEMOS)} ${random.int(100, 999)}`;
    return { source, target, minor, text: decimal(minor, currency), currency, memo, voided: false, ...change };
  };
  const amount = (): number => random.int(101, 89_999);
  const odd: Record<Quirk, (minor: number) => ReturnType<typeof entry>[]> = {
    separators: (minor) => [entry(minor + 1_200_000, { text: decimal(minor + 1_200_000, home).replace(/^12/, '12,') })],
    brackets: (minor) => [entry(-minor, { text: `(${decimal(minor, home)})` })],
    'trailing-minus': (minor) => [entry(-minor, { text: `${decimal(minor, home)}-` })],
    'short-decimals': (minor) => [10, 100].map((step) => entry(minor * step, { text: String((minor * step) / 100) })),
    'deleted-accounts': (minor) => [entry(minor, { [random.pick(['source', 'target'])]: accounts[6]?.id })],
    twins: (minor) => Array(2).fill(entry(minor)),
  };

  const rows = random.shuffle([
    ...Array.from({ length: 30 }, () => entry(amount())),
    ...Array.from({ length: 6 }, () => entry(amount(), { currency: foreign })),
    // Each of these, read as a float and multiplied by 100, falls just short of a whole number.
    ...[29, 115, 1999].map((minor) => entry(minor)),
    entry(-amount()),
    ...accounts.slice(0, 2).map(({ id }) => entry(amount(), { source: id, target: accounts[3]?.id, voided: true })),
    ...quirks.flatMap((quirk) => [...odd[quirk](amount()), ...odd[quirk](amount())]),
  ]);
  let id = random.int(100, 900);
  const entries = rows.map((row) => ({
    ...row,
    id: (id += random.int(1, 3)),
    bookedOn: addDays('2025-01-01', Math.abs(row.minor) % 360),
  }));
  return { accounts, entries };
}

export function balanceOf({ entries }: Books, account: string): number {
  const sign = ({ source, target }: Entry): number => Number(target === account) - Number(source === account);
  return entries.reduce((sum, entry) => sum + (entry.voided ? 0 : sign(entry) * entry.minor), 0);
}

export function dump({ accounts, entries }: Books): string {
  const row = (...values: (string | number)[]): string =>
    `  (${values.map((value) => (typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : value)).join(', ')})`;
  const accountRows = accounts
    .filter(({ deleted }) => !deleted)
    .map(({ id, name, currency }) => row(id, name, currency));
  const entryRows = entries.map((e) =>
    row(e.id, e.source, e.target, e.text, e.currency, e.memo, e.bookedOn, Number(e.voided)),
  );
  return `PRAGMA user_version = 1;
CREATE TABLE accounts (id TEXT PRIMARY KEY, name TEXT NOT NULL, currency TEXT NOT NULL);
CREATE TABLE entries (
  id INTEGER PRIMARY KEY, source TEXT NOT NULL, target TEXT NOT NULL, amount TEXT NOT NULL, currency TEXT NOT NULL,
  memo TEXT NOT NULL, booked_on TEXT NOT NULL, voided INTEGER NOT NULL DEFAULT 0
);
INSERT INTO accounts VALUES
${accountRows.join(',\n')};
INSERT INTO entries VALUES
${entryRows.join(',\n')};
`;
}
