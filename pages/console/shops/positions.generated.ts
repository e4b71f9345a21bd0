/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
export type UnplacedQueryVariables = Exact<{
  withTowns: boolean;
}>;


export type UnplacedQuery = { geocoderRate: number | null, none: { totalCount: number | null }, atTown?: { totalCount: number | null } };

export type FindPositionsMutationVariables = Exact<{
  after?: string | null | undefined;
  refine: boolean;
}>;


export type FindPositionsMutation = { findPositions: { cursor: string, tried: number, remaining: number, atAddress: number, atTown: number, notFound: number, failed: number, problem: string | null, actionId: string | null } | null };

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

export const UnplacedDocument = new TypedDocumentString(`
    query Unplaced($withTowns: Boolean!) {
  geocoderRate
  none: searchShops(filter: {hasLocation: false, includeHidden: true}, first: 0) {
    totalCount
  }
  atTown: searchShops(
    filter: {locationAccuracy: TOWN, includeHidden: true}
    first: 0
  ) @include(if: $withTowns) {
    totalCount
  }
}
    `) as unknown as TypedDocumentString<UnplacedQuery, UnplacedQueryVariables>;
export const FindPositionsDocument = new TypedDocumentString(`
    mutation FindPositions($after: String, $refine: Boolean!) {
  findPositions(after: $after, refine: $refine) {
    cursor
    tried
    remaining
    atAddress
    atTown
    notFound
    failed
    problem
    actionId
  }
}
    `) as unknown as TypedDocumentString<FindPositionsMutation, FindPositionsMutationVariables>;