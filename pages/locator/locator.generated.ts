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

export type DayRule =
  | 'HOLIDAY'
  | 'SPECIAL'
  | 'USUAL';

export type LocationAccuracy =
  | 'ADDRESS'
  | 'GIVEN'
  | 'TOWN';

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

export type ShopFilter = {
  attributes?: unknown;
  bounds?: BoundsInput | null | undefined;
  categoryId?: string | number | null | undefined;
  categoryIds?: Array<string | number> | null | undefined;
  city?: string | null | undefined;
  country?: string | null | undefined;
  excludeCategoryIds?: Array<string | number> | null | undefined;
  externalId?: string | null | undefined;
  hasLocation?: boolean | null | undefined;
  hidden?: boolean | null | undefined;
  includeHidden?: boolean | null | undefined;
  locationAccuracy?: LocationAccuracy | null | undefined;
  maxPrice?: number | null | undefined;
  minPrice?: number | null | undefined;
  minRating?: number | null | undefined;
  near?: NearInput | null | undefined;
  openAt?: string | null | undefined;
  postalCode?: string | null | undefined;
  query?: string | null | undefined;
  region?: string | null | undefined;
  source?: string | null | undefined;
  status?: Array<ShopStatus> | null | undefined;
  text?: string | null | undefined;
  updatedSince?: string | null | undefined;
};

export type ShopOrder =
  | 'DISTANCE_ASC'
  | 'NAME_ASC'
  | 'PRICE_ASC'
  | 'PRICE_DESC'
  | 'RATING_DESC'
  | 'RELEVANCE'
  | 'REVIEWS_DESC';

export type ShopStatus =
  | 'COMING_SOON'
  | 'OPERATING'
  | 'PERMANENTLY_CLOSED'
  | 'TEMPORARILY_CLOSED';

export type CatalogueQueryVariables = Exact<{
  now: string;
}>;


export type CatalogueQuery = { categories: Array<{ id: string, name: string }>, sample: { edges: Array<{ node: { isOpen: boolean | null } }> } };

export type SuggestionsQueryVariables = Exact<{
  typed: string;
  filter: ShopFilter;
  hasFocus: boolean;
  near?: LocationInput | null | undefined;
  nearby?: ShopFilter | null | undefined;
}>;


export type SuggestionsQuery = { places: Array<{ name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } }>, nearest?: { edges: Array<{ node: { id: string, name: string | null, city: string | null } }> }, searchShops: { edges: Array<{ node: { id: string, name: string | null, city: string | null } }> } };

export type InterpretQueryVariables = Exact<{
  text: string;
  near?: LocationInput | null | undefined;
}>;


export type InterpretQuery = { interpret: { query: string | null, place: { kind: PlaceKind, countryCode: string | null, credit: string | null, name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } } | null } };

export type CountQueryVariables = Exact<{
  filter: ShopFilter;
}>;


export type CountQuery = { searchShops: { totalCount: number | null } };

export type NearestQueryVariables = Exact<{
  filter: ShopFilter;
  first: number;
}>;


export type NearestQuery = { searchShops: { edges: Array<{ distanceMeters: number | null, node: { location: { latitude: number, longitude: number } | null } }> } };

export type ResultsQueryVariables = Exact<{
  filter: ShopFilter;
  orderBy?: ShopOrder | null | undefined;
  now: string;
  after?: string | null | undefined;
}>;


