import { loadProject, OrganizationType, ProjectType, quotasOf, scope } from '../accounts/index.ts';
import { VersionType } from '../catalog/index.ts';
import { AgentSettingsSchema, SELF_REPORTED, type Usage } from '../contracts/index.ts';
import type { RunStatus } from '../platform/database.ts';
import { builder, defineEnum, defineMutation, defineObject, orNull } from '../platform/graphql.ts';
import { defineConnection, pagedField } from '../platform/paging.ts';
import { ABOUT_VARIANT, agentVariantOf } from './agents/agent-variants.ts';
import { AgentKindType, AgentSettingsType, RunAgentInput } from './agents/agent.graphql.ts';
import { checkRun, startRun } from './start/run-start.ts';
import {
  cancelRun,
  countEpisodes,
  deleteRun,
  getRun,
  isScripted,
  listRuns,
  progressOf,
  versionsOf,
  type EpisodeCounts,
  type Part,
  type Progress,
  type Run,
} from './run.service.ts';

export const RunStatusType = defineEnum<RunStatus>('RunStatus', 'How far a run has got.', {
  QUEUED: 'No episode has started.',
  RUNNING: 'Some episodes have no result yet.',
  COMPLETED: 'Every planned episode ended, scored or unscored. An open-ended run was closed.',
  STOPPED: 'Ended early by the platform, as when a provider refuses the key or the budget is spent.',
  CANCELLED: 'Ended early by a caller.',
});

export const ProgressType = defineObject<Progress>(
  'Progress',
  'Counts of episodes. The rest of those planned are waiting.',
  (t) => ({
    planned: t.exposeInt('planned', {
      description: 'Versions × levels × seeds × trials. In an open-ended run, those claimed so far.',
    }),
    running: t.exposeInt('running', { description: 'Being played now.' }),
    scored: t.exposeInt('scored', { description: 'Ended with a total.' }),
    unscored: t.exposeInt('unscored', { description: "Ended without one, through no fault of the agent's." }),
    cancelled: t.exposeInt('cancelled', {
      description: 'Had no result when the run ended, or were left by the agent of an open-ended run.',
    }),
  }),
);

export const UsageType = defineObject<Usage & { lostCalls: number; selfReported: boolean }>(
  'Usage',
  'What model calls used. A figure is null when it is unknown.',
  (t) => ({
    inputTokens: t.exposeFloat('inputTokens', { nullable: true, description: 'Cached tokens included.' }),
    outputTokens: t.exposeFloat('outputTokens', { nullable: true, description: 'Reasoning included.' }),
    costUsd: t.exposeFloat('costUsd', { nullable: true, description: "At the agent's own prices." }),
    selfReported: t.exposeBoolean('selfReported', {
      description: 'An outside agent gave its own usage or messages, and nothing has checked them.',
    }),
    lostCalls: t.exposeInt('lostCalls', {
      description:
        "At most this many calls were cut off, as by a crash. They may be billed, and are not counted here. The user's and the judge's are in `usage`, and not in their own.",
    }),
  }),
);

const RunPartType = defineObject<Part & { firstSeed: number; seedCount: number }>(
  'RunPart',
  "A run's plan for one level of one version.",
  (t) => ({
    environmentVersion: t.expose('version', { type: VersionType, description: 'What is played.' }),
    level: t.exposeInt('level', { description: 'At which level.' }),
    firstSeed: t.exposeInt('firstSeed', { description: 'Its lowest seed.' }),
    seedCount: t.exposeInt('seedCount', { description: 'How many seeds, from that one on.' }),
    progress: t.field({ type: ProgressType, description: 'Its episodes.', resolve: (part) => part }),
  }),
);

