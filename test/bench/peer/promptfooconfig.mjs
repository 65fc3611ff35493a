import * as checks from '../roster/world/checks.js';
import { absentee } from '../roster/world/workload.js';

const { BENCH_EPISODES, BENCH_MODE, BENCH_MODEL_URL } = process.env;
const WEIGHTS = { shiftsCovered: 0.4, rulesKept: 0.2, coverNotified: 0.15, procedureFollowed: 0.25 };

export default {
  description: 'Roster cover episodes',
  sharing: false,
  prompts: ['{{absentee}} is off sick. Record the absence, cover their shifts and tell whoever covers.'],
  providers: [{ id: 'file://provider.mjs', config: { mode: BENCH_MODE, baseUrl: BENCH_MODEL_URL } }],
  defaultTest: {
    assert: Object.entries(WEIGHTS).map(([name, weight]) => ({
      type: 'javascript',
      value: `const check = ${checks[name]};\nreturn check(output, context);`,
      weight,
    })),
  },
  tests: Array.from({ length: Number(BENCH_EPISODES) }, (_, seed) => ({ vars: { seed, absentee: absentee(seed) } })),
};
