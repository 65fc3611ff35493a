import type { Invitation } from '../platform/database.ts';
import { builder, defineMutation, defineObject } from '../platform/graphql.ts';
import { defineConnection, pagedField } from '../platform/paging.ts';
import { accessOfMember, scope } from './access.ts';
import { CREATED_BY, dependentsIn, DependentType } from './dependents.graphql.ts';
import { stillWorking } from './dependents.service.ts';
import { acceptInvitation } from './invitation-link.ts';
import { createInvitation, listInvitations, revokeInvitation } from './invitation.service.ts';
import { listMembers, removeMember, updateMember, type MemberWithUser } from './member.service.ts';
import { OrganizationType, RoleType } from './organization.graphql.ts';

const PROJECTS = 'The projects that the person is limited to; null for all of them.';

const MemberType = defineObject<MemberWithUser>('Member', 'A person in an organization.', (t) => ({
  id: t.exposeID('id', { description: "The membership's id." }),
  name: t.string({ description: "The person's name.", resolve: ({ user }) => user.name }),
  email: t.string({ description: 'What they sign in with.', resolve: ({ user }) => user.email }),
  role: t.expose('role', { type: RoleType, description: 'What they may do.' }),
  projectIds: t.idList({
    nullable: true,
    description: PROJECTS,
    resolve: (member) => accessOfMember(member).projectIds,
  }),
  createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When they joined.' }),
  dependents: t.field({
    type: [DependentType],
    description: 'What ends when they are removed.',
    resolve: async ({ organizationId, userId }, _args, request) =>
      stillWorking(await dependentsIn(request, organizationId)).filter(({ createdById }) => createdById === userId),
  }),
}));
const Members = defineConnection(MemberType, ({ id }) => id);

const InvitationType = defineObject<Invitation>('Invitation', 'An open invitation to join.', (t) => ({
  id: t.exposeID('id', { description: "The invitation's id." }),
  email: t.exposeString('email', { description: 'The only address that can accept it.' }),
  role: t.expose('role', { type: RoleType, description: 'The role that it gives.' }),
  projectIds: t.idList({
    nullable: true,
    description: PROJECTS,
    resolve: (invitation) => accessOfMember(invitation).projectIds,
  }),
  expiresAt: t.expose('expiresAt', { type: 'DateTime', description: 'A week after it was made.' }),
  createdBy: t.string(CREATED_BY),
}));
const Invitations = defineConnection(InvitationType, ({ id }) => id);

builder.objectFields(OrganizationType, (t) => ({
  members: pagedField(t, {
    type: Members,
    description: 'In the order that they joined. For admins.',
    resolve: ({ id }, page, request) => listMembers(scope(request, id), page),
  }),
  invitations: pagedField(t, {
    type: Invitations,
    description: 'Newest first. For admins.',
    resolve: ({ id }, page, request) => listInvitations(scope(request, id), page),
  }),
}));

defineMutation('memberUpdate', {
  description: "Changes a member's access, and ends their `dependents` that go beyond it. For admins.",
  input: (t) => ({
    id: t.id({ required: true, description: 'The member.' }),
    role: t.field({ type: RoleType, required: true, description: "At most the caller's own." }),
    projectIds: t.idList({ description: `${PROJECTS} Left out, they stay.` }),
  }),
  resolve: async (input, request) => ({ member: await updateMember(scope(request, input.id, 'member'), input) }),
  output: (t) => ({
    member: t.expose('member', { type: MemberType, nullable: true, description: 'As they are now.' }),
  }),
});

defineMutation('memberRemove', {
  description: 'Removes a member, and ends their `dependents`. For admins.',
  input: (t) => ({ id: t.id({ required: true, description: 'The member.' }) }),
  resolve: ({ id }, request) => removeMember(scope(request, id, 'member'), id).then(() => ({ deletedId: id })),
  output: (t) => ({ deletedId: t.exposeID('deletedId', { nullable: true, description: 'Who was removed.' }) }),
});

defineMutation('invitationCreate', {
  description:
    'Makes a link with which one person can join, and emails it if the operator has set that up. For admins.',
  input: (t) => ({
    organizationId: t.id({ required: true, description: 'The organization.' }),
    email: t.string({ required: true, description: 'Whom it is for.' }),
    role: t.field({ type: RoleType, required: true, description: "At most the caller's own." }),
    projectIds: t.idList({ description: PROJECTS }),
  }),
  resolve: (input, request) =>
    createInvitation(scope(request, input.organizationId, 'organization', 'organizationId'), request.publicUrl, input),
  output: (t) => ({
    invitation: t.expose('invitation', { type: InvitationType, nullable: true, description: 'The new invitation.' }),
    link: t.exposeString('link', { nullable: true, description: 'Shown only this once.' }),
    emailed: t.exposeBoolean('emailed', { nullable: true, description: 'Whether a mail server has taken the email.' }),
    emailProblem: t.exposeString('emailProblem', {
      nullable: true,
      description: 'Why sending failed. The link works all the same.',
    }),
  }),
});

defineMutation('invitationRevoke', {
  description: 'Withdraws an invitation. For admins.',
  input: (t) => ({ id: t.id({ required: true, description: 'The invitation.' }) }),
  resolve: ({ id }, request) => revokeInvitation(scope(request, id, 'invitation'), id).then(() => ({ deletedId: id })),
  output: (t) => ({ deletedId: t.exposeID('deletedId', { nullable: true, description: 'What was withdrawn.' }) }),
});

defineMutation('invitationAccept', {
  description: 'Makes the signed-in person a member.',
  input: (t) => ({ token: t.string({ required: true, description: "From the invitation's link." }) }),
  resolve: async ({ token }, request) => ({ organization: await acceptInvitation(request, token) }),
  output: (t) => ({
    organization: t.expose('organization', {
      type: OrganizationType,
      nullable: true,
      description: 'What they joined.',
    }),
  }),
});
