import { expect, test } from 'vitest';
import { judgeBy, storedJudge, TONE } from '../support/judge.ts';
import { newTenant } from '../support/tenant.ts';
import { button, fill, homeOf, openTab, panel, runIdOf, stat, submitDialog, textOf } from './browser.ts';

test("a run is judged from its form, regraded by another rubric, and the ledger shows a model's opinion", async () => {
  const tenant = await newTenant();
  await storedJudge(tenant, judgeBy({ polite: 'finish' }), { name: 'critic', inputPricePerMillion: 10 });
  const page = await openTab(tenant.owner);
  await page.goto(`${homeOf(tenant)}/runs/new?pack=invoice-batch`);
  await fill(page, { 'Who judges': 'critic (test-model)', Seeds: '2' });
  await button(page, 'Start run').click();
  await textOf(stat(page, "Judge's cost")).toMatch(/^\$0\.02/);

  const first = runIdOf(page);
  await button(page, 'Regrade').click();
  await fill(page.getByRole('dialog'), { Rubric: 'A rubric of yours', Criteria: TONE });
  await button(page.getByRole('dialog'), 'Regrade').click();
  await page.waitForURL((url) => !url.pathname.includes(first));
  await tenant.waitForRun(runIdOf(page));

  const [{ id }] = await tenant.episodes(runIdOf(page), 'id');
  await page.goto(`${homeOf(tenant)}/episodes/${id}`);
  await textOf(panel(page, 'Score')).toMatch(/Polite\s+a model's opinion[^]*“finish”\s+step \d+[^]*0\.800/);
  expect(await panel(page, 'Judge').innerText()).toMatch(/polite\?\s+No[^]*steps\? gate\s+Yes/);
});

test("to choose only a judge in the Regrade form keeps the run's version", async () => {
  const tenant = await newTenant();
  await storedJudge(tenant, judgeBy(), { name: 'critic' });
  const first = await tenant.play({ packs: ['invoice-batch@1.0.0'] });
  const page = await openTab(tenant.owner);
  await page.goto(`${homeOf(tenant)}/runs/${first}`);

  await submitDialog(button(page, 'Regrade'), { 'Who judges': 'critic (test-model)' });
  await page.waitForURL((url) => !url.pathname.includes(first));
  expect(await tenant.run(runIdOf(page), 'environmentVersions { version }')).toEqual({
    environmentVersions: [{ version: '1.0.0' }],
  });
});
