import { startDeployed, startEmbedded } from './server.ts';

/** One server for all the test files of a vitest project. Each test makes tenants of its own on it. */
export default async function setUp(project) {
  const server = await (project.name === 'deployed' ? startDeployed({}, { workers: 2 }) : startEmbedded());
  project.provide('server', { url: server.url, credentials: server.credentials, env: server.env });
  return async () => {
    await server.stop();
    const errors = server.log().match(/^\{"level":[56]0,.*/gm);
    if (!errors) return;
    console.error(`The ${project.name} server logged errors:\n${errors.join('\n')}`);
    process.exitCode = 1;
  };
}
