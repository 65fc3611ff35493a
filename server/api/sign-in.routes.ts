import { fromNodeHeaders } from 'better-auth/node';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import * as z from 'zod';
import { EmailSchema, findInvitation, NameSchema } from '../accounts/index.ts';
import { parseFields, Refusal } from '../platform/refusal.ts';
import type { Gatekeeper } from './gatekeeper.ts';

const SignUpSchema = z.object({
  email: EmailSchema,
  name: NameSchema,
  password: z.string(),
  invitation: z.string().optional(),
});

/** Only these of better-auth's routes are served. The others would change accounts behind our back. */
export function addSignInRoutes(app: FastifyInstance, { platform, publicUrl, signIn, countSignIn }: Gatekeeper): void {
  async function pass(request: FastifyRequest, reply: FastifyReply, body = request.body): Promise<FastifyReply> {
    const headers = fromNodeHeaders(request.headers);
    headers.delete('content-length');
    const init = { method: request.method, headers, body: body === undefined ? undefined : JSON.stringify(body) };
    return reply.send(await signIn.handle(new Request(new URL(request.url, publicUrl), init)));
  }

  app.get('/api/auth/options', () => ({ signup: platform.config.signup }));
  app.get('/api/auth/get-session', (request, reply) => pass(request, reply));
  app.get('/api/auth/magic-link/verify', { exposeHeadRoute: false }, (request, reply) => pass(request, reply));
  app.post('/api/auth/sign-out', (request, reply) => pass(request, reply));

  app.post('/api/auth/sign-in/email', async (request, reply) => {
    await countSignIn(request.ip, parseFields(z.object({ email: EmailSchema }), request.body).email);
    return pass(request, reply);
  });

  app.post('/api/auth/change-password', async (request, reply) => {
    await countSignIn(request.ip, (await signIn.authenticate(request.headers)).label);
    return pass(request, reply);
  });

  app.post('/api/auth/sign-up/email', async (request, reply) => {
    const { invitation, ...account } = parseFields(SignUpSchema, request.body);
    await countSignIn(request.ip, account.email);
    if (
      platform.config.signup === 'invite' &&
      !(invitation && (await findInvitation(platform, invitation, account.email)))
    ) {
      throw new Refusal('FORBIDDEN', 'Signing up needs an open invitation for this address. Ask an admin for a link.', [
        'invitation',
      ]);
    }
    return pass(request, reply, account);
  });
}
