export * from './session.ts';
export { sandboxProblem, sandboxRequirements, type Requirement } from './sandbox/requirements.ts';
