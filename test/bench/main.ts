// `npm run bench [-- PART…]`. docs/performance.md has the method and the figures.
import { availableParallelism, cpus, totalmem } from 'node:os';
import { growth, report, start } from './growth.ts';
import { fairness, subscribers } from './latency.ts';
import { model, scripted, waiting } from './throughput.ts';

const PARTS = { scripted, model, waiting, growth, start, report, subscribers, fairness };

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`The benchmark has no part "${unknown}". It has ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

const memory = `${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, ${memory}, Node ${process.version}\n`);
console.log('| Measure | Target | Median of three | Met |\n| --- | --- | --- | --- |');
for (const name of chosen) {
  for (const { measure, target, result, met } of await PARTS[name]()) {
    console.log(`| ${measure} | ${target} | ${result} | ${met ? 'Yes' : 'No'} |`);
  }
}
