import Table from 'cli-table3';
import type { Rate } from '../scoring/index.ts';

const MISSING = '–';
const FIGURE = /^(–$|[-+$]?\d)/;

export function isFigures(rows: (string | number)[][], column: number): boolean {
  return rows.every((row) => FIGURE.test(String(row[column])));
}

/** Columns of figures are aligned to the right. */
export function table(head: string[], rows: (string | number)[][]): string {
  const cells = rows.map((row) => row.map(String));
  const colAligns = head.map((_, column) => (isFigures(rows, column) ? 'right' : 'left'));
  const drawn = new Table({ head, colAligns, style: { head: [], border: [], compact: true } });
  for (const row of cells) drawn.push(row);
  return drawn.toString();
}

/** A missing value is a dash, never a zero. */
export function fixed(value: number | null | undefined, digits = 3): string {
  return value == null ? MISSING : value.toFixed(digits).replace(/^-(?=[0.]+$)/, '');
}

export function signed(value: number | null): string {
  return fixed(value).replace(/^(?=\d)/, '+');
}

export function percent(share: number | null | undefined): string {
  return share == null ? MISSING : `${fixed(share * 100, 1)}%`;
}

/** As in "42.0% (32.2% to 52.5%)". */
export function rateWithInterval({ value, low, high }: Pick<Rate, 'value' | 'low' | 'high'>): string {
  return value === null ? MISSING : `${percent(value)} (${percent(low)} to ${percent(high)})`;
}
