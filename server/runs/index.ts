import './start/derived.graphql.ts';
import './agents/judge.graphql.ts';
import './charges/spending.graphql.ts';
import './live.graphql.ts';
import './open/open.graphql.ts';
import './outside/outside.graphql.ts';
import './retention/retention.graphql.ts';
import './run-waiting.graphql.ts';
import './agents/user-agent.graphql.ts';

export { ABOUT_VARIANT, agentVariantOf } from './agents/agent-variants.ts';
export { AgentKindType } from './agents/agent.graphql.ts';
export { claimEpisodes, type Claim, type ClaimedEpisode } from './claims.ts';
export {
  inspectEpisode,
  SLOW,
  type Handover,
  type Inspection,
  type OutsideAction,
  type Question,
} from './episodes/episode-questions.ts';
export { CausesType, EpisodeFilterInput, Episodes, SHORT_PAGES } from './search/search.graphql.ts';
export {
  countCauses,
  cursorInProject,
  listEpisodes,
  withinProject,
  type SearchScope,
} from './search/search.service.ts';
export { writeEpisodes, type Commit, type Committed, type EpisodeResult, type EpisodeWrite } from './episode-writes.ts';
export {
  episodeId,
  getEpisode,
  loadEpisodes,
  loadWorkspace,
  parseEpisodeId,
  type Episode,
} from './episodes/episode.service.ts';
export { judgingOf, opinionOf, rubricOf } from './agents/judging.ts';
export { EpisodeType } from './episodes/episode.graphql.ts';
export { postponeDeadline, releaseLease } from './leases.ts';
export { payloadOf } from './episodes/payload.ts';
export { marksOf } from './episodes/marks.ts';
export { chooseTask, TaskWishSchema, type TaskWish } from './open/open-claims.ts';
export { closeIdleRuns } from './open/open-runs.ts';
export { withStepIndexes } from './outside/matching.ts';
export { currentRetention, requireSteps } from './retention/dropped.ts';
export { dropOldSteps } from './retention/sweep.ts';
export { RUN_ENDED_CHANNEL } from './run-change.ts';
export { runsMatching, type RunFilter } from './run-filter.ts';
export { refuseIfArchived } from './start/run-plan.ts';
export { startRun } from './start/run-start.ts';
export { ProgressType, RunType } from './run.graphql.ts';
export {
  firstRunOf,
  getRun,
  isImportedRun,
  isScripted,
  loadRuns,
  partOf,
  progressOf,
  runThatPlayed,
  versionsOf,
  type Part,
  type Progress,
  type Run,
} from './run.service.ts';
export { addSigningKey, currentSigningKey, publicKeys } from './signing-keys.ts';
export { meanSpending, spendingSums, totalUsage, usageSums, type Spending } from './spending.ts';
export {
  loadTurns,
  streamTurns,
  turnColumns,
  type CallRequest,
  type NewTurn,
  type StoredTurn,
} from './episodes/steps.ts';
export { episodeSizes, largestEpisodeBytes, type EpisodeExtent } from './episodes/stored-sizes.ts';
export { roleAgentSecrets, userAgentOf } from './agents/role-agents.ts';
export { lossLabel } from './episodes/declared.ts';
export { LossKindType, UnscoredCauseType } from './episodes/verdict.graphql.ts';
