/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
export type PastImportsQueryVariables = Exact<{ [key: string]: never; }>;


export type PastImportsQuery = { imports: Array<{ id: string, at: string, source: string, file: string, startedBy: string, created: number, updated: number, deleted: number, finished: boolean, undoneAt: string | null, keptCount: number }> | null };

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

export const PastImportsDocument = new TypedDocumentString(`
    query PastImports {
  imports(first: 50) {
    id
    at
    source
    file
    startedBy
    created
    updated
    deleted
    finished
    undoneAt
    keptCount
  }
}
    `) as unknown as TypedDocumentString<PastImportsQuery, PastImportsQueryVariables>;