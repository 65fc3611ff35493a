import { initGraphQLTada } from 'gql.tada';
import type { introspection } from './schema.generated';

export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { ID: string; DateTime: string; JSON: unknown };
}>();

/** An enum or an input type of the schema. */
export type Schema<Name extends Parameters<typeof graphql.scalar>[0]> = ReturnType<typeof graphql.scalar<Name>>;
