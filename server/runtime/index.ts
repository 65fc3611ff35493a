export * from './session.ts';
export { sandboxProblem, sandboxRequirements, type Requirement } from './sandbox/requirements.ts';
export { playModelAgent, type ModelEpisode } from './agents/play.ts';
export type { ProviderFault } from './agents/model.ts';
export { buildPack } from './packs/build.ts';
export { manifestPath, readJson, readPack, readText } from './packs/read.ts';
export { createRuntime, type RuntimeOptions } from './runtime.ts';
export { endReasonOf } from './steps.ts';
