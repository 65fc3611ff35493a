export * from './session.ts';
export { sandboxProblem, sandboxRequirements, type Requirement } from './sandbox/requirements.ts';
export { playModelAgent } from './agents/play.ts';
export { buildPack } from './packs/build.ts';
export { manifestPath, readJson, readPack, readText } from './packs/read.ts';
export { createRuntime } from './runtime.ts';
export { certifyPack } from './certification/certify.ts';
export { buildWithCurrentTools, describeWorld, toolSpecsOf } from './certification/description.ts';
export { verifyExport } from './verify-export.ts';
