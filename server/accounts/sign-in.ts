import type { IncomingHttpHeaders } from 'node:http';
import { betterAuth } from 'better-auth';
import { verifyPassword } from 'better-auth/crypto';
import { fromNodeHeaders } from 'better-auth/node';
import { magicLink } from 'better-auth/plugins/magic-link';
import type { Caller } from '../platform/caller.ts';
import { bearerToken } from '../platform/http.ts';
import { hashToken } from '../platform/ids.ts';
import type { Platform } from '../platform/platform.ts';
import { notFound, Refusal } from '../platform/refusal.ts';
import { accessOfKey, accessOfMember } from './access.ts';
import { giveToOwner } from './addresses.ts';
import { authOptions, ownOrigins } from './auth-options.ts';
import { isLiveKey, labelOfKey } from './dependents.service.ts';
import { passwordResetOptions } from './password-reset.ts';

const LAST_USE_PRECISION_MS = 60_000;

export interface SignIn {
  /** better-auth's routes. The api lets only some of them through. */
  handle(request: Request): Promise<Response>;
  /** Who sent these headers. Refuses a stranger, and a cookie from another origin. */
  authenticate(headers: IncomingHttpHeaders): Promise<Caller>;
  /** For the operator's commands, which vouch for the address and let it create organizations. Returns the user's id. */
  createUser(email: string, password: string): Promise<string>;
  /** The operator vouches for whoever gets this password, and everyone else is signed out of the account. */
  resetPassword(email: string, password: string): Promise<void>;
  /** Whose password a link from an email would reset. Refuses one that is dead. */
  addressToReset(token: string): Promise<string>;
  hasPassword(account: { email: string; password: string }): Promise<boolean>;
  oneTimeLink(email: string, path: string): Promise<string>;
}

export async function personCaller(platform: Platform, user: { id: string; email: string }): Promise<Caller> {
  const memberships = await platform.system.member.findMany({ where: { userId: user.id } });
  const access = new Map(memberships.map((member) => [member.organizationId, accessOfMember(member)]));
  return { userId: user.id, keyId: null, label: user.email, access };
}

async function keyCaller({ system }: Platform, authorization: string): Promise<Caller> {
  const now = new Date();
  const key = await system.apiKey.findUnique({ where: { secretHash: hashToken(bearerToken(authorization) ?? '') } });
  if (!key || !isLiveKey(key)) {
    throw new Refusal('UNAUTHENTICATED', 'This API key is unknown, revoked or expired.');
  }
  if (!key.lastUsedAt || now.getTime() - key.lastUsedAt.getTime() > LAST_USE_PRECISION_MS) {
    await system.apiKey.updateMany({ where: { id: key.id }, data: { lastUsedAt: now } });
  }
  const access = new Map([[key.organizationId, accessOfKey(key)]]);
  return { userId: key.createdById, keyId: key.id, label: labelOfKey(key), access };
}

export function createSignIn(platform: Platform, publicUrl: string): SignIn {
  const origins = ownOrigins(publicUrl);
  const links = new Map<string, string>();
  let lastCheck: { hash: string; password: string; matches: Promise<boolean> } | undefined;
  const auth = betterAuth({
    ...authOptions(platform, publicUrl),
    emailAndPassword: { enabled: true, minPasswordLength: 10, ...passwordResetOptions(platform, publicUrl) },
    plugins: [
      magicLink({
        disableSignUp: true,
        storeToken: 'hashed',
        expiresIn: 3600,
        sendMagicLink: ({ email, url }) => void links.set(email, url),
      }),
    ],
  });

  return {
    handle: auth.handler,

    async authenticate(headers) {
      if (headers.authorization) return keyCaller(platform, headers.authorization);
      const session = await auth.api.getSession({ headers: fromNodeHeaders(headers), query: { disableRefresh: true } });
      if (!session) throw new Refusal('UNAUTHENTICATED', 'Sign in, or send an API key as "Authorization: Bearer KEY".');
      if (headers.origin !== undefined && !origins.includes(headers.origin)) {
        throw new Refusal('FORBIDDEN', `A sign-in is good only for pages from ${publicUrl} (GATEWRIGHT_PUBLIC_URL).`);
      }
      return personCaller(platform, session.user);
    },

    async createUser(email, password) {
      const { user } = await auth.api.signUpEmail({ body: { email, password, name: email.split('@')[0] ?? email } });
      // better-auth drops the password of an unverified address when it signs in by link.
      await platform.system.user.update({
        where: { id: user.id },
        data: { emailVerified: true, mayCreateOrganizations: true },
      });
      return user.id;
    },

    async resetPassword(email, password) {
      const user = await platform.system.user.findUnique({ where: { email: email.toLowerCase() } });
      if (!user) throw notFound(`account: ${email}`, 'email');
      const context = await auth.$context;
      const hash = await context.password.hash(password);
      await giveToOwner(platform, user.id);
      await context.internalAdapter.linkAccount({
        userId: user.id,
        accountId: user.id,
        providerId: 'credential',
        password: hash,
      });
    },

    async addressToReset(token) {
      const link = await (await auth.$context).internalAdapter.findVerificationValue(`reset-password:${token}`);
      const isLive = link !== null && link.expiresAt > new Date();
      const user = isLive ? await platform.system.user.findUnique({ where: { id: link.value } }) : null;
      if (!user)
        throw new Refusal('NOT_FOUND', 'This link has been used or has expired. Ask for a new one.', ['token']);
      return user.email;
    },

    async hasPassword({ email, password }) {
      const account = await platform.system.account.findFirst({ where: { providerId: 'credential', user: { email } } });
      const hash = account?.password;
      if (!hash) return false;
      // A check is slow by design, and the sign-in page asks for the same one at each visit.
      if (lastCheck?.hash !== hash || lastCheck.password !== password) {
        lastCheck = { hash, password, matches: verifyPassword({ hash, password }) };
      }
      return lastCheck.matches;
    },

    async oneTimeLink(email, path) {
      const errorCallbackURL = `/sign-in?${new URLSearchParams({ next: path }).toString()}`;
      await auth.api.signInMagicLink({ body: { email, callbackURL: path, errorCallbackURL }, headers: new Headers() });
      return links.get(email) ?? publicUrl;
    },
  };
}
