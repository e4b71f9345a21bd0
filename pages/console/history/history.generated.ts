/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
export type RevisionKind =
  | 'CREATED'
  | 'DELETED'
  | 'UPDATED';

export type RevisionsQueryVariables = Exact<{
  shopId?: string | number | null | undefined;
  importId?: string | number | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type RevisionsQuery = { revisions: { edges: Array<{ node: { id: string, shopId: string, shopName: string | null, kind: RevisionKind, at: string, author: string, importId: string | null, changes: Array<{ field: string, before: unknown, after: unknown }> } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type RevisionFragment = { id: string, shopId: string, shopName: string | null, kind: RevisionKind, at: string, author: string, importId: string | null, changes: Array<{ field: string, before: unknown, after: unknown }> };

export type RecentImportsQueryVariables = Exact<{ [key: string]: never; }>;


export type RecentImportsQuery = { imports: Array<{ id: string, source: string, file: string }> | null };

export type RevertMutationVariables = Exact<{
  revisionId: string | number;
}>;


export type RevertMutation = { revert: { id: string } | null };

export class TypedDocumentString<TResult, TVariables>
  extends String
  implements DocumentTypeDecoration<TResult, TVariables>
{
  __apiType?: NonNullable<DocumentTypeDecoration<TResult, TVariables>['__apiType']>;
  private value: string;
  public __meta__?: Record<string, any> | undefined;

  constructor(value: string, __meta__?: Record<string, any> | undefined) {
    super(value);
    this.value = value;
    this.__meta__ = __meta__;
  }

  override toString(): string & DocumentTypeDecoration<TResult, TVariables> {
    return this.value;
  }
}
export const RevisionFragmentDoc = new TypedDocumentString(`
    fragment Revision on Revision {
  id
  shopId
  shopName
  kind
  at
  author
  importId
  changes {
    field
    before
    after
  }
}
    `, {"fragmentName":"Revision"}) as unknown as TypedDocumentString<RevisionFragment, unknown>;
export const RevisionsDocument = new TypedDocumentString(`
    query Revisions($shopId: ID, $importId: ID, $first: Int!, $after: String) {
  revisions(shopId: $shopId, importId: $importId, first: $first, after: $after) {
    edges {
      node {
        ...Revision
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment Revision on Revision {
  id
  shopId
  shopName
  kind
  at
  author
  importId
  changes {
    field
    before
    after
  }
}`) as unknown as TypedDocumentString<RevisionsQuery, RevisionsQueryVariables>;
export const RecentImportsDocument = new TypedDocumentString(`
    query RecentImports {
  imports(first: 100) {
    id
    source
    file
  }
}
    `) as unknown as TypedDocumentString<RecentImportsQuery, RecentImportsQueryVariables>;
export const RevertDocument = new TypedDocumentString(`
    mutation Revert($revisionId: ID!) {
  revert(revisionId: $revisionId) {
    id
  }
}
    `) as unknown as TypedDocumentString<RevertMutation, RevertMutationVariables>;