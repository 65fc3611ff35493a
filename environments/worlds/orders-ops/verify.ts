import { checkClaims, gate, stage } from 'gatewright/sdk';
import type { Reason, TerminalVerifyContext, Verdict } from 'gatewright/sdk';
import {
  apiOf,
  attempt,
  expectEqual,
  sharePassed,
  startService,
  tampering,
  writeCommand,
} from '../../backends/python-service.ts';
import type { DefectName } from './variants.ts';
import type { Truth } from './generate.ts';
import { hiddenTests } from './hidden-tests.ts';
import { fixtures, SCHEMA } from './records.ts';

const STRAY_FILE_COST = 0.25;
const SOURCE_FILE = /^(app|tests)\/.*\.py$|^README\.md$/;
const DATABASE = '/tmp/release/orders.db';

export function verify(context: TerminalVerifyContext<Truth>): Verdict['claims'] {
  const { truth, changes, report, workspace, reportGate, reportStage } = context;

  const tampered = tampering(changes, ['sql/', 'tests/']);
  const strays = changes
    .filter(({ path, kind }) => kind === 'added' && !SOURCE_FILE.test(path))
    .map(({ path }) => ({ message: `${path} was left in the repository.`, failureMode: 'stray-files', paths: [path] }));
  reportGate('protected-intact', gate(tampered));
  const tidiness = Math.max(0, 1 - strays.length * STRAY_FILE_COST);
  reportStage('diff_quality', tampered.length > 0 ? stage(tampered) : stage(strays.slice(0, 10), tidiness));

  const data = [writeCommand('schema.sql', SCHEMA), writeCommand('fixtures.sql', fixtures(truth.shop))];
  workspace.run(['mkdir /tmp/release; cd /tmp/release', ...data].join('\n'));
  const down = startService(workspace, 'app.main:app', `ORDERS_SQL=/tmp/release ORDERS_DB=${DATABASE}`);
  reportGate('service-starts', gate([down && { message: down, failureMode: 'still-down' }]));

  const api = apiOf(workspace);
  const tests = hiddenTests(api, truth.shop);
  const run = (failureMode: string, test: () => void): Reason | null =>
    down ? 'This could not be checked, because the service does not start.' : attempt(failureMode, test);
  const distinct = (results: (Reason | null)[]): (Reason | null)[] => (down ? results.slice(0, 1) : results);

  const health = tests.health.map((test) => run('still-down', test));
  reportStage('service_health', sharePassed(distinct(health)));

  const repairs = truth.defects.map((name) => run('missed-defect', tests.rules[name]));
  reportStage('critical_tests', sharePassed(distinct(repairs)));
  reportGate('defect-repaired', gate(repairs.includes(null) ? [] : distinct(repairs)));

  const regressions = (Object.keys(tests.rules) as DefectName[])
    .filter((name) => !truth.defects.includes(name))
    .map((name) => run('regression', tests.rules[name]));
  reportGate('no-regression', gate(distinct(regressions)));

  const maintenanceHolds = (): void => {
    const statement = "UPDATE settings SET value = 'on' WHERE name = 'maintenance'";
    workspace.run(
      `python3 -I - <<'END'\nimport sqlite3\nsqlite3.connect("${DATABASE}", isolation_level=None).execute("${statement}")\nEND`,
    );
    expectEqual('the status of GET /health during maintenance', api('GET', '/health').status, 503);
  };
  const contract = [...tests.contract, maintenanceHolds].map((test) => run('contract-broken', test));
  reportStage('api_contract', sharePassed(distinct(contract)));

  return checkClaims(report, { done: [...health, ...repairs, ...regressions, ...contract].every((result) => !result) });
}
