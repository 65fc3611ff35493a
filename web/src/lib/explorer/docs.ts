import { isEnumType, type GraphQLNamedType, type GraphQLSchema, type GraphQLType } from 'graphql';

/** A field, an argument or a value of an enum. */
export interface Member {
  name: string;
  description?: string | null;
  type?: GraphQLType;
  args?: readonly Member[];
}

export function membersOf(type: GraphQLNamedType): readonly Member[] {
  if (isEnumType(type)) return type.getValues();
  return 'getFields' in type ? Object.values<Member>(type.getFields()) : [];
}

const MOST_MATCHES = 60;

/** Types and members that have the text: first in their names, then in their descriptions. */
export function search(schema: GraphQLSchema, text: string): { owner?: string; member: Member }[] {
  const has = (words?: string | null): boolean => words?.toLowerCase().includes(text.trim().toLowerCase()) ?? false;
  const all = Object.values(schema.getTypeMap())
    .filter(({ name }) => !name.startsWith('__'))
    .flatMap((type) => [
      { member: { name: '', description: type.description, type }, name: type.name },
      ...membersOf(type).map((member) => ({ owner: type.name, member, name: member.name })),
    ]);
  return [
    ...all.filter(({ name }) => has(name)),
    ...all.filter(({ name, member }) => !has(name) && has(member.description)),
  ].slice(0, MOST_MATCHES);
}
