import { expect, test } from 'vitest';
import { baselineCalls, modelFor } from '../support/agents.ts';
import { judgeBy, storedJudge, TONE } from '../support/judge.ts';
import { scripted } from '../support/model-server.ts';
import { newTenant } from '../support/tenant.ts';
import { button, fill, homeOf, link, openTab, panel, row, textOf } from './browser.ts';

const NIGHT = 'night-shift-cover';
const MARKUP = '<img src=x id=injected>';

test('from a search to a step, a note and a corrected total', async () => {
  const tenant = await newTenant();
  const page = await openTab(tenant.owner);
  await page.goto(`${homeOf(tenant)}/search`);
  await textOf(page.getByRole('main')).toContain('This project has no runs yet');

  const runId = await tenant.play({ packs: [NIGHT], seedCount: 2 });
  const [{ stepCount }] = await tenant.episodes(runId, 'stepCount');
  await fill(page, { Phrase: MARKUP });
  await page.keyboard.press('Enter');
  await link(page, 'Clear the filters').click();
  await link(page, `${NIGHT} #1`).waitFor();
  await fill(page, { Tool: 'finish' });
  await page.keyboard.press('Enter');
  await row(page, 'finish given')
    .getByRole('link', { name: `${NIGHT} #1` })
    .click();
  const step = page.locator('[aria-current=step]');
  await textOf(step).toMatch(new RegExp(`^${stepCount - 1}\\s+finish`));

  await fill(panel(page, 'Reviews'), { Note: MARKUP, 'Corrected total': '0.5' });
  await button(page, 'Add review').click();
  await textOf(panel(page, 'Reviews')).toContain('Corrects the total from 1.000 to 0.500');
  await textOf(step).toContain(MARKUP);
  expect(await page.locator('#injected').count()).toBe(0);

  await page.goto(`${homeOf(tenant)}/runs/${runId}/reviews`);
  await textOf(panel(page, 'Corrected figures')).toMatch(/1\s+1\.000\s+0\.750\s+100\.0%\s+50\.0%/);
});

test("the queue is worked by keyboard, and hides the judge's answer until the person has given theirs", async () => {
  const tenant = await newTenant();
  const { agent } = await modelFor(scripted(await baselineCalls(tenant, NIGHT)));
  const judge = await storedJudge(tenant, judgeBy({ polite: 'finish' }));
  const runId = await tenant.play({ packs: [NIGHT], trials: 2, agent, rubric: TONE, judgeId: judge.id });
  const page = await openTab(tenant.owner);
  const main = page.getByRole('main');
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  await page.goto(`${homeOf(tenant)}/review/${runId}`);
  await textOf(main).toContain('2 waiting, 0 done');
  await press('e');
  await textOf(main).toContain('Collapse all');
  expect(await main.textContent()).not.toMatch(/should not have written|Evidence|0\.800/);

  await press('n', 'Enter');
  await textOf(main).toContain('Answer every question first');
  await press('k', 'y', 'y', 'c');
  await page.keyboard.type('Sunny enough.');
  await press('Control+Enter');
  await textOf(panel(page, 'Reviewed')).toMatch(
    /You: Yes\s+Judge: No\s+you differ\s+The agent should not have written/,
  );
  await textOf(panel(page, 'Score')).toContain('0.800');

  await press('Enter');
  await panel(page, 'Your review').waitFor();
  await press('n', 'y', 'Enter');
  await textOf(panel(page, 'Reviewed')).toMatch(/You: No\s+Judge: No/);
  await press('Enter');
  await textOf(main).toContain('You have reviewed all 2 episodes.');

  await link(page, 'See the figures').click();
  await textOf(row(panel(page, 'Judge and people'), 'polite')).toMatch(/2\s+2\s+0\s+50\.0%/);
  await panel(page, 'Where they differ').getByRole('link').click();
  await textOf(panel(page, 'Reviews')).toContain('Sunny enough.');
});

test("a note in the queue leaves a colleague's correction as it is", async () => {
  const tenant = await newTenant();
  const runId = await tenant.play({ packs: [NIGHT] });
  const [{ id }] = await tenant.episodes(runId, 'id');
  await (await tenant.newMember('ANALYST')).mutate('reviewAdd', { episodeId: id, total: 0, note: 'Luck.' });
  const page = await openTab(tenant.owner);

  await page.goto(`${homeOf(tenant)}/review/${runId}`);
  await textOf(panel(page, 'Your review')).toContain('It has been corrected from 1.000 to 0.000.');
  await fill(page, { Note: 'Agreed.' });
  await button(page, 'Save').click();
  await textOf(page.getByRole('main')).toContain('You have reviewed');
  expect(await tenant.episodes(runId, 'correctedTotal')).toEqual([{ correctedTotal: 0 }]);
});

test('a cause has no link that would replace the filter under which it was counted', async () => {
  const tenant = await newTenant();
  await tenant.play({ packs: [NIGHT], baseline: 'sloppy', seedCount: 20 });
  const page = await openTab(tenant.owner);

  await page.goto(`${homeOf(tenant)}/search?by=cause&lostOn=STAGE:cost`);
  const stages = row(page, 'Stage');
  await stages.nth(1).waitFor();
  expect(await stages.getByRole('link').count()).toBe(1);
});
