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

export type LocationInput = {
  latitude: number;
  longitude: number;
};

export type NearInput = {
  latitude: number;
  longitude: number;
  radiusMeters?: number | null | undefined;
};

export type PlaceKind =
  | 'ADDRESS'
  | 'COUNTRY'
  | 'POSTCODE'
  | 'REGION'
  | 'TOWN';

export type FindPlaceQueryVariables = Exact<{
  text: string;
  near?: LocationInput | null | undefined;
}>;


export type FindPlaceQuery = { interpret: { place: { kind: PlaceKind, name: string, region: string | null, country: string | null, credit: string | null, location: { latitude: number, longitude: number }, bounds: { south: number, west: number, north: number, east: number } | null } | null }, places: Array<{ kind: PlaceKind, name: string, region: string | null, country: string | null, credit: string | null, location: { latitude: number, longitude: number }, bounds: { south: number, west: number, north: number, east: number } | null }> };

export type FoundPlaceFragment = { kind: PlaceKind, name: string, region: string | null, country: string | null, credit: string | null, location: { latitude: number, longitude: number }, bounds: { south: number, west: number, north: number, east: number } | null };

export type NeighboursQueryVariables = Exact<{
  bounds: BoundsInput;
  near: NearInput;
}>;


export type NeighboursQuery = { searchShops: { edges: Array<{ node: { id: string, name: string | null, location: { latitude: number, longitude: number } | null } }> } };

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
export const FoundPlaceFragmentDoc = new TypedDocumentString(`
    fragment FoundPlace on Place {
  kind
  name
  region
  country
  credit
  location {
    latitude
    longitude
  }
  bounds {
    south
    west
    north
    east
  }
}
    `, {"fragmentName":"FoundPlace"}) as unknown as TypedDocumentString<FoundPlaceFragment, unknown>;
export const FindPlaceDocument = new TypedDocumentString(`
    query FindPlace($text: String!, $near: LocationInput) {
  interpret(text: $text, near: $near) {
    place {
      ...FoundPlace
    }
  }
  places(query: $text, near: $near, first: 1) {
    ...FoundPlace
  }
}
    fragment FoundPlace on Place {
  kind
  name
  region
  country
  credit
  location {
    latitude
    longitude
  }
  bounds {
    south
    west
    north
    east
  }
}`) as unknown as TypedDocumentString<FindPlaceQuery, FindPlaceQueryVariables>;
export const NeighboursDocument = new TypedDocumentString(`
    query Neighbours($bounds: BoundsInput!, $near: NearInput!) {
  searchShops(
    filter: {bounds: $bounds, near: $near, includeHidden: true}
    first: 9
  ) {
    edges {
      node {
        id
        name
        location {
          latitude
          longitude
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<NeighboursQuery, NeighboursQueryVariables>;