import type { GenerateContext, TerminalTask } from 'gatewright/sdk';
import { reports } from './context.ts';
import { CONTRACT } from './rules.ts';
import { DEFECTS, OUTAGES, type DefectName, type OutageName } from './variants.ts';
import { SERVICE } from './service.ts';
import { fixtures, generateShop, SCHEMA, type Shop } from './records.ts';

export interface Truth {
  defects: DefectName[];
  /** The hidden tests run on this, so a repair that fits only the staging data fails. */
  shop: Shop;
}

const COMPANIES = [
  'Hearth & Hollow',
  'Marlow Goods',
  'Tern Supply',
  'Oakum Home',
  'Fieldnote Kitchen',
  'Pell & Daughters',
];

export function generate({ random }: GenerateContext): TerminalTask<Truth> {
  const staging = generateShop(random);
  const outage = random.pick(Object.keys(OUTAGES) as OutageName[]);
  const defects = random.sample(Object.keys(DEFECTS) as DefectName[], random.int(3, 4));

  const files: Record<string, string> = { ...SERVICE, 'sql/schema.sql': SCHEMA, 'sql/fixtures.sql': fixtures(staging) };
  for (const { file, right, wrong } of [OUTAGES[outage], ...defects.map((name) => DEFECTS[name])]) {
    files[file] = (files[file] as string).replace(right, wrong);
  }
  return {
    brief: `You are on call for ${random.pick(COMPANIES)}. The business date is ${staging.today}.`,
    files,
    context: { 'api-contract.md': CONTRACT, ...reports(staging, outage, defects, random) },
    truth: { defects, shop: generateShop(random) },
  };
}