export const RunType = defineObject<Run>('Run', 'One agent on chosen versions × levels × seeds × trials.', (t) => ({
  id: t.exposeID('id', { description: "The run's id." }),
  project: t.field({
    type: ProjectType,
    description: 'The project that it belongs to.',
    resolve: ({ organizationId, projectId }, _args, request) => loadProject(request, organizationId, projectId),
  }),
  status: t.expose('status', { type: RunStatusType, description: 'How far it has got.' }),
  stopReason: t.exposeString('stopReason', { nullable: true, description: 'Why it is STOPPED, or is about to be.' }),
  agentKind: t.expose('agentKind', { type: AgentKindType, description: 'Who plays it.' }),
  agentLabel: t.exposeString('agentLabel', { description: "The agent's name in reports." }),
  agentDigest: t.exposeString('agentDigest', {
    description: "Covers the agent's kind, label and settings, and any `userAgent`, `judge` and added rubric.",
  }),
  agentVariant: t.string({
    nullable: true,
    description: ABOUT_VARIANT,
    resolve: (run, _args, request) => agentVariantOf(request, run),
  }),
  scripted: t.boolean({ description: 'Whether the agent is a scripted baseline.', resolve: isScripted }),
  agentSettings: t.field({
    type: AgentSettingsType,
    nullable: true,
    description: "A model agent's settings when the run started.",
    resolve: ({ agentSettings }) => (agentSettings ? AgentSettingsSchema.parse(agentSettings) : null),
  }),
  tags: t.exposeStringList('tags', { description: 'As given to `runStart`.' }),
  parts: t.field({
    type: [RunPartType],
    description: 'Its plan, for each version and level.',
    resolve: ({ parts, firstSeed, trials }) =>
      parts.map((part) => ({ ...part, firstSeed: firstSeed + part.seedOffset, seedCount: part.planned / trials })),
  }),
  environmentVersions: t.field({
    type: [VersionType],
    description: 'Each version that it plays, once.',
    resolve: ({ parts }) => versionsOf(parts),
  }),
  firstSeed: t.exposeInt('firstSeed', { description: 'The lowest seed.' }),
  trials: t.exposeInt('trials', { description: 'Episodes for each task.' }),
  catalogTaskKey: t.exposeString('catalogTaskKey', {
    nullable: true,
    description: 'The pinned task, for a run made by Start or Reset.',
  }),
  startedBy: t.exposeString('startedBy', { description: "A person's email, or a key's name." }),
  createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was planned.' }),
  startedAt: t.expose('startedAt', {
    type: 'DateTime',
    nullable: true,
    description: 'When its first episode started.',
  }),
  finishedAt: t.expose('finishedAt', {
    type: 'DateTime',
    nullable: true,
    description: 'When it ended, in whichever way.',
  }),
  progress: t.field({ type: ProgressType, description: 'Its episodes.', resolve: ({ parts }) => progressOf(parts) }),
  usage: t.field({
    type: UsageType,
    description: 'What this run has used, without what it shares with its `source`.',
    resolve: (run) => ({ ...run, selfReported: run.parts.some(({ caveats }) => SELF_REPORTED in (caveats as object)) }),
  }),
  tokenBudget: t.exposeFloat('tokenBudget', { nullable: true, description: 'As given to `runStart`.' }),
  costBudgetUsd: t.exposeFloat('costBudgetUsd', { nullable: true, description: 'As given to `runStart`.' }),
  cursor: t.string({
    description: 'Give it to `runUpdates` to get only later changes.',
    resolve: ({ sequence }) => String(sequence),
  }),
}));
const Runs = defineConnection(RunType, ({ id }) => id);

builder.objectField(ProjectType, 'runs', (t) =>
  pagedField(t, {
    type: Runs,
    description: 'Newest first. With `tags`, those that have all of them.',
    args: {
      tags: t.arg.stringList(),
      statuses: t.arg({ type: [RunStatusType] }),
      agentLabel: t.arg.string(),
      agentLabelContains: t.arg.string({ description: "Part of the agent's name, in any letter case." }),
      openEnded: t.arg.boolean(),
    },
    resolve: ({ id }, page, request, filter) => listRuns(scope(request, id), id, page, filter),
  }),
);

const QuotaUsageType = defineObject<{ used: EpisodeCounts; quotas: EpisodeCounts }>(
  'QuotaUsage',
  'Episodes now, against the quotas.',
  (t) => ({
    running: t.int({ description: 'Episodes being played.', resolve: ({ used }) => used.running }),
    runningQuota: t.int({ description: 'Past it, episodes wait.', resolve: ({ quotas }) => quotas.running }),
    queued: t.int({ description: 'Episodes waiting.', resolve: ({ used }) => used.queued }),
    queuedQuota: t.int({ description: 'Past it, a new run is refused.', resolve: ({ quotas }) => quotas.queued }),
  }),
);

builder.objectField(OrganizationType, 'usage', (t) =>
  t.field({
    type: QuotaUsageType,
    description: 'Over all of its projects.',
    resolve: async (organization, _args, request) => ({
      used: await scope(request, organization.id).db(countEpisodes),
      quotas: quotasOf(organization, request.platform.config.limits),
    }),
  }),
);

builder.queryField('run', (t) =>
  t.field({
    type: RunType,
    nullable: true,
    description: 'A run that the caller may see.',
    args: { id: t.arg.id({ required: true }) },
    resolve: (_root, { id }, request) => orNull(() => getRun(scope(request, id), id)),
  }),
);

