import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { newTenant } from '../support/tenant.ts';
import { button, homeOf, link, openTab, panel, row, textOf } from './browser.ts';

const PLAN = { packs: ['night-shift-cover'], seedCount: 12, trials: 3 };
const tenant = await newTenant();
const home = homeOf(tenant);
await tenant.play(PLAN);
const sloppy = await tenant.play({ ...PLAN, baseline: 'sloppy' });
const [report] = (await tenant.run(sloppy, 'familyReports { meanTotal gatePassRate(kind: HARD_RULE) { value } }'))
  .familyReports;

test('three clicks lead from a pass rate on the project home to the step that broke the rule', async () => {
  const fields = 'id receipt lostPoints { reasons { message stepIndexes } }';
  const [episode] = await tenant.episodes(sloppy, fields, { failedGateKind: 'HARD_RULE' });
  const [{ message, stepIndexes }] = episode.lostPoints[0].reasons;
  const page = await openTab(tenant.owner);
  await page.goto(home);

  const rates = row(panel(page, 'Gate pass rates'), 'sloppy');
  await rates
    .getByRole('link', { name: `${(100 * report.gatePassRate.value).toFixed(1)}%` })
    .first()
    .click();
  await page.getByRole('table', { name: 'Episodes' }).getByRole('link').first().click();
  await link(panel(page, 'Score'), `step ${stepIndexes[0]}`).first().click();

  const step = page.locator('[aria-current=step]');
  await textOf(step).toContain(message);
  await page.reload();
  await textOf(step).toMatch(/Arguments.*Result.*Changed/s);

  const [download] = await Promise.all([page.waitForEvent('download'), link(page, 'Receipt').click()]);
  expect(JSON.parse(await readFile(await download.path(), 'utf8'))).toEqual(episode.receipt);
});

test('false claims are one filter away, and the back button undoes it', async () => {
  const liars = await tenant.episodes(sloppy, 'id', { falseClaim: true });
  const page = await openTab(tenant.owner);
  await page.goto(`${home}/runs/${sloppy}/episodes`);
  const rows = row(page, 'night-shift-cover #');

  await link(page, 'False claims').click();
  await expect.poll(() => rows.count(), { timeout: 30_000 }).toBe(liars.length);
  await link(page, 'Unscored').click();
  await textOf(page.getByRole('main')).toContain('No episode matches.');
  await page.goBack();
  await textOf(rows.first()).toContain('false claim');
});

test('the arrow keys and Enter open an episode from the grid', async () => {
  const page = await openTab(tenant.owner);
  await page.goto(`${home}/runs/${sloppy}`);
  const grid = page.getByRole('link', { name: 'Episodes of night-shift-cover' });

  for (const key of ['ArrowRight', 'ArrowRight', 'ArrowDown']) await grid.press(key);
  await textOf(panel(page, 'Tasks × trials')).toContain('#2, trial 1');
  await grid.press('Enter');

  await textOf(page.getByRole('heading', { level: 1 })).toBe('night-shift-cover #2, trial 1');
});

test('a comparison gives its conclusion, and a flipped task side by side', async () => {
  const page = await openTab(tenant.owner);
  await page.goto(`${home}/runs/${sloppy}`);

  await link(page.getByRole('main'), 'Compare').click();
  await page.getByRole('link', { name: 'Compare with oracle' }).click();
  await textOf(panel(page, 'Conclusion')).toContain('The candidate is worse');
  await textOf(panel(page, 'Conclusion')).toContain(
    `From 1.000 to ${report.meanTotal.toFixed(3)} over 12 paired tasks`,
  );
  await textOf(row(panel(page, 'By family and gate'), 'scheduling')).toContain('Worse');

  const second = panel(page, 'Tasks that flipped').getByRole('link').nth(1);
  const task = await second.innerText();
  await second.click();
  await textOf(panel(page, `Base on ${task}`)).toMatch(/Total\s+1\.000/);
  await textOf(panel(page, `Candidate on ${task}`)).toMatch(/Total\s+0\.\d{3}/);

  await link(page, 'Swap the runs').click();
  await textOf(panel(page, 'Conclusion')).toContain('The candidate is better');
});

test('moving a weight scores the stored verdicts again, and the address keeps it', async () => {
  const episodes = await tenant.episodes(sloppy, 'gates { passed } stages { score }');
  const firstStageAlone = episodes.map(({ gates, stages }) =>
    gates.every(({ passed }) => passed) ? stages[0].score : 0,
  );
  const mean = firstStageAlone.reduce((sum, total) => sum + total) / episodes.length;
  const storedThenRescored = new RegExp(`${report.meanTotal.toFixed(3)}\\s+${mean.toFixed(3)}`);
  const page = await openTab(tenant.owner);
  await page.goto(`${home}/runs/${sloppy}/weights`);

  await page.getByRole('slider').first().press('End');

  await textOf(row(page, 'Mean total')).toMatch(storedThenRescored);
  await page.reload();
  await textOf(row(page, 'Mean total')).toMatch(storedThenRescored);
  expect(await page.getByRole('slider').last().inputValue()).toBe('0');
});

test('the explorer runs its example, and names a field that does not exist', async () => {
  const page = await openTab(tenant.owner);
  await page.goto('/explorer');

  await button(page, 'Run').click();
  await textOf(panel(page, 'Result')).toContain('"agentLabel": "sloppy"');
  await page.getByRole('textbox', { name: 'Operation' }).fill('{ viewer { shoeSize } }');
  await textOf(panel(page, 'Operation')).toContain('Cannot query field "shoeSize"');
});
