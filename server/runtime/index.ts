export * from './session.ts';
export { sandboxProblem, sandboxRequirements, type Requirement } from './sandbox/requirements.ts';
export { playModelAgent, type ModelEpisode } from './agents/play.ts';
export type { ProviderFault } from './agents/model.ts';
