// The benchmark's workload as a pack. Its roster, tools, plan and checks are the very code that promptfoo runs.
import { checkClaims, defineWorld, gate, stage, ToolError, toolsFor, z } from 'gatewright/sdk';
import * as checks from './checks.js';
import { absentee, briefOf, plan, REPORT, seedOf, seedWorld, tools } from './workload.js';

const tool = toolsFor();

function asTool({ description, params, run }) {
  return tool({
    description,
    input: Object.fromEntries(params.map((name) => [name, z.string()])),
    run(args, { state }) {
      try {
        return run(state, args);
      } catch (error) {
        throw new ToolError(error.message);
      }
    },
  });
}

export default defineWorld({
  tools: Object.fromEntries(Object.entries(tools).map(([name, each]) => [name, asTool(each)])),

  generate: ({ seed }) => ({ brief: briefOf(seed), state: seedWorld(seed), truth: { absentee: absentee(seed) } }),

  verify({ state, truth, steps, report }) {
    const calls = steps
      .filter((step) => !step.isError && step.tool in tools)
      .map((step) => ({ name: step.tool, args: step.arguments }));
    const recorded = state.staff.some(({ id, absent }) => absent && id === truth.absentee);
    const stages = Object.entries(checks).map(([name, check]) => [
      name.replace(/[A-Z]/, '_$&').toLowerCase(),
      stage([!check({ world: state, calls }, { vars: truth }) && `The check ${name} failed.`]),
    ]);
    return {
      gates: { recorded: gate([!recorded && 'The absence was not recorded.']) },
      stages: Object.fromEntries(stages),
      claims: checkClaims(report, { done: recorded }),
    };
  },

  baselines: {
    oracle(agent) {
      for (const { name, args } of plan(seedOf(agent.instruction))) agent.call(name, args);
      agent.finish(REPORT);
    },
  },
});
