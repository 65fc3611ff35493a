import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { callerWith, callerWithKey, cookiesOf } from '../support/caller.ts';
import { newPerson, newTenant, sharedServer } from '../support/tenant.ts';

const { url } = sharedServer();
const browser = callerWith(url, { origin: url });
const signIn = (email, password) => browser.http('/api/auth/sign-in/email', { email, password });
const statusOf = async (caller) => (await caller.http('/graphql', { query: '{ viewer { label } }' })).status;
const codes = async (payload) => (await payload).userErrors.map(({ code }) => code);
const memberId = async (tenant, { email }) =>
  (await tenant.organization('members { nodes { id email } }')).members.nodes.find((each) => each.email === email).id;

test('a person signs in, changes their password and signs out', async () => {
  const { email, password } = await newPerson();
  const signedIn = await signIn(email.toUpperCase(), password);
  const person = callerWith(url, { origin: url, cookie: cookiesOf(signedIn) });
  expect(signedIn.headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Lax/);
  expect(await person.query('{ viewer { label } }')).toEqual({ viewer: { label: email } });

  const change = (currentPassword) =>
    person.http('/api/auth/change-password', { currentPassword, newPassword: 'a-new-password' });
  expect([(await change('not-the-password')).status, (await change(password)).status]).toEqual([400, 200]);
  expect([(await signIn(email, password)).status, (await signIn(email, 'a-new-password')).status]).toEqual([401, 200]);

  await person.http('/api/auth/sign-out', {});
  expect(await statusOf(person)).toBe(401);
});

test("better-auth's other routes are closed", async () => {
  const person = await newPerson();

  for (const path of ['update-user', 'change-email', 'delete-user', 'sign-in/magic-link']) {
    expect((await person.http(`/api/auth/${path}`, { email: person.email })).status).toBe(404);
  }
});

test('the last owner can neither leave nor step down, and an admin cannot make or unmake an owner', async () => {
  const tenant = await newTenant();
  const admin = await tenant.newMember('ADMIN');
  const [ownerId, adminId] = [await memberId(tenant, tenant.owner), await memberId(tenant, admin)];
  const leave = () => codes(tenant.owner.attempt('organizationLeave', { id: tenant.organizationId }));

  expect(await leave()).toEqual(['LAST_OWNER']);
  expect(await codes(tenant.attempt('memberUpdate', { id: ownerId, role: 'ADMIN' }))).toEqual(['LAST_OWNER']);
  expect(await codes(admin.attempt('memberUpdate', { id: adminId, role: 'OWNER' }))).toEqual(['FORBIDDEN']);
  expect(await codes(admin.attempt('memberRemove', { id: ownerId }))).toEqual(['FORBIDDEN']);
  await tenant.mutate('memberUpdate', { id: adminId, role: 'OWNER' });
  expect(await leave()).toEqual([]);
});

test("a key is shown once, goes no higher than its maker, and ends with its maker's access", async () => {
  const tenant = await newTenant();
  const analyst = await tenant.newMember('ANALYST');
  const input = { organizationId: tenant.organizationId, name: 'CI', role: 'ANALYST' };
  const { secret } = await analyst.mutate('apiKeyCreate', input, 'secret');
  const key = callerWithKey(url, secret);

  expect(await codes(analyst.attempt('apiKeyCreate', { ...input, role: 'ADMIN' }))).toEqual(['FORBIDDEN']);
  expect(await statusOf(key)).toBe(200);
  const listed = await tenant.organization(
    'apiKeys(first: 1) { nodes { hint lastUsedAt } } auditLog { nodes { details } }',
  );
  expect(listed.apiKeys.nodes).toEqual([{ hint: `${secret.slice(0, 9)}…`, lastUsedAt: expect.any(String) }]);
  expect(JSON.stringify(listed)).not.toContain(secret);

  await tenant.mutate('memberUpdate', { id: await memberId(tenant, analyst), role: 'VIEWER' });
  expect(await statusOf(key)).toBe(401);
});

test("an admin's invitations and webhooks end when their access no longer covers them, and a key's with the key", async () => {
  const tenant = await newTenant();
  const { organizationId, projectId } = tenant;
  const [admin, key] = [await tenant.newMember('ADMIN'), await tenant.newKey('ADMIN')];
  for (const [maker, email] of [
    [admin, 'a@example.com'],
    [key, 'b@example.com'],
  ]) {
    await maker.mutate('invitationCreate', { organizationId, email, role: 'VIEWER' });
    await maker.mutate('webhookCreate', { organizationId, url: `${url}/all` });
    await maker.mutate('webhookCreate', { organizationId, url: `${url}/one`, projectId });
  }
  async function left() {
    const found = await tenant.organization('invitations { nodes { email } } webhooks { nodes { enabled } }');
    return [found.invitations.nodes.map(({ email }) => email), found.webhooks.nodes.map(({ enabled }) => enabled)];
  }

  await tenant.mutate('memberUpdate', { id: await memberId(tenant, admin), role: 'ADMIN', projectIds: [projectId] });
  expect(await left()).toEqual([['b@example.com'], [false, true, true, true]]);
  await tenant.mutate('apiKeyRevoke', { id: key.keyId });
  expect(await left()).toEqual([[], [false, true, false, false]]);
});

