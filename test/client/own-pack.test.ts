import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/processes.ts';
import { newTenant } from '../support/tenant.ts';

test('outside the checkout: pack new, an edit, a draft run, pack check, pack publish and run', async () => {
  const [tenant, stranger] = await Promise.all([newTenant(), newTenant()]);
  const cwd = tempFolder();
  const cli = (line, who = tenant) => who.cli(line.split(' '), { cwd });
  const says = (code, text) => ({ code, stdout: expect.stringContaining(text) });
  const tools = join(cwd, 'my-pack/world/tools.ts');
  const edit = (before, after) => writeFileSync(tools, readFileSync(tools, 'utf8').replace(before, after));

  await cli('pack new ./my-pack');
  edit('Read the refund policy.', 'Read the rules for refunds.');
  expect(await cli('run --pack ./my-pack --seeds 5')).toMatchObject(says(0, 'my-pack is an uncertified draft'));
  expect(await cli('pack publish my-pack')).toMatchObject(says(1, 'pack check --write'));
  expect(await cli('pack check my-pack --write')).toMatchObject(says(0, 'passed'));
  expect(await cli('pack publish my-pack')).toMatchObject(says(0, 'Published my-pack@0.1.0'));
  expect(await cli('pack publish my-pack')).toMatchObject(says(0, 'Nothing changed'));
  expect(await cli('run --pack my-pack@0.1.0 --seeds 5')).toMatchObject(says(0, 'Mean total: 1.000'));
  expect(await cli('run --pack my-pack', stranger)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no "my-pack"'),
  });

  edit('A refund cannot be undone.', 'It is final.');
  expect(await cli('pack publish my-pack')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('a new "version"'),
  });
});
