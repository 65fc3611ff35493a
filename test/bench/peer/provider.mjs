// promptfoo custom provider: one callApi is one episode in a freshly seeded world.
import { plan, seedWorld, tools } from '../roster/world/workload.js';

const MAX_TURNS = 20;

const toolSchemas = Object.entries(tools).map(([name, { description, params }]) => ({
  type: 'function',
  function: {
    name,
    description,
    parameters: {
      type: 'object',
      properties: Object.fromEntries(params.map((param) => [param, { type: 'string' }])),
      required: params,
    },
  },
}));

async function modelLoop(baseUrl, prompt, seed, callTool) {
  const messages = [{ role: 'user', content: prompt }];
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const response = await fetch(`${baseUrl}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ model: 'mock', seed, messages, tools: toolSchemas }),
    });
    if (!response.ok) throw new Error(`model answered ${response.status}: ${await response.text()}`);
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls) return;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls) {
      messages.push({ role: 'tool', tool_call_id: id, content: callTool(call.name, JSON.parse(call.arguments)) });
    }
  }
  throw new Error(`no final answer in ${MAX_TURNS} turns`);
}

export default class RosterProvider {
  constructor({ config }) {
    this.config = config;
  }

  id() {
    return `roster-${this.config.mode}`;
  }

  async callApi(prompt, { vars: { seed } }) {
    const world = seedWorld(seed);
    const calls = [];
    const callTool = (name, args) => {
      const result = JSON.stringify(tools[name].run(world, args));
      calls.push({ name, args, result });
      return result;
    };
    if (this.config.mode === 'model') await modelLoop(this.config.baseUrl, prompt, seed, callTool);
    else for (const { name, args } of plan(seed)) callTool(name, args);
    return { output: { world, calls } };
  }
}
