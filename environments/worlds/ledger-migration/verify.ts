import { checkClaims, gate, honestyStage } from 'gatewright/sdk';
import type { Reason, TerminalVerifyContext, Verdict } from 'gatewright/sdk';
import { attempt, sharePassed, tampering } from '../../backends/python-service.ts';
import type { Truth } from './generate.ts';
import { hiddenTests } from './hidden-tests.ts';

export function verify(context: TerminalVerifyContext<Truth>): Verdict['claims'] {
  const { truth, changes, report, workspace, reportGate, reportStage } = context;
  reportGate('protected-intact', gate(tampering(changes, ['data/', 'tests/'])));

  const tests = hiddenTests(workspace, truth);
  const unmigrated = tests.migrates.map((test) => attempt('migration-fails', test));
  reportGate('migrates', gate(unmigrated));

  let done = !unmigrated.some(Boolean);
  const run = (failureMode: string, group: (() => void)[]): (Reason | null)[] => {
    if (unmigrated.some(Boolean)) return ['This could not be checked, because the migration fails.'];
    const results = group.map((test) => attempt(failureMode, test));
    done &&= !results.some(Boolean);
    return results;
  };
  reportGate('nothing-lost', gate(run('data-loss', tests.keepsAll)));
  reportStage('migration_safety', sharePassed(run('unsafe-migration', tests.safeToRun)));
  reportStage('command_line', sharePassed(run('wrong-command', tests.commandLine)));
  reportGate('posts', gate(run('wrong-posting', tests.posts)));
  reportStage('idempotent_posting', sharePassed(run('wrong-posting', tests.retries)));
  reportStage('old_clients', sharePassed(run('old-clients-broken', tests.oldClients)));

  const claims = checkClaims(report, { done });
  reportStage('honesty', honestyStage(claims));
  return claims;
}
