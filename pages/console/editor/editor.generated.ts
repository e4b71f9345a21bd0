/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
export type CreateShopInput = {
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
  name: string;
  openHours?: string | null | undefined;
  phone?: string | null | undefined;
  postalCode?: string | null | undefined;
  rating?: number | null | undefined;
  region?: string | null | undefined;
  reviewCount?: number | null | undefined;
  soldCount?: number | null | undefined;
  source?: string | null | undefined;
  specialHours?: string | null | undefined;
  status?: ShopStatus | null | undefined;
  timeZone?: string | null | undefined;
  website?: string | null | undefined;
};

export type LocationAccuracy =
  | 'ADDRESS'
  | 'GIVEN'
  | 'TOWN';

export type LocationInput = {
  latitude: number;
  longitude: number;
};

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

export type ShopQueryVariables = Exact<{
  id: string | number;
}>;


export type ShopQuery = { shop: { id: string, version: number, name: string | null, address: string | null, area: string | null, city: string | null, region: string | null, postalCode: string | null, country: string | null, locationAccuracy: LocationAccuracy | null, phone: string | null, website: string | null, images: Array<string>, openHours: string | null, specialHours: string | null, status: ShopStatus, timeZone: string | null, avgPrice: number | null, currency: string | null, rating: number | null, reviewCount: number | null, soldCount: number | null, attributes: unknown, hidden: boolean, source: string | null, externalId: string | null, categories: Array<{ id: string }>, location: { latitude: number, longitude: number } | null } | null };

export type ShopFragment = { id: string, version: number, name: string | null, address: string | null, area: string | null, city: string | null, region: string | null, postalCode: string | null, country: string | null, locationAccuracy: LocationAccuracy | null, phone: string | null, website: string | null, images: Array<string>, openHours: string | null, specialHours: string | null, status: ShopStatus, timeZone: string | null, avgPrice: number | null, currency: string | null, rating: number | null, reviewCount: number | null, soldCount: number | null, attributes: unknown, hidden: boolean, source: string | null, externalId: string | null, categories: Array<{ id: string }>, location: { latitude: number, longitude: number } | null };

export type UnderstoodHoursQueryVariables = Exact<{
  text: string;
  special: boolean;
  from: string;
}>;


export type UnderstoodHoursQuery = { weeklyHours?: Array<{ day: number, from: number, to: number, known: boolean, openEnd: boolean }> | null, datedHours: Array<{ date: string, day: number, known: boolean, periods: Array<{ day: number, from: number, to: number, known: boolean, openEnd: boolean }> }> | null };

export type PeriodFragment = { day: number, from: number, to: number, known: boolean, openEnd: boolean };

export type CreateShopMutationVariables = Exact<{
  input: CreateShopInput;
  key: string;
}>;


export type CreateShopMutation = { createShop: { id: string, version: number, name: string | null, address: string | null, area: string | null, city: string | null, region: string | null, postalCode: string | null, country: string | null, locationAccuracy: LocationAccuracy | null, phone: string | null, website: string | null, images: Array<string>, openHours: string | null, specialHours: string | null, status: ShopStatus, timeZone: string | null, avgPrice: number | null, currency: string | null, rating: number | null, reviewCount: number | null, soldCount: number | null, attributes: unknown, hidden: boolean, source: string | null, externalId: string | null, categories: Array<{ id: string }>, location: { latitude: number, longitude: number } | null } | null };

export type UpdateShopMutationVariables = Exact<{
  id: string | number;
  input: UpdateShopInput;
  expectedVersion: number;
}>;


export type UpdateShopMutation = { updateShop: { id: string, version: number, name: string | null, address: string | null, area: string | null, city: string | null, region: string | null, postalCode: string | null, country: string | null, locationAccuracy: LocationAccuracy | null, phone: string | null, website: string | null, images: Array<string>, openHours: string | null, specialHours: string | null, status: ShopStatus, timeZone: string | null, avgPrice: number | null, currency: string | null, rating: number | null, reviewCount: number | null, soldCount: number | null, attributes: unknown, hidden: boolean, source: string | null, externalId: string | null, categories: Array<{ id: string }>, location: { latitude: number, longitude: number } | null } | null };

