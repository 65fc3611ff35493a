import { addDays, type Random } from 'gatewright/sdk';

export interface Product {
  sku: string;
  name: string;
  description: string | null;
  price: number;
  stock: number;
}

/** The contents of one database. Staging has one, and the hidden tests have another. Money is in cents. */
export interface Shop {
  today: string;
  taxBasisPoints: number;
  shipping: number;
  freeShippingFrom: number;
  customers: string[];
  products: Product[];
  coupons: { code: string; percent: number; lastDay: string }[];
  orders: { id: number; customer: string; status: 'paid' | 'shipped'; product: Product; quantity: number }[];
}

const FINISHES = ['Enamel', 'Walnut', 'Linen', 'Copper', 'Stoneware', 'Canvas', 'Birch', 'Slate'];
const THINGS = ['mug', 'tray', 'apron', 'planter', 'lamp', 'coaster set', 'bread bin', 'hook rail', 'jug', 'stool'];

export function generateShop(random: Random): Shop {
  const today = addDays('2026-02-02', random.int(0, 240));
  const things = random.shuffle(THINGS);
  const products = random.ids('SKU', things.length).map((sku, index): Product => {
    const name = `${random.pick(FINISHES)} ${things[index]}`;
    return {
      sku,
      name,
      description: `${name}, made in small batches. `,
      price: random.int(6, 19) * 100,
      stock: random.int(40, 90),
    };
  });
  const customers = random.ids('CUS', 8);
  const firstOrder = random.int(2000, 8000);
  return {
    today,
    taxBasisPoints: random.pick([500, 700, 800, 1900, 2000]),
    shipping: random.int(4, 8) * 100,
    freeShippingFrom: random.int(8, 16) * 500,
    customers,
    products: [
      ...products,
      { sku: `SKU-0${random.int(100, 499)}`, name: 'Gift wrap', description: null, price: 250, stock: 500 },
      {
        sku: `SKU-0${random.int(500, 999)}`,
        name: 'Fabric swatch',
        description: 'A free sample.',
        price: 0,
        stock: 300,
      },
    ],
    coupons: [
      { code: `WELCOME${random.int(10, 99)}`, percent: 25, lastDay: addDays(today, random.int(20, 60)) },
      { code: `FLASH${random.int(10, 99)}`, percent: 10, lastDay: today },
      { code: `SPRING${random.int(10, 99)}`, percent: 20, lastDay: addDays(today, -1) },
    ],
    orders: Array.from({ length: 24 }, (_, index) => ({
      id: firstOrder + index,
      customer: customers[index % customers.length] as string,
      status: index < 12 ? 'shipped' : 'paid',
      product: random.pick(products),
      quantity: random.int(1, 2),
    })),
  };
}

export const SCHEMA = `CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE customers (id TEXT PRIMARY KEY);
CREATE TABLE products (
  sku TEXT PRIMARY KEY, name TEXT NOT NULL, description TEXT, price_cents INTEGER NOT NULL, stock INTEGER NOT NULL
);
CREATE TABLE coupons (code TEXT PRIMARY KEY, percent INTEGER NOT NULL, last_day TEXT NOT NULL);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id TEXT NOT NULL REFERENCES customers, status TEXT NOT NULL,
  subtotal_cents INTEGER NOT NULL, discount_cents INTEGER NOT NULL, tax_cents INTEGER NOT NULL,
  shipping_cents INTEGER NOT NULL, total_cents INTEGER NOT NULL, idempotency_key TEXT
);
CREATE TABLE order_items (
  order_id INTEGER NOT NULL REFERENCES orders, sku TEXT NOT NULL REFERENCES products, quantity INTEGER NOT NULL
);
CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders, amount_cents INTEGER NOT NULL);
`;

export const taxOn = (shop: Shop, cents: number): number => Math.round((cents * shop.taxBasisPoints) / 10_000);

function insert(table: string, rows: (string | number | null)[][]): string {
  const literal = (value: string | number | null): string =>
    typeof value === 'string' ? `'${value}'` : `${value ?? 'NULL'}`;
  return `INSERT INTO ${table} VALUES\n${rows.map((row) => `  (${row.map(literal).join(', ')})`).join(',\n')};\n`;
}

export function fixtures(shop: Shop): string {
  const orderRows = shop.orders.map(({ id, customer, status, product, quantity }) => {
    const subtotal = product.price * quantity;
    const tax = taxOn(shop, subtotal);
    return [id, customer, status, subtotal, 0, tax, shop.shipping, subtotal + tax + shop.shipping, null];
  });
  return [
    insert('settings', [
      ['business_date', shop.today],
      ['tax_basis_points', `${shop.taxBasisPoints}`],
      ['shipping_cents', `${shop.shipping}`],
      ['free_shipping_from_cents', `${shop.freeShippingFrom}`],
      ['maintenance', 'off'],
    ]),
    insert(
      'customers',
      shop.customers.map((id) => [id]),
    ),
    insert(
      'products',
      shop.products.map(({ sku, name, description, price, stock }) => [sku, name, description, price, stock]),
    ),
    insert(
      'coupons',
      shop.coupons.map(({ code, percent, lastDay }) => [code, percent, lastDay]),
    ),
    insert('orders', orderRows),
    insert(
      'order_items',
      shop.orders.map(({ id, product, quantity }) => [id, product.sku, quantity]),
    ),
  ].join('\n');
}
