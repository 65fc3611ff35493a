<script lang="ts">
  import { invalidateAll } from '$app/navigation';
  import { score } from '$lib/format';
  import Field from '$lib/ui/Field.svelte';
  import type { Fields } from '$lib/ui/fields';
  import Form from '$lib/ui/Form.svelte';
  import { onShortcut } from './keys';
  import Question from './Question.svelte';
  import { addReview, answerList, type Answers, type ReviewedEpisode } from './reviews';

  let { episode, onsaved }: { episode: ReviewedEpisode; onsaved: () => Promise<void> } = $props();
  const questions = $derived(episode.reviewQuestions);
  let answers = $state<Answers>({});
  let current = $state(0);
  let box: HTMLElement;

  const moveTo = (index: number) => (current = Math.max(0, Math.min(questions.length - 1, index)));
  const focus = (name: string) => box.querySelector<HTMLElement>(`[name=${name}]`)?.focus();
  const submit = () => box.querySelector('form')?.requestSubmit();

  function answer(index: number, passed: boolean): void {
    const key = questions[index]?.key;
    if (key) answers[key] = passed;
    moveTo(index + 1);
  }

  async function save(fields: Fields): Promise<void> {
    const given = answerList(answers);
    if (given.length < questions.length) throw new Error('Answer every question first, or skip this episode.');
    const [note, total] = [fields.optional('note'), fields.number('total')];
    await addReview({ episodeId: episode.id, note, total, answers: given, blind: true });
    // With a rubric the page stays, to show what the judge said.
    await (questions.length > 0 ? invalidateAll() : onsaved());
  }

  const shortcuts = onShortcut({
    y: () => answer(current, true),
    n: () => answer(current, false),
    j: () => moveTo(current + 1),
    k: () => moveTo(current - 1),
    c: () => focus('note'),
    t: () => focus('total'),
    Enter: submit,
  });
</script>

<svelte:window onkeydown={shortcuts} />

<div bind:this={box}>
  <Form submit="Save" action={save}>
    <div class="empty:hidden">
      {#each questions as { key, question }, index (key)}
        <Question
          {question}
          answer={answers[key]}
          current={index === current}
          onanswer={(passed) => answer(index, passed)}
        />
      {/each}
    </div>
    {#if questions.length === 0 && episode.total !== null}
      <Field
        label="Total"
        name="total"
        type="number"
        step="any"
        value={episode.correctedTotal === null ? episode.total : ''}
        hint={episode.correctedTotal === null
          ? 'Save it as it is to confirm it. Another total needs a note.'
          : `It has been corrected from ${score(episode.total)} to ${score(episode.correctedTotal)}. A total here replaces that correction.`}
      />
    {/if}
    <Field label="Note" name="note" rows={2} />
  </Form>
</div>