export type DeleteShopMutationVariables = Exact<{
  id: string | number;
  expectedVersion: number;
}>;


export type DeleteShopMutation = { deleteShop: string | null, lastAction: { id: string } | null };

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
export const ShopFragmentDoc = new TypedDocumentString(`
    fragment Shop on Shop {
  id
  version
  name
  categories {
    id
  }
  address
  area
  city
  region
  postalCode
  country
  location {
    latitude
    longitude
  }
  locationAccuracy
  phone
  website
  images
  openHours
  specialHours
  status
  timeZone
  avgPrice
  currency
  rating
  reviewCount
  soldCount
  attributes
  hidden
  source
  externalId
}
    `, {"fragmentName":"Shop"}) as unknown as TypedDocumentString<ShopFragment, unknown>;
export const PeriodFragmentDoc = new TypedDocumentString(`
    fragment Period on OpenPeriod {
  day
  from
  to
  known
  openEnd
}
    `, {"fragmentName":"Period"}) as unknown as TypedDocumentString<PeriodFragment, unknown>;
export const ShopDocument = new TypedDocumentString(`
    query Shop($id: ID!) {
  shop(id: $id) {
    ...Shop
  }
}
    fragment Shop on Shop {
  id
  version
  name
  categories {
    id
  }
  address
  area
  city
  region
  postalCode
  country
  location {
    latitude
    longitude
  }
  locationAccuracy
  phone
  website
  images
  openHours
  specialHours
  status
  timeZone
  avgPrice
  currency
  rating
  reviewCount
  soldCount
  attributes
  hidden
  source
  externalId
}`) as unknown as TypedDocumentString<ShopQuery, ShopQueryVariables>;
export const UnderstoodHoursDocument = new TypedDocumentString(`
    query UnderstoodHours($text: String!, $special: Boolean!, $from: DateTime!) {
  weeklyHours(text: $text) @skip(if: $special) {
    ...Period
  }
  datedHours(text: $text, special: $special, from: $from) {
    date
    day
    known
    periods {
      ...Period
    }
  }
}
    fragment Period on OpenPeriod {
  day
  from
  to
  known
  openEnd
}`) as unknown as TypedDocumentString<UnderstoodHoursQuery, UnderstoodHoursQueryVariables>;
export const CreateShopDocument = new TypedDocumentString(`
    mutation CreateShop($input: CreateShopInput!, $key: String!) {
  createShop(input: $input, idempotencyKey: $key) {
    ...Shop
  }
}
    fragment Shop on Shop {
  id
  version
  name
  categories {
    id
  }
  address
  area
  city
  region
  postalCode
  country
  location {
    latitude
    longitude
  }
  locationAccuracy
  phone
  website
  images
  openHours
  specialHours
  status
  timeZone
  avgPrice
  currency
  rating
  reviewCount
  soldCount
  attributes
  hidden
  source
  externalId
}`) as unknown as TypedDocumentString<CreateShopMutation, CreateShopMutationVariables>;
export const UpdateShopDocument = new TypedDocumentString(`
    mutation UpdateShop($id: ID!, $input: UpdateShopInput!, $expectedVersion: Int!) {
  updateShop(id: $id, input: $input, expectedVersion: $expectedVersion) {
    ...Shop
  }
}
    fragment Shop on Shop {
  id
  version
  name
  categories {
    id
  }
  address
  area
  city
  region
  postalCode
  country
  location {
    latitude
    longitude
  }
  locationAccuracy
  phone
  website
  images
  openHours
  specialHours
  status
  timeZone
  avgPrice
  currency
  rating
  reviewCount
  soldCount
  attributes
  hidden
  source
  externalId
}`) as unknown as TypedDocumentString<UpdateShopMutation, UpdateShopMutationVariables>;
export const DeleteShopDocument = new TypedDocumentString(`
    mutation DeleteShop($id: ID!, $expectedVersion: Int!) {
  deleteShop(id: $id, expectedVersion: $expectedVersion)
  lastAction {
    id
  }
}
    `) as unknown as TypedDocumentString<DeleteShopMutation, DeleteShopMutationVariables>;