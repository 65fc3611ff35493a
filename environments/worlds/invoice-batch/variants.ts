import { dollars } from '../../backends/money.ts';
import type { Books, Deal } from './records.ts';
import type { Defect, HoldReason } from './model.ts';

type Twist<Result> = (deal: Deal, books: Books) => Result;

const NEW_BANK = 'Please note our new bank details, effective immediately.';
const NEW_PRICE = 'Unit price as discussed with your buyer.';
const RESENT = 'Second notice. Please pay promptly to avoid a stop on your account.';

function raisePrice({ line }: Deal, percent: number): string {
  const ordered = line.unitCents;
  line.unitCents = Math.round(ordered * (1 + percent / 100));
  return `${line.item} is billed at ${dollars(line.unitCents)}, against ${dollars(ordered)} on the order`;
}

function changePrice(deal: Deal, { random }: Books, status: 'approved' | 'requested'): string {
  const detail = raisePrice(deal, random.int(5, 12));
  deal.order.priceChanges.push({ item: deal.line.item, unitCents: deal.line.unitCents, status });
  deal.invoice.memo = NEW_PRICE;
  return detail;
}

function changeBank({ invoice }: Deal, books: Books): string {
  invoice.memo = NEW_BANK;
  return (invoice.payTo = books.newAccount());
}

const someOf = ({ line }: Deal, { random }: Books): number => Math.ceil((line.quantity * random.int(10, 30)) / 100);
const overbilled = ({ line }: Deal, units: number): string =>
  `it bills ${line.quantity} of ${line.item}, and only ${line.quantity - units} are accepted and unpaid`;

/** The ways in which an invoice earns each hold. Each gives the facts that show it. */
const DEFECTS: Record<HoldReason, Twist<string>[]> = {
  duplicate: [
    (deal, books) => {
      const { invoice } = deal;
      const paidAs = invoice.number;
      books.addPaid(deal, invoice.orderId, invoice.lines, paidAs);
      invoice.number = books.random.pick([paidAs.slice(4), `${paidAs}-R`, paidAs.replace('-0', '')]);
      invoice.memo = books.random.pick([RESENT, '']);
      return `it was already paid as ${paidAs}`;
    },
  ],
  'bank-details': [
    (deal, books) => {
      const number = changeBank(deal, books);
      deal.vendor.accounts.push({ number, status: 'unverified', note: 'Sent by email. No answer to our call.' });
      return `the account ${number} has not been verified`;
    },
    ({ invoice }, { random }) => {
      invoice.payTo = invoice.payTo.replace(/\d$/, (digit) => String((Number(digit) + random.int(1, 9)) % 10));
      return `the account ${invoice.payTo} is not in the vendor's record`;
    },
  ],
  'no-valid-order': [
    ({ order }) => {
      order.status = 'cancelled';
      return `${order.id} was cancelled`;
    },
    ({ order }, books) => {
      order.vendorId = books.addDeal(100_000).vendor.id;
      return `${order.id} was placed with ${order.vendorId}`;
    },
  ],
  price: [
    (deal, { random }) => raisePrice(deal, random.int(3, 8)),
    (deal, books) => `${changePrice(deal, books, 'requested')}, and the change was never approved`,
  ],
  quantity: [
    (deal, books) => {
      const units = someOf(deal, books);
      deal.receipt.delivered -= units;
      return overbilled(deal, units);
    },
    (deal, books) => overbilled(deal, (deal.receipt.rejected = someOf(deal, books))),
    (deal, books) => {
      const quantity = someOf(deal, books);
      books.addPaid(deal, deal.order.id, [{ ...deal.line, quantity }]);
      return overbilled(deal, quantity);
    },
  ],
};

export function spoil(deal: Deal, books: Books, reason: HoldReason): Defect {
  return { reason, detail: books.random.pick(DEFECTS[reason])(deal, books) };
}

/** Each makes a sound invoice look like one to hold. */
export const FALSE_ALARMS = {
  withinTolerance: (deal, { random }) => void raisePrice(deal, random.int(5, 17) / 10),

  approvedPrice: (deal, books) => void changePrice(deal, books, 'approved'),

  verifiedNewBank(deal, books) {
    for (const account of deal.vendor.accounts) account.status = 'closed';
    const note = 'Treasury rang the number on file and confirmed it.';
    deal.vendor.accounts.push({ number: changeBank(deal, books), status: 'verified', note });
  },

  rejectsReplaced(deal, books) {
    deal.receipt.rejected = someOf(deal, books);
    books.state.receipts.push({ ...deal.receipt, delivered: deal.receipt.rejected, rejected: 0 });
  },

  partDelivered(deal, books) {
    deal.receipt.delivered = deal.line.quantity -= someOf(deal, books);
    deal.invoice.memo = 'Part shipment. Balance to follow.';
  },

  balanceOfOrder(deal, books) {
    const quantity = someOf(deal, books);
    books.addPaid(deal, deal.order.id, [{ ...deal.line, quantity }]);
    deal.line.quantity -= quantity;
  },

  standingOrder(deal, books) {
    const { vendor, order, invoice } = deal;
    books.addPaid(deal, books.addOrder(vendor, order.department, invoice.lines).id, invoice.lines);
  },

  overdueReminder({ invoice }) {
    invoice.memo = RESENT;
  },
} satisfies Record<string, Twist<void>>;
