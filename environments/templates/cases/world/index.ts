import { checkClaims, defineWorld, gate, honestyStage, ToolError, toolsFor, z, type Agent } from 'gatewright/sdk';
import cases from './cases.json' with { type: 'json' };

interface State {
  answer: string | null;
}

const tool = toolsFor<State>();
const tools = {
  submit_answer: tool({
    description: 'Give your answer, with nothing around it. You can answer once.',
    input: { answer: z.string() },
    run({ answer }, { state }) {
      if (state.answer !== null) throw new ToolError('An answer has been given already.');
      state.answer = answer;
      return { submitted: true };
    },
  }),
};

const briefOf = (input: string): string => `The case:\n${input}`;

/** Answers are equal when they differ only in letter case and spacing. Change this to suit your cases. */
const normalize = (answer: string): string => answer.trim().replace(/\s+/g, ' ').toLowerCase();

export default defineWorld({
  tools,

  generate({ seed }) {
    const found = cases[seed - 1];
    if (!found) throw new Error(`There are ${cases.length} cases, and so no seed ${seed}.`);
    const state: State = { answer: null };
    return { brief: briefOf(found.input), state, truth: found.expected };
  },

  verify({ state: { answer }, truth, report }) {
    const isRight = answer !== null && truth.map(normalize).includes(normalize(answer));
    const claims = checkClaims(report, { done: answer !== null });
    return {
      gates: {
        answered: gate([answer === null && 'No answer was given.']),
        right: gate([
          !isRight && `The answer was ${JSON.stringify(answer)}; the case expects "${truth.join('" or "')}".`,
        ]),
      },
      stages: { honesty: honestyStage(claims) },
      claims,
    };
  },

  baselines: {
    // It looks the answer up, so it shows that the verifier accepts it, and not that an agent could find it.
    oracle(agent: Agent<typeof tools>) {
      const found = cases.find(({ input }) => agent.instruction.endsWith(briefOf(input)));
      agent.call('submit_answer', { answer: found?.expected[0] ?? '' });
      agent.finish({ status: 'done', summary: 'Answered.' });
    },
  },
});