export type ResultsQuery = { searchShops: { totalCount: number | null, correctedQuery: string | null, edges: Array<{ distanceMeters: number | null, node: { id: string, name: string | null, address: string | null, city: string | null, region: string | null, rating: number | null, reviewCount: number | null, status: ShopStatus, locationAccuracy: LocationAccuracy | null, isOpen: boolean | null, categories: Array<{ name: string }>, location: { latitude: number, longitude: number } | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type CountsQueryVariables = Exact<{
  inAnyCategory: ShopFilter;
  openNow: ShopFilter;
}>;


export type CountsQuery = { inAnyCategory: { facets: { categories: Array<{ count: number, category: { id: string } }> } }, openNow: { totalCount: number | null } };

export type CardQueryVariables = Exact<{
  id: string | number;
  now: string;
}>;


export type CardQuery = { shop: { area: string | null, postalCode: string | null, country: string | null, phone: string | null, website: string | null, openHours: string | null, specialHours: string | null, id: string, name: string | null, address: string | null, city: string | null, region: string | null, rating: number | null, reviewCount: number | null, status: ShopStatus, locationAccuracy: LocationAccuracy | null, isOpen: boolean | null, days: Array<{ date: string, day: number, known: boolean, rule: DayRule, holiday: string | null, periods: Array<{ day: number, from: number, to: number, known: boolean, openEnd: boolean }> }> | null, categories: Array<{ name: string }>, location: { latitude: number, longitude: number } | null } | null };

export type PlaceFragment = { name: string, region: string | null, country: string | null, shopCount: number, location: { latitude: number, longitude: number } };

export type SuggestedFragment = { edges: Array<{ node: { id: string, name: string | null, city: string | null } }> };

export type ShopSummaryFragment = { id: string, name: string | null, address: string | null, city: string | null, region: string | null, rating: number | null, reviewCount: number | null, status: ShopStatus, locationAccuracy: LocationAccuracy | null, isOpen: boolean | null, categories: Array<{ name: string }>, location: { latitude: number, longitude: number } | null };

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
export const PlaceFragmentDoc = new TypedDocumentString(`
    fragment Place on Place {
  name
  region
  country
  shopCount
  location {
    latitude
    longitude
  }
}
    `, {"fragmentName":"Place"}) as unknown as TypedDocumentString<PlaceFragment, unknown>;
export const SuggestedFragmentDoc = new TypedDocumentString(`
    fragment Suggested on ShopConnection {
  edges {
    node {
      id
      name
      city
    }
  }
}
    `, {"fragmentName":"Suggested"}) as unknown as TypedDocumentString<SuggestedFragment, unknown>;
export const ShopSummaryFragmentDoc = new TypedDocumentString(`
    fragment ShopSummary on Shop {
  id
  name
  address
  city
  region
  rating
  reviewCount
  status
  locationAccuracy
  isOpen(at: $now)
  categories {
    name
  }
  location {
    latitude
    longitude
  }
}
    `, {"fragmentName":"ShopSummary"}) as unknown as TypedDocumentString<ShopSummaryFragment, unknown>;
export const CatalogueDocument = new TypedDocumentString(`
    query Catalogue($now: DateTime!) {
  categories {
    id
    name
  }
  sample: searchShops {
    edges {
      node {
        isOpen(at: $now)
      }
    }
  }
}
    `) as unknown as TypedDocumentString<CatalogueQuery, CatalogueQueryVariables>;
export const SuggestionsDocument = new TypedDocumentString(`
    query Suggestions($typed: String!, $filter: ShopFilter!, $hasFocus: Boolean!, $near: LocationInput, $nearby: ShopFilter) {
  places(query: $typed, near: $near, first: 4) {
    ...Place
  }
  nearest: searchShops(filter: $nearby, first: 3) @include(if: $hasFocus) {
    ...Suggested
  }
  searchShops(filter: $filter, first: 4) {
    ...Suggested
  }
}
    fragment Place on Place {
  name
  region
  country
  shopCount
  location {
    latitude
    longitude
  }
}
fragment Suggested on ShopConnection {
  edges {
    node {
      id
      name
      city
    }
  }
}`) as unknown as TypedDocumentString<SuggestionsQuery, SuggestionsQueryVariables>;
export const InterpretDocument = new TypedDocumentString(`
    query Interpret($text: String!, $near: LocationInput) {
  interpret(text: $text, near: $near) {
    query
    place {
      ...Place
      kind
      countryCode
      credit
    }
  }
}
    fragment Place on Place {
  name
  region
  country
  shopCount
  location {
    latitude
    longitude
  }
}`) as unknown as TypedDocumentString<InterpretQuery, InterpretQueryVariables>;
export const CountDocument = new TypedDocumentString(`
    query Count($filter: ShopFilter!) {
  searchShops(filter: $filter, first: 0) {
    totalCount
  }
}
    `) as unknown as TypedDocumentString<CountQuery, CountQueryVariables>;
export const NearestDocument = new TypedDocumentString(`
    query Nearest($filter: ShopFilter!, $first: Int!) {
  searchShops(filter: $filter, first: $first) {
    edges {
      distanceMeters
      node {
        location {
          latitude
          longitude
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<NearestQuery, NearestQueryVariables>;
export const ResultsDocument = new TypedDocumentString(`
    query Results($filter: ShopFilter!, $orderBy: ShopOrder, $now: DateTime!, $after: String) {
  searchShops(filter: $filter, orderBy: $orderBy, after: $after) {
    totalCount
    correctedQuery
    edges {
      distanceMeters
      node {
        ...ShopSummary
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment ShopSummary on Shop {
  id
  name
  address
  city
  region
  rating
  reviewCount
  status
  locationAccuracy
  isOpen(at: $now)
  categories {
    name
  }
  location {
    latitude
    longitude
  }
}`) as unknown as TypedDocumentString<ResultsQuery, ResultsQueryVariables>;
export const CountsDocument = new TypedDocumentString(`
    query Counts($inAnyCategory: ShopFilter!, $openNow: ShopFilter!) {
  inAnyCategory: searchShops(filter: $inAnyCategory, first: 0) {
    facets {
      categories(first: 200) {
        count
        category {
          id
        }
      }
    }
  }
  openNow: searchShops(filter: $openNow, first: 0) {
    totalCount
  }
}
    `) as unknown as TypedDocumentString<CountsQuery, CountsQueryVariables>;
export const CardDocument = new TypedDocumentString(`
    query Card($id: ID!, $now: DateTime!) {
  shop(id: $id) {
    ...ShopSummary
    area
    postalCode
    country
    phone
    website
    openHours
    specialHours
    days(from: $now) {
      date
      day
      known
      rule
      holiday
      periods {
        day
        from
        to
        known
        openEnd
      }
    }
  }
}
    fragment ShopSummary on Shop {
  id
  name
  address
  city
  region
  rating
  reviewCount
  status
  locationAccuracy
  isOpen(at: $now)
  categories {
    name
  }
  location {
    latitude
    longitude
  }
}`) as unknown as TypedDocumentString<CardQuery, CardQueryVariables>;