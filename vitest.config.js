import { defineConfig } from 'vitest/config';
import { PROGRAMS } from './scripts/programs.js';

const SHARED_SERVER = ['test/support/shared-server.ts'];

const project = (name, folders, globalSetup = []) => ({
  test: { name, globalSetup, include: [`test/${folders}/**/*.test.ts`], testTimeout: 120_000, hookTimeout: 120_000 },
});

// `npm test` has already named what is left out here, and has stopped if this is CI.
const given = (program, ...projects) => (program.found() ? projects : []);

export default defineConfig({
  test: {
    // Many tests wait on other processes, so there is one more worker than a small machine has cores.
    maxWorkers: 3,
    globalSetup: ['test/support/temp-folder.ts'],
    projects: [
      project('core', '{contracts,scoring,platform,runtime,environments,cli}'),
      // The same tests of the API run on each back end.
      project('embedded', 'api', SHARED_SERVER),
      ...given(
        PROGRAMS.services,
        project('deployed', '{api,client}', SHARED_SERVER),
        project('faults', '{faults,operations}'),
      ),
      ...given(PROGRAMS.browser, project('e2e', 'e2e', SHARED_SERVER)),
    ],
  },
});
