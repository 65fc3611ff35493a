import type { ResultOf } from 'gql.tada';
import { LedgerFields, ReasonFields } from '$lib/api/fragments';
import { graphql } from '$lib/api/graphql';

export const STEPS_PER_PAGE = 50;

export const StepFields = graphql(`
  fragment Step on Step {
    index
    tool
    actor
    arguments
    result
    isError
    messages {
      actor
      kind
      text
    }
  }
`);
export type Step = ResultOf<typeof StepFields>;

export const GateResultFields = graphql(
  `
    fragment GateResult on GateResult {
      passed
      gate {
        key
        label
        kind
      }
      reasons {
        ...Reason
      }
    }
  `,
  [ReasonFields],
);

export const StageResultFields = graphql(
  `
    fragment StageResult on StageResult {
      score
      stage {
        key
        label
        weight
      }
      reasons {
        ...Reason
      }
    }
  `,
  [ReasonFields],
);

export const EpisodeFields = graphql(
  `
    fragment Episode on Episode {
      ...Ledger
      seed
      trial
      status
      passed
      outcome
      falseClaim
      reviewFlags
      unscoredCause
      unscoredReason
      startedAt
      endedAt
      stepCount
      receipt
      run {
        id
        agentLabel
        scripted
        project {
          id
        }
      }
      environmentVersion {
        id
        key
        version
        origin
        rewardRecipe
        sandboxProvider
        passThreshold
        rewardContract {
          requiredEffects {
            key
            label
          }
          forbiddenEffects {
            key
            label
          }
        }
      }
      usage {
        inputTokens
        outputTokens
        costUsd
      }
      gates {
        ...GateResult
      }
      stages {
        ...StageResult
      }
      effects {
        key
        required
        state
        reasons {
          ...Reason
        }
      }
      report {
        status
        summary
      }
      claims {
        name
        reported
        actual
        holds
      }
    }
  `,
  [LedgerFields, GateResultFields, StageResultFields, ReasonFields],
);
export type Episode = ResultOf<typeof EpisodeFields>;

export interface StateChange {
  path: string;
  before: unknown;
  after: unknown;
}

export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
  binary: boolean;
}
