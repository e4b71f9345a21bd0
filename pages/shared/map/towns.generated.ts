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

export type TownNamesQueryVariables = Exact<{
  bounds: BoundsInput;
}>;


export type TownNamesQuery = { searchShops: { facets: { cities: Array<{ value: string }> } } };

export type TownsQueryVariables = Exact<{
  a?: string;
  b?: string;
  c?: string;
  d?: string;
  e?: string;
  f?: string;
  g?: string;
  h?: string;
  i?: string;
  j?: string;
}>;


export type TownsQuery = { a: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, b: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, c: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, d: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, e: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, f: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, g: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, h: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, i: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, j: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }> };

export type TownFragment = { name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } };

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
export const TownFragmentDoc = new TypedDocumentString(`
    fragment Town on Place {
  name
  region
  country
  shopCount
  location {
    latitude
    longitude
  }
}
    `, {"fragmentName":"Town"}) as unknown as TypedDocumentString<TownFragment, unknown>;
export const TownNamesDocument = new TypedDocumentString(`
    query TownNames($bounds: BoundsInput!) {
  searchShops(filter: {bounds: $bounds}, first: 0) {
    facets {
      cities(first: 10) {
        value
      }
    }
  }
}
    `) as unknown as TypedDocumentString<TownNamesQuery, TownNamesQueryVariables>;
export const TownsDocument = new TypedDocumentString(`
    query Towns($a: String! = "", $b: String! = "", $c: String! = "", $d: String! = "", $e: String! = "", $f: String! = "", $g: String! = "", $h: String! = "", $i: String! = "", $j: String! = "") {
  a: places(query: $a) {
    ...Town
  }
  b: places(query: $b) {
    ...Town
  }
  c: places(query: $c) {
    ...Town
  }
  d: places(query: $d) {
    ...Town
  }
  e: places(query: $e) {
    ...Town
  }
  f: places(query: $f) {
    ...Town
  }
  g: places(query: $g) {
    ...Town
  }
  h: places(query: $h) {
    ...Town
  }
  i: places(query: $i) {
    ...Town
  }
  j: places(query: $j) {
    ...Town
  }
}
    fragment Town on Place {
  name
  region
  country
  shopCount
  location {
    latitude
    longitude
  }
}`) as unknown as TypedDocumentString<TownsQuery, TownsQueryVariables>;