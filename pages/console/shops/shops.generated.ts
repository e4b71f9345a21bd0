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

export type UpdateShopInput = {
  addCategoryIds?: Array<string | number> | null | undefined;
  address?: string | null | undefined;
  area?: string | null | undefined;
  attributes?: unknown;
  avgPrice?: number | null | undefined;
  categoryIds?: Array<string | number> | null | undefined;
  city?: string | null | undefined;
  country?: string | null | undefined;
  currency?: string | null | undefined;
  externalId?: string | null | undefined;
  hidden?: boolean | null | undefined;
  images?: Array<string> | null | undefined;
  location?: LocationInput | null | undefined;
  mergeAttributes?: unknown;
  name?: string | null | undefined;
  openHours?: string | null | undefined;
  phone?: string | null | undefined;
  postalCode?: string | null | undefined;
  rating?: number | null | undefined;
  region?: string | null | undefined;
  removeCategoryIds?: Array<string | number> | null | undefined;
  reviewCount?: number | null | undefined;
  soldCount?: number | null | undefined;
  source?: string | null | undefined;
  specialHours?: string | null | undefined;
  status?: ShopStatus | null | undefined;
  timeZone?: string | null | undefined;
  website?: string | null | undefined;
};

export type ShopPageQueryVariables = Exact<{
  filter: ShopFilter;
  orderBy?: ShopOrder | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type ShopPageQuery = { searchShops: { edges: Array<{ node: { id: string, name: string | null, address: string | null, city: string | null, region: string | null, country: string | null, rating: number | null, reviewCount: number | null, avgPrice: number | null, currency: string | null, hidden: boolean, locationAccuracy: LocationAccuracy | null, categories: Array<{ name: string }> } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type ShopCountQueryVariables = Exact<{
  filter: ShopFilter;
}>;


export type ShopCountQuery = { searchShops: { totalCount: number | null } };

export type ShopIdsQueryVariables = Exact<{
  filter: ShopFilter;
  orderBy?: ShopOrder | null | undefined;
  after?: string | null | undefined;
}>;


export type ShopIdsQuery = { searchShops: { edges: Array<{ node: { id: string } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type PlaceCountsQueryVariables = Exact<{
  filter: ShopFilter;
  city: boolean;
  region: boolean;
  country: boolean;
}>;


export type PlaceCountsQuery = { searchShops: { facets: { city?: Array<{ value: string, count: number }>, region?: Array<{ value: string, count: number }>, country?: Array<{ value: string, count: number }> } } };

export type ExistingShopsQueryVariables = Exact<{
  ids: Array<string | number> | string | number;
}>;


export type ExistingShopsQuery = { shops: Array<{ id: string } | null> };

export type UpdateShopsMutationVariables = Exact<{
  ids: Array<string | number> | string | number;
  input: UpdateShopInput;
}>;


export type UpdateShopsMutation = { updateShops: Array<{ id: string }> | null, lastAction: { id: string, shopCount: number } | null };

export type DeleteShopsMutationVariables = Exact<{
  ids: Array<string | number> | string | number;
}>;


export type DeleteShopsMutation = { deleteShops: Array<string> | null, lastAction: { id: string, shopCount: number } | null };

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

export const ShopPageDocument = new TypedDocumentString(`
    query ShopPage($filter: ShopFilter!, $orderBy: ShopOrder, $first: Int!, $after: String) {
  searchShops(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
    edges {
      node {
        id
        name
        address
        city
        region
        country
        rating
        reviewCount
        avgPrice
        currency
        hidden
        locationAccuracy
        categories {
          name
        }
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    `) as unknown as TypedDocumentString<ShopPageQuery, ShopPageQueryVariables>;
export const ShopCountDocument = new TypedDocumentString(`
    query ShopCount($filter: ShopFilter!) {
  searchShops(filter: $filter, first: 0) {
    totalCount
  }
}
    `) as unknown as TypedDocumentString<ShopCountQuery, ShopCountQueryVariables>;
export const ShopIdsDocument = new TypedDocumentString(`
    query ShopIds($filter: ShopFilter!, $orderBy: ShopOrder, $after: String) {
  searchShops(filter: $filter, orderBy: $orderBy, first: 100, after: $after) {
    edges {
      node {
        id
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    `) as unknown as TypedDocumentString<ShopIdsQuery, ShopIdsQueryVariables>;
export const PlaceCountsDocument = new TypedDocumentString(`
    query PlaceCounts($filter: ShopFilter!, $city: Boolean!, $region: Boolean!, $country: Boolean!) {
  searchShops(filter: $filter, first: 0) {
    facets {
      city: cities @include(if: $city) {
        value
        count
      }
      region: regions @include(if: $region) {
        value
        count
      }
      country: countries @include(if: $country) {
        value
        count
      }
    }
  }
}
    `) as unknown as TypedDocumentString<PlaceCountsQuery, PlaceCountsQueryVariables>;
export const ExistingShopsDocument = new TypedDocumentString(`
    query ExistingShops($ids: [ID!]!) {
  shops(ids: $ids) {
    id
  }
}
    `) as unknown as TypedDocumentString<ExistingShopsQuery, ExistingShopsQueryVariables>;
export const UpdateShopsDocument = new TypedDocumentString(`
    mutation UpdateShops($ids: [ID!]!, $input: UpdateShopInput!) {
  updateShops(ids: $ids, input: $input) {
    id
  }
  lastAction {
    id
    shopCount
  }
}
    `) as unknown as TypedDocumentString<UpdateShopsMutation, UpdateShopsMutationVariables>;
export const DeleteShopsDocument = new TypedDocumentString(`
    mutation DeleteShops($ids: [ID!]!) {
  deleteShops(ids: $ids)
  lastAction {
    id
    shopCount
  }
}
    `) as unknown as TypedDocumentString<DeleteShopsMutation, DeleteShopsMutationVariables>;