import { defineConfig } from 'vitest/config';

const SHARED_SERVER = ['test/support/build.ts', 'test/support/shared-server.ts'];

const project = (name, folders, globalSetup = []) => ({
  test: { name, globalSetup, include: [`test/${folders}/**/*.test.ts`], testTimeout: 120_000, hookTimeout: 120_000 },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: ['test/support/build.ts'],
    projects: [
      project('local', '{contracts,scoring,platform,runtime,environments,cli}'),
      // The same tests, on each back end.
      project('embedded', 'api', SHARED_SERVER),
      project('deployed', '{api,client}', SHARED_SERVER),
      project('e2e', 'e2e', SHARED_SERVER),
      // These start servers of their own.
      project('faults', '{faults,operations}'),
    ],
  },
});
