/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
export type RevisionKind =
  | 'CREATED'
  | 'DELETED'
  | 'UPDATED';

export type ActionsQueryVariables = Exact<{
  shopId?: string | number | null | undefined;
  categoryId?: string | number | null | undefined;
  importId?: string | number | null | undefined;
  author?: string | null | undefined;
  field?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type ActionsQuery = { actions: { edges: Array<{ node: { id: string, at: string, author: string, shopCount: number, kinds: Array<RevisionKind>, fields: Array<string>, categoryCount: number, file: string | null, undoes: string | null, undoneAt: string | null, keptCount: number, keptCategoryCount: number, categories: Array<{ categoryId: string, name: string, kind: RevisionKind, changes: Array<{ field: string, before: unknown, after: unknown }> }>, latest: Array<{ id: string, shopId: string, shopName: string | null, kind: RevisionKind, at: string, author: string, undone: boolean, changes: Array<{ field: string, before: unknown, after: unknown }> }> } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type OneActionQueryVariables = Exact<{
  id: string | number;
}>;


export type OneActionQuery = { action: { id: string, at: string, author: string, shopCount: number, kinds: Array<RevisionKind>, fields: Array<string>, categoryCount: number, file: string | null, undoes: string | null, undoneAt: string | null, keptCount: number, keptCategoryCount: number, categories: Array<{ categoryId: string, name: string, kind: RevisionKind, changes: Array<{ field: string, before: unknown, after: unknown }> }>, latest: Array<{ id: string, shopId: string, shopName: string | null, kind: RevisionKind, at: string, author: string, undone: boolean, changes: Array<{ field: string, before: unknown, after: unknown }> }> } | null };

export type ActionFragment = { id: string, at: string, author: string, shopCount: number, kinds: Array<RevisionKind>, fields: Array<string>, categoryCount: number, file: string | null, undoes: string | null, undoneAt: string | null, keptCount: number, keptCategoryCount: number, categories: Array<{ categoryId: string, name: string, kind: RevisionKind, changes: Array<{ field: string, before: unknown, after: unknown }> }>, latest: Array<{ id: string, shopId: string, shopName: string | null, kind: RevisionKind, at: string, author: string, undone: boolean, changes: Array<{ field: string, before: unknown, after: unknown }> }> };

export type AuthorsQueryVariables = Exact<{ [key: string]: never; }>;


export type AuthorsQuery = { authors: Array<string> | null };

export type ShopsNamedQueryVariables = Exact<{
  query: string;
}>;


export type ShopsNamedQuery = { searchShops: { edges: Array<{ node: { id: string, name: string | null, city: string | null } }> } };

export type UndoActionMutationVariables = Exact<{
  id: string | number;
}>;


export type UndoActionMutation = { undo: { reverted: number, kept: number, keptCategories: number } | null };

export type RevisionsQueryVariables = Exact<{
  shopId?: string | number | null | undefined;
  actionId?: string | number | null | undefined;
  kept?: boolean | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type RevisionsQuery = { revisions: { edges: Array<{ node: { id: string, shopId: string, shopName: string | null, kind: RevisionKind, at: string, author: string, undone: boolean, changes: Array<{ field: string, before: unknown, after: unknown }> } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type RevisionFragment = { id: string, shopId: string, shopName: string | null, kind: RevisionKind, at: string, author: string, undone: boolean, changes: Array<{ field: string, before: unknown, after: unknown }> };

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
  undone
  changes {
    field
    before
    after
  }
}
    `, {"fragmentName":"Revision"}) as unknown as TypedDocumentString<RevisionFragment, unknown>;
export const ActionFragmentDoc = new TypedDocumentString(`
    fragment Action on Action {
  id
  at
  author
  shopCount
  kinds
  fields
  categoryCount
  categories {
    categoryId
    name
    kind
    changes {
      field
      before
      after
    }
  }
  file
  undoes
  undoneAt
  keptCount
  keptCategoryCount
  latest {
    ...Revision
  }
}
    fragment Revision on Revision {
  id
  shopId
  shopName
  kind
  at
  author
  undone
  changes {
    field
    before
    after
  }
}`, {"fragmentName":"Action"}) as unknown as TypedDocumentString<ActionFragment, unknown>;
export const ActionsDocument = new TypedDocumentString(`
    query Actions($shopId: ID, $categoryId: ID, $importId: ID, $author: String, $field: String, $after: String) {
  actions(
    shopId: $shopId
    categoryId: $categoryId
    importId: $importId
    author: $author
    field: $field
    first: 25
    after: $after
  ) {
    edges {
      node {
        ...Action
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment Action on Action {
  id
  at
  author
  shopCount
  kinds
  fields
  categoryCount
  categories {
    categoryId
    name
    kind
    changes {
      field
      before
      after
    }
  }
  file
  undoes
  undoneAt
  keptCount
  keptCategoryCount
  latest {
    ...Revision
  }
}
fragment Revision on Revision {
  id
  shopId
  shopName
  kind
  at
  author
  undone
  changes {
    field
    before
    after
  }
}`) as unknown as TypedDocumentString<ActionsQuery, ActionsQueryVariables>;
export const OneActionDocument = new TypedDocumentString(`
    query OneAction($id: ID!) {
  action(id: $id) {
    ...Action
  }
}
    fragment Action on Action {
  id
  at
  author
  shopCount
  kinds
  fields
  categoryCount
  categories {
    categoryId
    name
    kind
    changes {
      field
      before
      after
    }
  }
  file
  undoes
  undoneAt
  keptCount
  keptCategoryCount
  latest {
    ...Revision
  }
}
fragment Revision on Revision {
  id
  shopId
  shopName
  kind
  at
  author
  undone
  changes {
    field
    before
    after
  }
}`) as unknown as TypedDocumentString<OneActionQuery, OneActionQueryVariables>;
export const AuthorsDocument = new TypedDocumentString(`
    query Authors {
  authors
}
    `) as unknown as TypedDocumentString<AuthorsQuery, AuthorsQueryVariables>;
export const ShopsNamedDocument = new TypedDocumentString(`
    query ShopsNamed($query: String!) {
  searchShops(filter: {query: $query, includeHidden: true}, first: 20) {
    edges {
      node {
        id
        name
        city
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ShopsNamedQuery, ShopsNamedQueryVariables>;
export const UndoActionDocument = new TypedDocumentString(`
    mutation UndoAction($id: ID!) {
  undo(actionId: $id) {
    reverted
    kept
    keptCategories
  }
}
    `) as unknown as TypedDocumentString<UndoActionMutation, UndoActionMutationVariables>;
export const RevisionsDocument = new TypedDocumentString(`
    query Revisions($shopId: ID, $actionId: ID, $kept: Boolean, $first: Int!, $after: String) {
  revisions(
    shopId: $shopId
    actionId: $actionId
    kept: $kept
    first: $first
    after: $after
  ) {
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
  undone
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