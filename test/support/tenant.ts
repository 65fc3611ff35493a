import { randomBytes } from 'node:crypto';
import { inject } from 'vitest';
import { callerWith, callerWithKey, cookiesOf } from './caller.ts';
import { gatewright, until } from './processes.ts';

export const unique = (prefix) => `${prefix}-${randomBytes(4).toString('hex')}`;

/** The server that the files of this vitest project share. */
export const sharedServer = () => inject('server');

/** Signs up, and gives a caller that holds the cookie. */
export async function newPerson({ url } = sharedServer(), email = `${unique('person')}@example.com`) {
  const password = unique('password');
  const body = { email, password, name: 'A Person' };
  const response = await callerWith(url, { origin: url }).http('/api/auth/sign-up/email', body);
  if (!response.ok) throw new Error(await response.text());
  return { ...callerWith(url, { origin: url, cookie: cookiesOf(response) }), email, password };
}

const RUN_FIELDS = 'id status stopReason progress { planned running scored unscored cancelled }';

/** A new organization with the project "demo". It calls with an owner's key; `owner` calls with the owner's cookie. */
export async function newTenant(server = sharedServer()) {
  const { url } = server;
  const owner = await newPerson(server);
  const slug = unique('org');
  const { organization } = await owner.mutate('organizationCreate', { slug, name: slug }, 'organization { id }');
  const organizationId = organization.id;
  const newProject = async (name) =>
    (await owner.mutate('projectCreate', { organizationId, slug: name, name }, 'project { id }')).project.id;
  const projectId = await newProject('demo');

  async function newKey(role, fields = {}) {
    const input = { organizationId, name: unique('key'), role, ...fields };
    const { apiKey, secret } = await owner.mutate('apiKeyCreate', input, 'apiKey { id } secret');
    return { ...callerWithKey(url, secret), keyId: apiKey.id, apiKey: secret };
  }
  const api = await newKey('OWNER');

  async function newMember(role, projectIds = undefined) {
    const person = await newPerson(server);
    const input = { organizationId, email: person.email, role, projectIds };
    const { link } = await owner.mutate('invitationCreate', input, 'link');
    await person.mutate('invitationAccept', { token: new URLSearchParams(new URL(link).hash.slice(1)).get('token') });
    return person;
  }

  const run = async (id, fields = RUN_FIELDS) => (await api.query(`{ run(id: "${id}") { ${fields} } }`)).run;
  const startRun = async (input) => (await api.mutate('runStart', { projectId, ...input }, 'run { id }')).run.id;

  async function waitForRun(id, timeoutMs = undefined) {
    await until(async () => (await run(id, 'finishedAt')).finishedAt, `the end of ${id}`, timeoutMs);
    return run(id);
  }

  async function episodes(runId, fields, filter = {}) {
    const text = `query ($after: String, $filter: EpisodeFilter) { run(id: "${runId}") {
      episodes(first: 200, after: $after, filter: $filter) { nodes { ${fields} } pageInfo { hasNextPage endCursor } } } }`;
    const all = [];
    for (let after = null, more = true; more;) {
      const { nodes, pageInfo } = (await api.query(text, { after, filter })).run.episodes;
      all.push(...nodes);
      ({ hasNextPage: more, endCursor: after } = pageInfo);
    }
    return all;
  }

  return {
    ...api,
    ...{ owner, slug, organizationId, projectId, newProject, newKey, newMember, run, startRun, waitForRun, episodes },
    slugs: { organizationSlug: slug, projectSlug: 'demo' },
    /** Starts a run, waits for its end, and gives its id. */
    play: async (input) => (await waitForRun(await startRun(input))).id,
    project: async (fields) =>
      (await api.query(`{ project(organizationSlug: "${slug}", projectSlug: "demo") { ${fields} } }`)).project,
    organization: async (fields) => (await api.query(`{ organization(slug: "${slug}") { ${fields} } }`)).organization,
    cli: (args, { env = {}, ...options } = {}) =>
      gatewright(args, { ...options, env: { GATEWRIGHT_URL: url, GATEWRIGHT_API_KEY: api.apiKey, ...env } }),
  };
}
