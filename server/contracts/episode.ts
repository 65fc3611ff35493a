import * as z from 'zod';
import type { Json } from './primitives.ts';
import { OutcomeSchema } from './reward-contract.ts';
import { UncertaintySchema, type Fault } from './unscored.ts';
import { ReasonSchema, type Verdict } from './verdict.ts';

/** What a terminal episode changed in its workspace: enough to show a diff, and to run the verifier again. */
export const WorkspaceChangeSchema = z.strictObject({
  path: z.string(),
  before: z.string().nullable().describe('Null for a new file.'),
  after: z.string().nullable().describe('Null for a removed file.'),
  encoding: z.enum(['utf8', 'base64']),
});
export type WorkspaceChange = z.infer<typeof WorkspaceChangeSchema>;

export const LostPointSchema = z.strictObject({
  kind: z.enum(['gate', 'stage', 'recipe', 'criterion']),
  key: z.string(),
  points: z.number().min(0),
  reasons: z.array(ReasonSchema),
});
export type LostPoint = z.infer<typeof LostPointSchema>;

export const ScoreSchema = z.strictObject({
  total: z.number().nullable().describe('Null when the episode is unscored.'),
  passed: z.boolean(),
  outcome: OutcomeSchema.nullable().describe('Only under the recipe "effects".'),
  lostPoints: z.array(LostPointSchema),
  uncertainty: UncertaintySchema.nullable().describe('Why the episode is unscored.'),
});
export type Score = z.infer<typeof ScoreSchema>;

/** How an episode came out of the runtime: with a verdict, or with a fault that is not the agent's. */
export type Judgement = ({ verdict: Verdict; stateHash: string } | { verdict: null; fault: Fault }) & {
  /** What a terminal episode changed. It is kept even if the verifier fails, for a regrade. */
  workspace?: WorkspaceChange[];
};

/** A change to a world's state, at a dotted path. */
export interface StateChange {
  path: string;
  before?: Json;
  after?: Json;
}

/** On the export of a run: how many of its planned episodes have not started, and so are not in it. */
export const NOT_STARTED_HEADER = 'gatewright-episodes-not-started';
