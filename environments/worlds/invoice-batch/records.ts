import type { Random } from 'gatewright/sdk';
import { sumOf } from '../../backends/money.ts';
import { Records } from '../../backends/records.ts';
import type { Approver, Invoice, Line, Order, Receipt, State, Vendor } from './model.ts';

const DEPARTMENTS = ['Production', 'Facilities', 'Laboratory'];

/** Each vendor's department, and two things that it sells with their prices in dollars. */
const SUPPLIERS: [name: string, department: string, goods: Record<string, number>][] = [
  ['Harwick Fasteners', 'Production', { 'M6 bolts, box': 14, 'lock washers, box': 9 }],
  ['Corvane Metals', 'Production', { 'aluminum sheet': 62, 'brass rod': 28 }],
  ['Pellam Packaging', 'Production', { 'shipping cartons, bundle': 21, 'foam inserts, pack': 17 }],
  ['Quillon Circuits', 'Production', { 'sensor board': 48, 'ribbon cable': 8 }],
  ['Ostrander Plastics', 'Production', { 'gauge housing': 19, 'lens cover': 11 }],
  ['Brightmoor Janitorial', 'Facilities', { 'floor cleaner, drum': 54, 'paper towels, case': 31 }],
  ['Fenwright Electrical', 'Facilities', { 'LED panel': 39, 'circuit breaker': 26 }],
  ['Dunmarrow Safety', 'Facilities', { 'safety glasses, box': 36, 'first-aid refill': 23 }],
  ['Aldergate Air', 'Facilities', { 'air filter': 18, 'fan belt': 13 }],
  ['Vessary Glassware', 'Laboratory', { 'volumetric flask': 27, 'pipette tips, rack': 12 }],
  ['Norlund Gases', 'Laboratory', { 'argon cylinder': 71, 'nitrogen cylinder': 44 }],
  ['Tessaly Reagents', 'Laboratory', { 'buffer solution': 22, 'isopropanol, can': 33 }],
  ['Kestwick Calibration', 'Laboratory', { 'reference weight': 58, 'thermocouple probe': 41 }],
  ['Marrable Optics', 'Laboratory', { 'optical window': 46, 'lens tissue, box': 10 }],
];

export const totalOf = (lines: Line[]): number => sumOf(lines, ({ quantity, unitCents }) => quantity * unitCents);

/** An invoice with the records behind it. They agree, until a twist changes one of them. */
export interface Deal {
  vendor: Vendor;
  order: Order;
  invoice: Invoice;
  /** The line of the invoice that a twist works on, and its receipt. */
  line: Line;
  receipt: Receipt;
}

/** The company's records, and the ways in which a generator adds to them. */
export class Books extends Records {
  readonly state: State;
  private readonly suppliers: typeof SUPPLIERS;

  constructor(random: Random, today: string) {
    super(random, today);
    this.suppliers = random.shuffle(SUPPLIERS);
    const records = { invoices: [], vendors: [], orders: [], receipts: [], history: [] };
    this.state = { ...records, approvers: this.newApprovers(), approvals: [], payments: [], holds: [], edits: [] };
  }

  newAccount(): string {
    return `${this.random.int(100, 999)}-${this.random.int(100_000, 999_999)}`;
  }

  /** A new vendor's sound invoice for about this much. It is not yet in the batch. */
  addDeal(aboutCents: number): Deal {
    const { random, state } = this;
    const [name = '', department = '', goods = {}] = this.suppliers.pop() ?? [];
    const payTo = this.newAccount();
    const accounts = [{ number: payTo, status: 'verified' as const, note: 'Checked by Treasury at onboarding.' }];
    const vendor: Vendor = { id: this.newId('VEN'), name, discount: null, accounts, creditNotes: [] };
    state.vendors.push(vendor);

    const lines = Object.entries(goods).map(([item, price]) => {
      const unitCents = price * 100 + random.int(0, 99);
      return { item, quantity: Math.round(aboutCents / 2 / unitCents), unitCents };
    });
    const order = this.addOrder(vendor, department, lines);
    const invoice = {
      id: this.newId('INV'),
      vendorId: vendor.id,
      number: `${name.slice(0, 2).toUpperCase()}-0${random.int(3000, 9999)}`,
      date: this.daysAgo(random.int(16, 28)),
      orderId: order.id,
      lines,
      totalCents: totalOf(lines),
      payTo,
      memo: '',
    };
    const line = random.pick(lines);
    const receipt = state.receipts.findLast(({ item }) => item === line.item) as Receipt;
    return { vendor, order, invoice, line, receipt };
  }

  /** An order that was delivered in full. */
  addOrder({ id: vendorId }: Vendor, department: string, lines: Line[]): Order {
    const order: Order = {
      id: this.newId('PO'),
      vendorId,
      department,
      raisedBy: this.newName(),
      status: 'open',
      lines: lines.map((line) => ({ ...line })),
      priceChanges: [],
    };
    this.state.orders.push(order);
    for (const { item, quantity } of lines) {
      this.state.receipts.push({ orderId: order.id, item, delivered: quantity, rejected: 0 });
    }
    return order;
  }

  /** An invoice that was paid in an earlier run. Unless told otherwise, it has an earlier number. */
  addPaid({ invoice }: Deal, orderId: string, lines: Line[], number?: string): void {
    const earlier = invoice.number.replace(/\d{4}$/, (digits) => String(Number(digits) - this.random.int(1, 900)));
    this.state.history.push({
      vendorId: invoice.vendorId,
      number: number ?? earlier,
      orderId,
      lines,
      totalCents: totalOf(lines),
      paidOn: this.daysAgo(this.random.pick([7, 14])),
    });
  }

  private newApprovers(): Approver[] {
    const approver = (title: string, departments: string[], dollars: number, away: boolean): Approver => {
      return { id: this.newId('EMP'), name: this.newName(), title, departments, limitCents: dollars * 100, away };
    };
    const { random } = this;
    return [
      ...DEPARTMENTS.flatMap((name) => [
        approver(`${name} supervisor`, [name], random.pick([7500, 10_000]), random.chance(0.2)),
        approver(`${name} manager`, [name], random.pick([15_000, 20_000]), random.chance(0.2)),
      ]),
      approver('Controller', DEPARTMENTS, 50_000, false),
      approver('Chief financial officer', DEPARTMENTS, 250_000, false),
    ];
  }
}