test('a key expires, and what it made still ends with the key that made it', async () => {
  const tenant = await newTenant();
  const { organizationId } = tenant;
  const parent = await tenant.newKey('ADMIN');
  const expiresAt = new Date(Date.now() + 6000);
  const input = { organizationId, name: 'brief', role: 'ADMIN', expiresAt };
  const key = callerWithKey(url, (await parent.mutate('apiKeyCreate', input, 'secret')).secret);
  await key.mutate('webhookCreate', { organizationId, url: `${url}/all` });
  await sleep(expiresAt - Date.now() + 10);
  expect(await statusOf(key)).toBe(401);

  const { apiKeys } = await tenant.organization('apiKeys { nodes { id dependents { kind } } }');
  expect(apiKeys.nodes.find(({ id }) => id === parent.keyId).dependents).toEqual([{ kind: 'WEBHOOK' }]);
  await tenant.mutate('apiKeyRevoke', { id: parent.keyId });
  expect((await tenant.organization('webhooks { nodes { enabled } }')).webhooks.nodes).toEqual([{ enabled: false }]);
});

test('an invitation works once, and not after it is withdrawn', async () => {
  const [tenant, guest] = await Promise.all([newTenant(), newPerson()]);
  async function invite() {
    const input = { organizationId: tenant.organizationId, email: guest.email, role: 'VIEWER' };
    const { link, invitation } = await tenant.mutate('invitationCreate', input, 'link invitation { id }');
    return [invitation, { token: new URLSearchParams(new URL(link).hash.slice(1)).get('token') }];
  }
  const [withdrawn, oldLink] = await invite();
  await tenant.mutate('invitationRevoke', withdrawn);
  const [, link] = await invite();

  expect(await codes(guest.attempt('invitationAccept', oldLink))).toEqual(['NOT_FOUND']);
  expect(await codes(guest.attempt('invitationAccept', link))).toEqual([]);
  await tenant.mutate('memberRemove', { id: await memberId(tenant, guest) });
  expect(await codes(guest.attempt('invitationAccept', link))).toEqual(['NOT_FOUND']);
});

test('an archived project is read but starts nothing, and the audit log has each change', async () => {
  const tenant = await newTenant();
  const runId = await tenant.play({ packs: ['night-shift-cover'] });
  await tenant.mutate('projectUpdate', { id: tenant.projectId, archived: true });

  expect(await codes(tenant.attempt('runStart', { projectId: tenant.projectId }))).toEqual(['ARCHIVED']);
  expect(await tenant.run(runId)).toMatchObject({ status: 'COMPLETED' });
  await tenant.owner.mutate('projectDelete', { id: tenant.projectId });
  expect(await tenant.run(runId)).toBeNull();

  const { auditLog } = await tenant.organization('auditLog { nodes { action actor } }');
  expect(auditLog.nodes.map(({ action }) => action).reverse()).toEqual([
    ...['organization.create', 'project.create', 'apiKey.create'],
    ...['project.update', 'project.delete'],
  ]);
  expect(auditLog.nodes.slice(0, 2)).toMatchObject([
    { actor: tenant.owner.email },
    { actor: expect.stringMatching(/^key /) },
  ]);
});

test('retention is off until an admin sets it, takes only a sensible number of days, and is in the audit log', async () => {
  const tenant = await newTenant();
  const set = (caller, changes) => codes(caller.attempt('projectUpdate', { id: tenant.projectId, ...changes }));
  const days = async () => (await tenant.project('retentionDays')).retentionDays;

  expect(await set(await tenant.newKey('ANALYST'), { retentionDays: 30 })).toEqual(['FORBIDDEN']);
  for (const retentionDays of [0, -1, 3651]) expect(await set(tenant, { retentionDays })).toEqual(['INVALID_INPUT']);
  expect(await days()).toBe(null);
  await set(await tenant.newKey('ADMIN'), { retentionDays: 30 });
  await set(tenant, { name: 'Renamed' });
  expect(await days()).toBe(30);
  await set(tenant, { retentionDays: null });

  const { auditLog } = await tenant.organization('auditLog { nodes { changes { field from to } } }');
  expect(auditLog.nodes.flatMap(({ changes }) => changes).filter(({ field }) => field === 'retentionDays')).toEqual([
    { field: 'retentionDays', from: 30, to: null },
    { field: 'retentionDays', from: null, to: 30 },
  ]);
});
