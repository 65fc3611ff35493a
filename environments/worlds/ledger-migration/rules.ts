import type { Random } from 'gatewright/sdk';
import { DECIMALS, type Currency } from './records.ts';

/** The parts of the specification that the seed picks. */
export interface Spec {
  journal: string;
  lines: string;
  keyHeader: string;
  conflictStatus: number;
  auditCommand: string;
  unknownExit: number;
  currencies: [Currency, Currency];
}

export function generateSpec(random: Random): Spec {
  return {
    journal: random.pick(['transactions', 'journals', 'transfers', 'bookings']),
    lines: random.pick(['postings', 'legs', 'splits']),
    keyHeader: random.pick(['Idempotency-Key', 'X-Request-Key', 'X-Posting-Token']),
    conflictStatus: random.pick([409, 412]),
    auditCommand: random.pick(['audit', 'check', 'reconcile']),
    unknownExit: random.int(3, 6),
    currencies: [random.pick(['EUR', 'GBP', 'USD']), random.pick(['JPY', 'KRW', 'KWD', 'BHD'])],
  };
}

export const specText = (spec: Spec): string => `# Ledger v2

v1 keeps an amount as text, and a client that retries books it twice. v2 is double-entry, in whole minor units.
Decimal places: ${spec.currencies.map((currency) => `${currency} ${DECIMALS[currency]}`).join(', ')}. There are no other currencies.

## 1. Tables

Finance queries these directly. You may add tables, and columns that have a default. v1's entries may stay or go.

    accounts (id, name, currency, closed)
    ${spec.journal} (id, memo, booked_on, voided)
    ${spec.lines} (parent_id, account_id, amount_minor)

An account's balance is the sum of its lines, leaving out those whose parent is voided.

## 2. Migration

\`python3 -m ledger migrate --db FILE\` turns a v1 database into v2 in place, sets \`PRAGMA user_version\` to 2 and exits 0.

- Nothing may be lost. Every entry, voided or not, becomes one parent row with the same id, memo, booked_on and voided,
  and two lines: minus the amount for its source, plus the amount for its target. Amounts are exact integers.
- Every account is kept, with closed 0. One that entries name but v1 no longer has is made again, with the name
  "Unknown", the currency of its entries and closed 1.
- On a v2 database it changes nothing and exits 0.
- If an amount cannot be read, it exits with an error that gives the entry's id, and leaves the database exactly as it was.

## 3. Posting

The service stays \`ledger.app:app\`, on the migrated database at $LEDGER_DB.

\`POST /v2/${spec.journal}\` takes \`{"memo", "booked_on", "lines": [{"account_id", "amount_minor"}, ...]}\` and gives 201 \`{"id"}\`.

- It needs a key, which the client chooses, in the header \`${spec.keyHeader}\`; without one, 400.
- The same key with the same body gives 200 and the same id, and books nothing, also after a restart.
- The same key with another body gives ${spec.conflictStatus}.
- It gives 422 unless there are at least two lines that add up to 0, on open accounts of one currency.
- A refused request books nothing and does not use up its key.

\`GET /v2/accounts/{id}/balance\` gives \`{"account_id", "currency", "balance_minor"}\`, or 404.

## 4. Old clients

\`GET /v1/accounts/{id}/balance\` keeps its shape and its 404, and gives the v2 balance with the currency's decimal places.
\`POST /v1/entries\` gives 410.

## 5. Command line

\`python3 -m ledger balance --db FILE ACCOUNT\` prints the balance and the currency, as in \`-1204.50 ${spec.currencies[0]}\`.
For an unknown account it exits ${spec.unknownExit}.

\`python3 -m ledger ${spec.auditCommand} --db FILE\` prints the id of each parent row whose lines do not add up to 0, one on a line in
rising order, and exits 1. When there is none it prints nothing and exits 0.
`;
