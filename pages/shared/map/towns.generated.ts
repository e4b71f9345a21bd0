/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
export type BoundsInput = {
  east: number;
  north: number;
  south: number;
  west: number;
};

export type TownsQueryVariables = Exact<{
  bounds: BoundsInput;
}>;


export type TownsQuery = { towns: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }> };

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

export const TownsDocument = new TypedDocumentString(`
    query Towns($bounds: BoundsInput!) {
  towns(bounds: $bounds) {
    name
    region
    country
    shopCount
    location {
      latitude
      longitude
    }
  }
}
    `) as unknown as TypedDocumentString<TownsQuery, TownsQueryVariables>;