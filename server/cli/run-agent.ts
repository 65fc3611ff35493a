import { Option, type Command } from 'commander';
import * as z from 'zod';
import type { Project, RunAgentInput, RunStartInput } from '../client/index.ts';
import { InputError } from '../contracts/index.ts';
import { readProject, type Connection } from './connection.ts';
import { numberArgument } from './terminal.ts';

const PROVIDERS = {
  'openai-compatible': { format: 'OPENAI_COMPATIBLE', keyVariable: 'OPENAI_API_KEY' },
  openai: { format: 'OPENAI_COMPATIBLE', keyVariable: 'OPENAI_API_KEY' },
  anthropic: { format: 'ANTHROPIC', keyVariable: 'ANTHROPIC_API_KEY' },
} as const;

export interface AgentOptions {
  baseline?: string;
  agent?: string;
  model?: string;
  exec?: string;
  label?: string;
  concurrency?: number;
  provider?: keyof typeof PROVIDERS;
  baseUrl?: string;
  team?: boolean;
  systemPrompt?: string;
  temperature?: number;
  maxOutputTokens?: number;
  inputPrice?: number;
  outputPrice?: number;
}

const WAYS_IN = ['baseline', 'agent', 'model', 'exec'] as const;
const price = numberArgument(0, Infinity, 'number');

const MODEL_OPTIONS = [
  new Option('--provider <name>', 'the wire format; the key comes from OPENAI_API_KEY or ANTHROPIC_API_KEY').choices(
    Object.keys(PROVIDERS),
  ),
  new Option('--base-url <url>', "the model's server, unless it is the provider's own"),
  new Option('--team', 'a lead that hands parts of the work to members'),
  new Option('--system-prompt <text>', 'comes before the instruction'),
  new Option('--temperature <number>', 'for sampling').argParser(numberArgument(0, 2, 'number')),
  new Option('--max-output-tokens <count>', 'for one reply').argParser(numberArgument(1)),
  new Option('--input-price <dollars>', 'of a million tokens').argParser(price),
  new Option('--output-price <dollars>', 'of a million tokens').argParser(price),
];

export function withAgentOptions(command: Command): Command {
  command
    .optionsGroup('Who plays (one of the first four; by default, the oracle baseline):')
    .option('--baseline <name>', 'a scripted baseline, such as oracle, nop or sloppy')
    .option('--agent <name>', "one of the project's model agents")
    .option('--model <name>', 'a model, in a tool-calling loop')
    .option('--exec <command>', 'your own agent, started for each episode; it plays over MCP')
    .option('--label <name>', 'with --model or --exec: the name in reports')
    .option('--concurrency <count>', 'episodes at once: 8 with --model, 1 with --exec', numberArgument(1, 10_000))
    .optionsGroup('With --model:');
  for (const option of MODEL_OPTIONS) command.addOption(option);
  return command;
}

/** An option that would be ignored is refused: a forgotten --model must not give the oracle's score. */
export function checkAgentOptions(options: AgentOptions): void {
  const given = WAYS_IN.filter((name) => options[name] !== undefined);
  if (given.length > 1) throw new InputError(`Give only one of ${given.map((name) => `--${name}`).join(' and ')}.`);
  const empty = given.find((name) => options[name] === '');
  if (empty) throw new InputError(`--${empty} is empty.`);
  const stray = MODEL_OPTIONS.find((option) => option.attributeName() in options);
  if (stray && !options.model) throw new InputError(`${stray.long} needs --model.`);
  const unused = (['label', 'concurrency'] as const).find((name) => name in options);
  if (unused && !options.model && !options.exec) throw new InputError(`--${unused} needs --model or --exec.`);
}

function modelAgent(model: string, options: AgentOptions): RunAgentInput {
  const { baseUrl, systemPrompt, temperature, maxOutputTokens, concurrency } = options;
  const { format, keyVariable } = PROVIDERS[options.provider ?? 'openai-compatible'];
  const apiKey = process.env[keyVariable] || undefined;
  if (!apiKey && !baseUrl)
    throw new InputError(`Set ${keyVariable}, or give --base-url for a server that needs no key.`);
  return {
    name: options.label ?? (options.team ? `${model} team` : model),
    ...{ provider: format, model, baseUrl, apiKey, systemPrompt, temperature, maxOutputTokens, concurrency },
    inputPricePerMillion: options.inputPrice,
    outputPricePerMillion: options.outputPrice,
  };
}

const AgentsShape = z.object({
  agents: z.object({ nodes: z.array(z.object({ id: z.string(), name: z.string() })) }).describe('agents(first: 200)'),
});

export async function whoPlays(
  connection: Connection,
  project: Project,
  options: AgentOptions,
): Promise<Partial<RunStartInput>> {
  const { baseline, agent, model, exec, label, team } = options;
  if (model) return { agentKind: team ? 'MULTI_AGENT' : 'AGENT', agent: modelAgent(model, options) };
  // The command itself may hold a secret, so it is never the default name.
  if (exec) return { agentLabel: label ?? 'external' };
  if (!agent) return { baseline };
  const agents = (await readProject(connection, project, AgentsShape)).agents.nodes;
  const found = agents.find(({ name }) => name === agent);
  if (found) return { agentId: found.id };
  throw new InputError(
    `The project has no agent "${agent}". It has ${agents.map(({ name }) => name).join(', ') || 'none'}.`,
  );
}
