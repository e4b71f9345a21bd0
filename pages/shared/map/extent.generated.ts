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

export type ShopStatus =
  | 'COMING_SOON'
  | 'OPERATING'
  | 'PERMANENTLY_CLOSED'
  | 'TEMPORARILY_CLOSED';

export type ExtentQueryVariables = Exact<{
  bounds: BoundsInput;
  filter?: ShopFilter | null | undefined;
}>;


export type ExtentQuery = { shopClusters: Array<{ count: number, bounds: { south: number, west: number, north: number, east: number } }> };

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

export const ExtentDocument = new TypedDocumentString(`
    query Extent($bounds: BoundsInput!, $filter: ShopFilter) {
  shopClusters(bounds: $bounds, zoom: 4, filter: $filter) {
    count
    bounds {
      south
      west
      north
      east
    }
  }
}
    `) as unknown as TypedDocumentString<ExtentQuery, ExtentQueryVariables>;