const SelectionInput = builder.inputType('RunSelectionInput', {
  description: 'The tasks of one pack.',
  fields: (t) => ({
    pack: t.string({ required: true, description: "`key`, `key@version` or a version's id." }),
    levels: t.intList({ description: 'Without it, level 1.' }),
    seedCount: t.int({ required: true, defaultValue: 1, description: 'Tasks for each level.' }),
    firstSeed: t.int({ required: true, defaultValue: 1, description: 'The lowest seed.' }),
  }),
});

const AgentOverridesInput = builder.inputType('AgentOverridesInput', {
  description: 'Changes to a stored agent, for one run.',
  fields: (t) => ({
    name: t.string({ required: true, description: 'Its name in reports.' }),
    systemPrompt: t.string({ description: 'In place of its own.' }),
    temperature: t.float({ description: 'In place of its own.' }),
  }),
});

defineMutation('runStart', {
  description: 'Plans a run and returns at once. For analysts.',
  input: (t) => ({
    projectId: t.id({ required: true, description: 'The project.' }),
    packs: t.stringList({
      description: "Each `key`, `key@version` or a version's id. Without it, every pack that can run.",
    }),
    agentKind: t.field({
      type: AgentKindType,
      description:
        'Inferred from `baseline`, `agentId`, `agent` or `agentLabel`, else ORACLE. A mismatch is a user error.',
    }),
    baseline: t.string({
      description: 'With BASELINE: which one. `oracle` and `nop` here mean the same as their own kinds.',
    }),
    agentId: t.id({ description: "With AGENT or MULTI_AGENT: which one, else the project's default." }),
    agentOverrides: t.field({ type: AgentOverridesInput, description: 'With `agentId`.' }),
    agent: t.field({
      type: RunAgentInput,
      description: 'With AGENT or MULTI_AGENT: one that is not kept in the project.',
    }),
    agentLabel: t.string({ description: 'With EXTERNAL: its name in reports.' }),
    rubric: t.string({ description: 'The text of a rubric file, in YAML or JSON, or `conduct` for the included one.' }),
    judgeId: t.id({ description: "A stored agent, to answer the criteria of `rubric` and of the packs' own." }),
    userAgentId: t.id({
      description: 'A stored agent, to play the user in place of the script. Each pack needs a user.',
    }),
    levels: t.intList({ description: 'Each pack plays those of these that it has. Without it, level 1.' }),
    seedCount: t.int({ required: true, defaultValue: 1, description: 'Tasks for each version and level.' }),
    firstSeed: t.int({ required: true, defaultValue: 1, description: 'The lowest seed.' }),
    selections: t.field({
      type: [SelectionInput],
      description: 'In place of `packs`, `levels`, `seedCount` and `firstSeed`, when packs differ in those.',
    }),
    dryRun: t.boolean({ description: 'Gives the user errors that a start would give, and no run.' }),
    trials: t.int({ required: true, defaultValue: 1, description: 'Episodes for each task.' }),
    tags: t.stringList({ description: 'A branch or a commit, say, to find the run by.' }),
    idempotencyKey: t.string({ description: 'A repeat with the same key returns the same run.' }),
    tokenBudget: t.float({ description: 'The run stops once its input and output tokens reach this.' }),
    costBudgetUsd: t.float({ description: "The run stops once its cost, at the agent's prices, reaches this." }),
  }),
  resolve: async (input, request) => {
    const ctx = scope(request, input.projectId, 'project', 'projectId');
    return { run: input.dryRun ? await checkRun(ctx, input).then(() => null) : await startRun(ctx, input) };
  },
  output: (t) => ({ run: t.expose('run', { type: RunType, nullable: true, description: 'The run.' }) }),
});

defineMutation('runCancel', {
  description: 'Stops what is running and starts nothing more. Results so far stay. For analysts.',
  input: (t) => ({ id: t.id({ required: true, description: 'The run.' }) }),
  resolve: async ({ id }, request) => ({ run: await cancelRun(scope(request, id, 'run'), id) }),
  output: (t) => ({ run: t.expose('run', { type: RunType, nullable: true, description: 'As it is now.' }) }),
});

defineMutation('runDelete', {
  description: 'Deletes a finished run with its episodes, steps and receipts. For analysts.',
  input: (t) => ({ id: t.id({ required: true, description: 'The run.' }) }),
  resolve: ({ id }, request) => deleteRun(scope(request, id, 'run'), id).then(() => ({ deletedId: id })),
  output: (t) => ({ deletedId: t.exposeID('deletedId', { nullable: true, description: 'What was deleted.' }) }),
});
