import { defineConfig } from 'vitest/config';

const shared = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: ['test/support/build.ts'],
    projects: [
      {
        test: {
          ...shared,
          name: 'local',
          include: ['test/{contracts,scoring,platform,runtime,environments,cli}/**/*.test.ts'],
        },
      },
    ],
  },
});
