import type { GraphQLResolveInfo, GraphQLScalarType, GraphQLScalarTypeConfig } from 'graphql';
import type { Shop as ShopModel, Category as CategoryModel } from '../catalog/tables.js';
import type { Key as KeyModel } from '../catalog/keys.js';
import type { ListedAction as ListedActionModel, ListedRevision as ListedRevisionModel, Connection as ConnectionModel, Edge as EdgeModel, FoundCluster as FoundClusterModel } from './models.js';
import type { ImportRecord as ImportRecordModel } from '../catalog/history/tables.js';
import type { Filter as FilterModel } from '../search/filters.js';
import type { Change as ChangeModel } from '../catalog/feed/page.js';
import type { Place as PlaceModel } from '../search/places/place.js';
import type { Context } from './context.js';
export type Maybe<T> = T | null;
export type InputMaybe<T> = Maybe<T>;
export type Omit<T, K extends keyof T> = Pick<T, Exclude<keyof T, K>>;
export type RequireFields<T, K extends keyof T> = Omit<T, K> & { [P in K]-?: NonNullable<T[P]> };
/** All built-in and custom scalars, mapped to their actual values */
export type Scalars = {
  ID: { input: string; output: string; }
  String: { input: string; output: string; }
  Boolean: { input: boolean; output: boolean; }
  Int: { input: number; output: number; }
  Float: { input: number; output: number; }
  DateTime: { input: Date; output: Date; }
  JSON: { input: unknown; output: unknown; }
};

export type Action = {
  __typename?: 'Action';
  at: Scalars['DateTime']['output'];
  author: Scalars['String']['output'];
  categories: Array<CategoryChange>;
  categoryCount: Scalars['Int']['output'];
  fields: Array<Scalars['String']['output']>;
  file?: Maybe<Scalars['String']['output']>;
  id: Scalars['ID']['output'];
  importId?: Maybe<Scalars['ID']['output']>;
  keptCategoryCount: Scalars['Int']['output'];
  keptCount: Scalars['Int']['output'];
  kinds: Array<RevisionKind>;
  latest: Array<Revision>;
  shopCount: Scalars['Int']['output'];
  undoes?: Maybe<Scalars['ID']['output']>;
  undoneAt?: Maybe<Scalars['DateTime']['output']>;
};

export type ActionConnection = {
  __typename?: 'ActionConnection';
  edges: Array<ActionEdge>;
  pageInfo: PageInfo;
};

export type ActionEdge = {
  __typename?: 'ActionEdge';
  cursor: Scalars['String']['output'];
  node: Action;
};

export type Ban = {
  __typename?: 'Ban';
  client: Scalars['String']['output'];
  reason: BanReason;
  until: Scalars['DateTime']['output'];
};

export type BanReason =
  | 'MISSING_IDS'
  | 'WRONG_TOKENS';

export type Bounds = {
  __typename?: 'Bounds';
  east: Scalars['Float']['output'];
  north: Scalars['Float']['output'];
  south: Scalars['Float']['output'];
  west: Scalars['Float']['output'];
};

export type BoundsInput = {
  east: Scalars['Float']['input'];
  north: Scalars['Float']['input'];
  south: Scalars['Float']['input'];
  west: Scalars['Float']['input'];
};

export type Category = {
  __typename?: 'Category';
  icon?: Maybe<Scalars['String']['output']>;
  id: Scalars['ID']['output'];
  name: Scalars['String']['output'];
  shopCount: Scalars['Int']['output'];
  sort: Scalars['Int']['output'];
};

export type CategoryChange = {
  __typename?: 'CategoryChange';
  categoryId: Scalars['ID']['output'];
  changes: Array<FieldChange>;
  kind: RevisionKind;
  name: Scalars['String']['output'];
};

export type CategoryCount = {
  __typename?: 'CategoryCount';
  category: Category;
  count: Scalars['Int']['output'];
};

export type Change = {
  __typename?: 'Change';
  shop?: Maybe<Shop>;
  shopId: Scalars['ID']['output'];
};

export type ChangePage = {
  __typename?: 'ChangePage';
  cursor: Scalars['String']['output'];
  hasMore: Scalars['Boolean']['output'];
  items: Array<Change>;
};

export type Cluster = {
  __typename?: 'Cluster';
  bounds: Bounds;
  count: Scalars['Int']['output'];
  location: Location;
  shop?: Maybe<Shop>;
};

export type CreateCategoryInput = {
  icon?: InputMaybe<Scalars['String']['input']>;
  name: Scalars['String']['input'];
  sort?: InputMaybe<Scalars['Int']['input']>;
};

export type CreateShopInput = {
  address?: InputMaybe<Scalars['String']['input']>;
  area?: InputMaybe<Scalars['String']['input']>;
  attributes?: InputMaybe<Scalars['JSON']['input']>;
  avgPrice?: InputMaybe<Scalars['Float']['input']>;
  categoryIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  city?: InputMaybe<Scalars['String']['input']>;
  country?: InputMaybe<Scalars['String']['input']>;
  currency?: InputMaybe<Scalars['String']['input']>;
  externalId?: InputMaybe<Scalars['String']['input']>;
  hidden?: InputMaybe<Scalars['Boolean']['input']>;
  images?: InputMaybe<Array<Scalars['String']['input']>>;
  location?: InputMaybe<LocationInput>;
  name: Scalars['String']['input'];
  openHours?: InputMaybe<Scalars['String']['input']>;
  phone?: InputMaybe<Scalars['String']['input']>;
  postalCode?: InputMaybe<Scalars['String']['input']>;
  rating?: InputMaybe<Scalars['Float']['input']>;
  region?: InputMaybe<Scalars['String']['input']>;
  reviewCount?: InputMaybe<Scalars['Int']['input']>;
  soldCount?: InputMaybe<Scalars['Int']['input']>;
  source?: InputMaybe<Scalars['String']['input']>;
  specialHours?: InputMaybe<Scalars['String']['input']>;
  status?: InputMaybe<ShopStatus>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
  website?: InputMaybe<Scalars['String']['input']>;
};

export type DayRule =
  | 'HOLIDAY'
  | 'SPECIAL'
  | 'USUAL';

export type Facets = {
  __typename?: 'Facets';
  categories: Array<CategoryCount>;
  cities: Array<ValueCount>;
  countries: Array<ValueCount>;
  regions: Array<ValueCount>;
};


export type FacetsCategoriesArgs = {
  first?: InputMaybe<Scalars['Int']['input']>;
};


export type FacetsCitiesArgs = {
  first?: InputMaybe<Scalars['Int']['input']>;
};


export type FacetsCountriesArgs = {
  first?: InputMaybe<Scalars['Int']['input']>;
};


export type FacetsRegionsArgs = {
  first?: InputMaybe<Scalars['Int']['input']>;
};

export type FieldChange = {
  __typename?: 'FieldChange';
  after?: Maybe<Scalars['JSON']['output']>;
  before?: Maybe<Scalars['JSON']['output']>;
  field: Scalars['String']['output'];
};

export type HotKey = {
  __typename?: 'HotKey';
  key: Scalars['String']['output'];
  readsPerSecond: Scalars['Int']['output'];
};

export type Import = {
  __typename?: 'Import';
  actionId?: Maybe<Scalars['ID']['output']>;
  at: Scalars['DateTime']['output'];
  created: Scalars['Int']['output'];
  deleted: Scalars['Int']['output'];
  file: Scalars['String']['output'];
  finished: Scalars['Boolean']['output'];
  id: Scalars['ID']['output'];
  keptCount: Scalars['Int']['output'];
  source: Scalars['String']['output'];
  startedBy: Scalars['String']['output'];
  undoneAt?: Maybe<Scalars['DateTime']['output']>;
  updated: Scalars['Int']['output'];
};

export type Interpretation = {
  __typename?: 'Interpretation';
  place?: Maybe<Place>;
  query?: Maybe<Scalars['String']['output']>;
};

export type Key = {
  __typename?: 'Key';
  createdAt: Scalars['DateTime']['output'];
  id: Scalars['ID']['output'];
  name: Scalars['String']['output'];
  role: Role;
};

export type Location = {
  __typename?: 'Location';
  latitude: Scalars['Float']['output'];
  longitude: Scalars['Float']['output'];
};

export type LocationAccuracy =
  | 'ADDRESS'
  | 'GIVEN'
  | 'TOWN';

export type LocationInput = {
  latitude: Scalars['Float']['input'];
  longitude: Scalars['Float']['input'];
};

export type Mutation = {
  __typename?: 'Mutation';
  createCategory?: Maybe<Category>;
  createKey?: Maybe<NewKey>;
  createShop?: Maybe<Shop>;
  deleteCategory?: Maybe<Scalars['ID']['output']>;
  deleteShop?: Maybe<Scalars['ID']['output']>;
  deleteShops?: Maybe<Array<Scalars['ID']['output']>>;
  findPositions?: Maybe<PositionsStep>;
  lastAction?: Maybe<Action>;
  liftBan?: Maybe<Scalars['Boolean']['output']>;
  purgeCache?: Maybe<Scalars['Boolean']['output']>;
  purgeShop?: Maybe<Scalars['ID']['output']>;
  revert?: Maybe<Shop>;
  revokeKey?: Maybe<Scalars['ID']['output']>;
  undo?: Maybe<Undone>;
  updateCategory?: Maybe<Category>;
  updateShop?: Maybe<Shop>;
  updateShops?: Maybe<Array<Shop>>;
};


export type MutationCreateCategoryArgs = {
  input: CreateCategoryInput;
};


export type MutationCreateKeyArgs = {
  name: Scalars['String']['input'];
  role: Role;
};


export type MutationCreateShopArgs = {
  idempotencyKey?: InputMaybe<Scalars['String']['input']>;
  input: CreateShopInput;
};


export type MutationDeleteCategoryArgs = {
  id: Scalars['ID']['input'];
};


export type MutationDeleteShopArgs = {
  expectedVersion?: InputMaybe<Scalars['Int']['input']>;
  id: Scalars['ID']['input'];
};


export type MutationDeleteShopsArgs = {
  ids: Array<Scalars['ID']['input']>;
};


export type MutationFindPositionsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  refine?: InputMaybe<Scalars['Boolean']['input']>;
};


export type MutationLiftBanArgs = {
  client: Scalars['String']['input'];
};


export type MutationPurgeShopArgs = {
  id: Scalars['ID']['input'];
};


export type MutationRevertArgs = {
  revisionId: Scalars['ID']['input'];
};


export type MutationRevokeKeyArgs = {
  id: Scalars['ID']['input'];
};


export type MutationUndoArgs = {
  actionId: Scalars['ID']['input'];
};


export type MutationUpdateCategoryArgs = {
  id: Scalars['ID']['input'];
  input: UpdateCategoryInput;
};


export type MutationUpdateShopArgs = {
  expectedVersion?: InputMaybe<Scalars['Int']['input']>;
  id: Scalars['ID']['input'];
  input: UpdateShopInput;
};


export type MutationUpdateShopsArgs = {
  ids: Array<Scalars['ID']['input']>;
  input: UpdateShopInput;
};

export type NearInput = {
  latitude: Scalars['Float']['input'];
  longitude: Scalars['Float']['input'];
  radiusMeters?: InputMaybe<Scalars['Float']['input']>;
};

export type NewKey = {
  __typename?: 'NewKey';
  key: Key;
  token: Scalars['String']['output'];
};

export type OpenPeriod = {
  __typename?: 'OpenPeriod';
  day: Scalars['Int']['output'];
  from: Scalars['Int']['output'];
  known: Scalars['Boolean']['output'];
  openEnd: Scalars['Boolean']['output'];
  to: Scalars['Int']['output'];
};

export type PageInfo = {
  __typename?: 'PageInfo';
  endCursor?: Maybe<Scalars['String']['output']>;
  hasNextPage: Scalars['Boolean']['output'];
  hasPreviousPage: Scalars['Boolean']['output'];
  startCursor?: Maybe<Scalars['String']['output']>;
};

export type Place = {
  __typename?: 'Place';
  bounds?: Maybe<Bounds>;
  country?: Maybe<Scalars['String']['output']>;
  countryCode?: Maybe<Scalars['String']['output']>;
  credit?: Maybe<Scalars['String']['output']>;
  kind: PlaceKind;
  location: Location;
  name: Scalars['String']['output'];
  region?: Maybe<Scalars['String']['output']>;
  shopCount: Scalars['Int']['output'];
};

export type PlaceKind =
  | 'ADDRESS'
  | 'COUNTRY'
  | 'POSTCODE'
  | 'REGION'
  | 'TOWN';

export type PositionsStep = {
  __typename?: 'PositionsStep';
  actionId?: Maybe<Scalars['ID']['output']>;
  atAddress: Scalars['Int']['output'];
  atTown: Scalars['Int']['output'];
  cursor: Scalars['String']['output'];
  failed: Scalars['Int']['output'];
  notFound: Scalars['Int']['output'];
  problem?: Maybe<Scalars['String']['output']>;
  remaining: Scalars['Int']['output'];
  tried: Scalars['Int']['output'];
};

export type Query = {
  __typename?: 'Query';
  action?: Maybe<Action>;
  actions?: Maybe<ActionConnection>;
  authors?: Maybe<Array<Scalars['String']['output']>>;
  bans?: Maybe<Array<Ban>>;
  categories: Array<Category>;
  changes?: Maybe<ChangePage>;
  datedHours?: Maybe<Array<ShopDay>>;
  geocoderRate?: Maybe<Scalars['Float']['output']>;
  hotKeys?: Maybe<Array<HotKey>>;
  imports?: Maybe<Array<Import>>;
  interpret: Interpretation;
  keys?: Maybe<Array<Key>>;
  places: Array<Place>;
  revisions?: Maybe<RevisionConnection>;
  searchShops: ShopConnection;
  shop?: Maybe<Shop>;
  shopClusters: Array<Cluster>;
  shops: Array<Maybe<Shop>>;
  towns: Array<Place>;
  viewer?: Maybe<Viewer>;
  weeklyHours?: Maybe<Array<OpenPeriod>>;
};


export type QueryActionArgs = {
  id: Scalars['ID']['input'];
};


export type QueryActionsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  author?: InputMaybe<Scalars['String']['input']>;
  categoryId?: InputMaybe<Scalars['ID']['input']>;
  field?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  importId?: InputMaybe<Scalars['ID']['input']>;
  shopId?: InputMaybe<Scalars['ID']['input']>;
};


export type QueryChangesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
};


export type QueryDatedHoursArgs = {
  from: Scalars['DateTime']['input'];
  special?: InputMaybe<Scalars['Boolean']['input']>;
  text: Scalars['String']['input'];
};


export type QueryImportsArgs = {
  first?: InputMaybe<Scalars['Int']['input']>;
};


export type QueryInterpretArgs = {
  near?: InputMaybe<LocationInput>;
  text: Scalars['String']['input'];
};


export type QueryPlacesArgs = {
  first?: InputMaybe<Scalars['Int']['input']>;
  near?: InputMaybe<LocationInput>;
  query: Scalars['String']['input'];
};


export type QueryRevisionsArgs = {
  actionId?: InputMaybe<Scalars['ID']['input']>;
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  importId?: InputMaybe<Scalars['ID']['input']>;
  kept?: InputMaybe<Scalars['Boolean']['input']>;
  shopId?: InputMaybe<Scalars['ID']['input']>;
};


export type QuerySearchShopsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<ShopFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  orderBy?: InputMaybe<ShopOrder>;
};


export type QueryShopArgs = {
  id: Scalars['ID']['input'];
};


export type QueryShopClustersArgs = {
  bounds: BoundsInput;
  filter?: InputMaybe<ShopFilter>;
  zoom: Scalars['Int']['input'];
};


export type QueryShopsArgs = {
  ids: Array<Scalars['ID']['input']>;
};


export type QueryTownsArgs = {
  bounds: BoundsInput;
  first?: InputMaybe<Scalars['Int']['input']>;
};


export type QueryWeeklyHoursArgs = {
  text: Scalars['String']['input'];
};

export type Revision = {
  __typename?: 'Revision';
  actionId?: Maybe<Scalars['ID']['output']>;
  at: Scalars['DateTime']['output'];
  author: Scalars['String']['output'];
  changes: Array<FieldChange>;
  id: Scalars['ID']['output'];
  importId?: Maybe<Scalars['ID']['output']>;
  kind: RevisionKind;
  shopId: Scalars['ID']['output'];
  shopName?: Maybe<Scalars['String']['output']>;
  undone: Scalars['Boolean']['output'];
};

export type RevisionConnection = {
  __typename?: 'RevisionConnection';
  edges: Array<RevisionEdge>;
  pageInfo: PageInfo;
};

export type RevisionEdge = {
  __typename?: 'RevisionEdge';
  cursor: Scalars['String']['output'];
  node: Revision;
};

export type RevisionKind =
  | 'CREATED'
  | 'DELETED'
  | 'UPDATED';

export type Role =
  | 'ADMIN'
  | 'EDITOR'
  | 'READER';

export type Shop = {
  __typename?: 'Shop';
  address?: Maybe<Scalars['String']['output']>;
  area?: Maybe<Scalars['String']['output']>;
  attributes?: Maybe<Scalars['JSON']['output']>;
  avgPrice?: Maybe<Scalars['Float']['output']>;
  categories: Array<Category>;
  city?: Maybe<Scalars['String']['output']>;
  country?: Maybe<Scalars['String']['output']>;
  createdAt: Scalars['DateTime']['output'];
  currency?: Maybe<Scalars['String']['output']>;
  days?: Maybe<Array<ShopDay>>;
  externalId?: Maybe<Scalars['String']['output']>;
  hidden: Scalars['Boolean']['output'];
  id: Scalars['ID']['output'];
  images: Array<Scalars['String']['output']>;
  isOpen?: Maybe<Scalars['Boolean']['output']>;
  location?: Maybe<Location>;
  locationAccuracy?: Maybe<LocationAccuracy>;
  name?: Maybe<Scalars['String']['output']>;
  openHours?: Maybe<Scalars['String']['output']>;
  phone?: Maybe<Scalars['String']['output']>;
  postalCode?: Maybe<Scalars['String']['output']>;
  rating?: Maybe<Scalars['Float']['output']>;
  region?: Maybe<Scalars['String']['output']>;
  reviewCount?: Maybe<Scalars['Int']['output']>;
  soldCount?: Maybe<Scalars['Int']['output']>;
  source?: Maybe<Scalars['String']['output']>;
  specialHours?: Maybe<Scalars['String']['output']>;
  status: ShopStatus;
  timeZone?: Maybe<Scalars['String']['output']>;
  updatedAt: Scalars['DateTime']['output'];
  version: Scalars['Int']['output'];
  website?: Maybe<Scalars['String']['output']>;
  weeklyHours?: Maybe<Array<OpenPeriod>>;
};


export type ShopDaysArgs = {
  count?: InputMaybe<Scalars['Int']['input']>;
  from: Scalars['DateTime']['input'];
};


export type ShopIsOpenArgs = {
  at: Scalars['DateTime']['input'];
};

export type ShopConnection = {
  __typename?: 'ShopConnection';
  correctedQuery?: Maybe<Scalars['String']['output']>;
  edges: Array<ShopEdge>;
  facets: Facets;
  pageInfo: PageInfo;
  totalCount?: Maybe<Scalars['Int']['output']>;
};

export type ShopDay = {
  __typename?: 'ShopDay';
  date: Scalars['String']['output'];
  day: Scalars['Int']['output'];
  holiday?: Maybe<Scalars['String']['output']>;
  known: Scalars['Boolean']['output'];
  periods: Array<OpenPeriod>;
  rule: DayRule;
};

export type ShopEdge = {
  __typename?: 'ShopEdge';
  cursor: Scalars['String']['output'];
  distanceMeters?: Maybe<Scalars['Float']['output']>;
  node: Shop;
};

export type ShopFilter = {
  attributes?: InputMaybe<Scalars['JSON']['input']>;
  bounds?: InputMaybe<BoundsInput>;
  categoryId?: InputMaybe<Scalars['ID']['input']>;
  categoryIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  city?: InputMaybe<Scalars['String']['input']>;
  country?: InputMaybe<Scalars['String']['input']>;
  excludeCategoryIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  externalId?: InputMaybe<Scalars['String']['input']>;
  hasLocation?: InputMaybe<Scalars['Boolean']['input']>;
  hidden?: InputMaybe<Scalars['Boolean']['input']>;
  includeHidden?: InputMaybe<Scalars['Boolean']['input']>;
  locationAccuracy?: InputMaybe<LocationAccuracy>;
  maxPrice?: InputMaybe<Scalars['Float']['input']>;
  minPrice?: InputMaybe<Scalars['Float']['input']>;
  minRating?: InputMaybe<Scalars['Float']['input']>;
  near?: InputMaybe<NearInput>;
  openAt?: InputMaybe<Scalars['DateTime']['input']>;
  postalCode?: InputMaybe<Scalars['String']['input']>;
  query?: InputMaybe<Scalars['String']['input']>;
  region?: InputMaybe<Scalars['String']['input']>;
  source?: InputMaybe<Scalars['String']['input']>;
  status?: InputMaybe<Array<ShopStatus>>;
  text?: InputMaybe<Scalars['String']['input']>;
  updatedSince?: InputMaybe<Scalars['DateTime']['input']>;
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

export type Subscription = {
  __typename?: 'Subscription';
  categories: Array<Category>;
  lastChange: Scalars['String']['output'];
  searchShops: ShopConnection;
  shop?: Maybe<Shop>;
  shopClusters: Array<Cluster>;
  shops: Array<Maybe<Shop>>;
};


export type SubscriptionSearchShopsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<ShopFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  orderBy?: InputMaybe<ShopOrder>;
};


export type SubscriptionShopArgs = {
  id: Scalars['ID']['input'];
};


export type SubscriptionShopClustersArgs = {
  bounds: BoundsInput;
  filter?: InputMaybe<ShopFilter>;
  zoom: Scalars['Int']['input'];
};


export type SubscriptionShopsArgs = {
  ids: Array<Scalars['ID']['input']>;
};

export type Undone = {
  __typename?: 'Undone';
  kept: Scalars['Int']['output'];
  keptCategories: Scalars['Int']['output'];
  reverted: Scalars['Int']['output'];
};

export type UpdateCategoryInput = {
  icon?: InputMaybe<Scalars['String']['input']>;
  name?: InputMaybe<Scalars['String']['input']>;
  sort?: InputMaybe<Scalars['Int']['input']>;
};

export type UpdateShopInput = {
  addCategoryIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  address?: InputMaybe<Scalars['String']['input']>;
  area?: InputMaybe<Scalars['String']['input']>;
  attributes?: InputMaybe<Scalars['JSON']['input']>;
  avgPrice?: InputMaybe<Scalars['Float']['input']>;
  categoryIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  city?: InputMaybe<Scalars['String']['input']>;
  country?: InputMaybe<Scalars['String']['input']>;
  currency?: InputMaybe<Scalars['String']['input']>;
  externalId?: InputMaybe<Scalars['String']['input']>;
  hidden?: InputMaybe<Scalars['Boolean']['input']>;
  images?: InputMaybe<Array<Scalars['String']['input']>>;
  location?: InputMaybe<LocationInput>;
  mergeAttributes?: InputMaybe<Scalars['JSON']['input']>;
  name?: InputMaybe<Scalars['String']['input']>;
  openHours?: InputMaybe<Scalars['String']['input']>;
  phone?: InputMaybe<Scalars['String']['input']>;
  postalCode?: InputMaybe<Scalars['String']['input']>;
  rating?: InputMaybe<Scalars['Float']['input']>;
  region?: InputMaybe<Scalars['String']['input']>;
  removeCategoryIds?: InputMaybe<Array<Scalars['ID']['input']>>;
  reviewCount?: InputMaybe<Scalars['Int']['input']>;
  soldCount?: InputMaybe<Scalars['Int']['input']>;
  source?: InputMaybe<Scalars['String']['input']>;
  specialHours?: InputMaybe<Scalars['String']['input']>;
  status?: InputMaybe<ShopStatus>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
  website?: InputMaybe<Scalars['String']['input']>;
};

export type ValueCount = {
  __typename?: 'ValueCount';
  count: Scalars['Int']['output'];
  value: Scalars['String']['output'];
};

export type Viewer = {
  __typename?: 'Viewer';
  name: Scalars['String']['output'];
  role: Role;
};



export type ResolverTypeWrapper<T> = Promise<T> | T;


export type ResolverWithResolve<TResult, TParent, TContext, TArgs> = {
  resolve: ResolverFn<TResult, TParent, TContext, TArgs>;
};
export type Resolver<TResult, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>, TArgs = Record<PropertyKey, never>> = ResolverFn<TResult, TParent, TContext, TArgs> | ResolverWithResolve<TResult, TParent, TContext, TArgs>;

export type ResolverFn<TResult, TParent, TContext, TArgs> = (
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => Promise<TResult> | TResult;

export type SubscriptionSubscribeFn<TResult, TParent, TContext, TArgs> = (
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => AsyncIterable<TResult> | Promise<AsyncIterable<TResult>>;

export type SubscriptionResolveFn<TResult, TParent, TContext, TArgs> = (
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => TResult | Promise<TResult>;

export interface SubscriptionSubscriberObject<TResult, TKey extends string, TParent, TContext, TArgs> {
  subscribe: SubscriptionSubscribeFn<{ [key in TKey]: TResult }, TParent, TContext, TArgs>;
  resolve?: SubscriptionResolveFn<TResult, { [key in TKey]: TResult }, TContext, TArgs>;
}

export interface SubscriptionResolverObject<TResult, TParent, TContext, TArgs> {
  subscribe: SubscriptionSubscribeFn<any, TParent, TContext, TArgs>;
  resolve: SubscriptionResolveFn<TResult, any, TContext, TArgs>;
}

export type SubscriptionObject<TResult, TKey extends string, TParent, TContext, TArgs> =
  | SubscriptionSubscriberObject<TResult, TKey, TParent, TContext, TArgs>
  | SubscriptionResolverObject<TResult, TParent, TContext, TArgs>;

export type SubscriptionResolver<TResult, TKey extends string, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>, TArgs = Record<PropertyKey, never>> =
  | ((...args: any[]) => SubscriptionObject<TResult, TKey, TParent, TContext, TArgs>)
  | SubscriptionObject<TResult, TKey, TParent, TContext, TArgs>;

export type TypeResolveFn<TTypes, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>> = (
  parent: TParent,
  context: TContext,
  info: GraphQLResolveInfo
) => Maybe<TTypes> | Promise<Maybe<TTypes>>;

export type IsTypeOfResolverFn<T = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>> = (obj: T, context: TContext, info: GraphQLResolveInfo) => boolean | Promise<boolean>;

export type NextResolverFn<T> = () => Promise<T>;

export type DirectiveResolverFn<TResult = Record<PropertyKey, never>, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>, TArgs = Record<PropertyKey, never>> = (
  next: NextResolverFn<TResult>,
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => TResult | Promise<TResult>;





/** Mapping between all available schema types and the resolvers types */
export type ResolversTypes = {
  Action: ResolverTypeWrapper<ListedActionModel>;
  ActionConnection: ResolverTypeWrapper<Omit<ActionConnection, 'edges'> & { edges: Array<ResolversTypes['ActionEdge']> }>;
  ActionEdge: ResolverTypeWrapper<Omit<ActionEdge, 'node'> & { node: ResolversTypes['Action'] }>;
  Ban: ResolverTypeWrapper<Ban>;
  BanReason: BanReason;
  Boolean: ResolverTypeWrapper<Scalars['Boolean']['output']>;
  Bounds: ResolverTypeWrapper<Bounds>;
  BoundsInput: BoundsInput;
  Category: ResolverTypeWrapper<CategoryModel>;
  CategoryChange: ResolverTypeWrapper<CategoryChange>;
  CategoryCount: ResolverTypeWrapper<Omit<CategoryCount, 'category'> & { category: ResolversTypes['Category'] }>;
  Change: ResolverTypeWrapper<ChangeModel>;
  ChangePage: ResolverTypeWrapper<Omit<ChangePage, 'items'> & { items: Array<ResolversTypes['Change']> }>;
  Cluster: ResolverTypeWrapper<FoundClusterModel>;
  CreateCategoryInput: CreateCategoryInput;
  CreateShopInput: CreateShopInput;
  DateTime: ResolverTypeWrapper<Scalars['DateTime']['output']>;
  DayRule: DayRule;
  Facets: ResolverTypeWrapper<FilterModel>;
  FieldChange: ResolverTypeWrapper<FieldChange>;
  Float: ResolverTypeWrapper<Scalars['Float']['output']>;
  HotKey: ResolverTypeWrapper<HotKey>;
  ID: ResolverTypeWrapper<Scalars['ID']['output']>;
  Import: ResolverTypeWrapper<ImportRecordModel>;
  Int: ResolverTypeWrapper<Scalars['Int']['output']>;
  Interpretation: ResolverTypeWrapper<Omit<Interpretation, 'place'> & { place?: Maybe<ResolversTypes['Place']> }>;
  JSON: ResolverTypeWrapper<Scalars['JSON']['output']>;
  Key: ResolverTypeWrapper<KeyModel>;
  Location: ResolverTypeWrapper<Location>;
  LocationAccuracy: LocationAccuracy;
  LocationInput: LocationInput;
  Mutation: ResolverTypeWrapper<Record<PropertyKey, never>>;
  NearInput: NearInput;
  NewKey: ResolverTypeWrapper<Omit<NewKey, 'key'> & { key: ResolversTypes['Key'] }>;
  OpenPeriod: ResolverTypeWrapper<OpenPeriod>;
  PageInfo: ResolverTypeWrapper<PageInfo>;
  Place: ResolverTypeWrapper<PlaceModel>;
  PlaceKind: PlaceKind;
  PositionsStep: ResolverTypeWrapper<PositionsStep>;
  Query: ResolverTypeWrapper<Record<PropertyKey, never>>;
  Revision: ResolverTypeWrapper<ListedRevisionModel>;
  RevisionConnection: ResolverTypeWrapper<Omit<RevisionConnection, 'edges'> & { edges: Array<ResolversTypes['RevisionEdge']> }>;
  RevisionEdge: ResolverTypeWrapper<Omit<RevisionEdge, 'node'> & { node: ResolversTypes['Revision'] }>;
  RevisionKind: RevisionKind;
  Role: Role;
  Shop: ResolverTypeWrapper<ShopModel>;
  ShopConnection: ResolverTypeWrapper<ConnectionModel>;
  ShopDay: ResolverTypeWrapper<ShopDay>;
  ShopEdge: ResolverTypeWrapper<EdgeModel>;
  ShopFilter: ShopFilter;
  ShopOrder: ShopOrder;
  ShopStatus: ShopStatus;
  String: ResolverTypeWrapper<Scalars['String']['output']>;
  Subscription: ResolverTypeWrapper<Record<PropertyKey, never>>;
  Undone: ResolverTypeWrapper<Undone>;
  UpdateCategoryInput: UpdateCategoryInput;
  UpdateShopInput: UpdateShopInput;
  ValueCount: ResolverTypeWrapper<ValueCount>;
  Viewer: ResolverTypeWrapper<Viewer>;
};

/** Mapping between all available schema types and the resolvers parents */
export type ResolversParentTypes = {
  Action: ListedActionModel;
  ActionConnection: Omit<ActionConnection, 'edges'> & { edges: Array<ResolversParentTypes['ActionEdge']> };
  ActionEdge: Omit<ActionEdge, 'node'> & { node: ResolversParentTypes['Action'] };
  Ban: Ban;
  Boolean: Scalars['Boolean']['output'];
  Bounds: Bounds;
  BoundsInput: BoundsInput;
  Category: CategoryModel;
  CategoryChange: CategoryChange;
  CategoryCount: Omit<CategoryCount, 'category'> & { category: ResolversParentTypes['Category'] };
  Change: ChangeModel;
  ChangePage: Omit<ChangePage, 'items'> & { items: Array<ResolversParentTypes['Change']> };
  Cluster: FoundClusterModel;
  CreateCategoryInput: CreateCategoryInput;
  CreateShopInput: CreateShopInput;
  DateTime: Scalars['DateTime']['output'];
  Facets: FilterModel;
  FieldChange: FieldChange;
  Float: Scalars['Float']['output'];
  HotKey: HotKey;
  ID: Scalars['ID']['output'];
  Import: ImportRecordModel;
  Int: Scalars['Int']['output'];
  Interpretation: Omit<Interpretation, 'place'> & { place?: Maybe<ResolversParentTypes['Place']> };
  JSON: Scalars['JSON']['output'];
  Key: KeyModel;
  Location: Location;
  LocationInput: LocationInput;
  Mutation: Record<PropertyKey, never>;
  NearInput: NearInput;
  NewKey: Omit<NewKey, 'key'> & { key: ResolversParentTypes['Key'] };
  OpenPeriod: OpenPeriod;
  PageInfo: PageInfo;
  Place: PlaceModel;
  PositionsStep: PositionsStep;
  Query: Record<PropertyKey, never>;
  Revision: ListedRevisionModel;
  RevisionConnection: Omit<RevisionConnection, 'edges'> & { edges: Array<ResolversParentTypes['RevisionEdge']> };
  RevisionEdge: Omit<RevisionEdge, 'node'> & { node: ResolversParentTypes['Revision'] };
  Shop: ShopModel;
  ShopConnection: ConnectionModel;
  ShopDay: ShopDay;
  ShopEdge: EdgeModel;
  ShopFilter: ShopFilter;
  String: Scalars['String']['output'];
  Subscription: Record<PropertyKey, never>;
  Undone: Undone;
  UpdateCategoryInput: UpdateCategoryInput;
  UpdateShopInput: UpdateShopInput;
  ValueCount: ValueCount;
  Viewer: Viewer;
};

export type ActionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Action'] = ResolversParentTypes['Action']> = {
  at?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  author?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  categories?: Resolver<Array<ResolversTypes['CategoryChange']>, ParentType, ContextType>;
  categoryCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  fields?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  file?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  importId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  keptCategoryCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  keptCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  kinds?: Resolver<Array<ResolversTypes['RevisionKind']>, ParentType, ContextType>;
  latest?: Resolver<Array<ResolversTypes['Revision']>, ParentType, ContextType>;
  shopCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  undoes?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  undoneAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
};

export type ActionConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ActionConnection'] = ResolversParentTypes['ActionConnection']> = {
  edges?: Resolver<Array<ResolversTypes['ActionEdge']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
};

export type ActionEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ActionEdge'] = ResolversParentTypes['ActionEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Action'], ParentType, ContextType>;
};

export type BanResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Ban'] = ResolversParentTypes['Ban']> = {
  client?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  reason?: Resolver<ResolversTypes['BanReason'], ParentType, ContextType>;
  until?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
};

export type BoundsResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Bounds'] = ResolversParentTypes['Bounds']> = {
  east?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  north?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  south?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  west?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
};

export type CategoryResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Category'] = ResolversParentTypes['Category']> = {
  icon?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  shopCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  sort?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type CategoryChangeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['CategoryChange'] = ResolversParentTypes['CategoryChange']> = {
  categoryId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  changes?: Resolver<Array<ResolversTypes['FieldChange']>, ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['RevisionKind'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type CategoryCountResolvers<ContextType = Context, ParentType extends ResolversParentTypes['CategoryCount'] = ResolversParentTypes['CategoryCount']> = {
  category?: Resolver<ResolversTypes['Category'], ParentType, ContextType>;
  count?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type ChangeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Change'] = ResolversParentTypes['Change']> = {
  shop?: Resolver<Maybe<ResolversTypes['Shop']>, ParentType, ContextType>;
  shopId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
};

export type ChangePageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ChangePage'] = ResolversParentTypes['ChangePage']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  hasMore?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  items?: Resolver<Array<ResolversTypes['Change']>, ParentType, ContextType>;
};

export type ClusterResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Cluster'] = ResolversParentTypes['Cluster']> = {
  bounds?: Resolver<ResolversTypes['Bounds'], ParentType, ContextType>;
  count?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  location?: Resolver<ResolversTypes['Location'], ParentType, ContextType>;
  shop?: Resolver<Maybe<ResolversTypes['Shop']>, ParentType, ContextType>;
};

export interface DateTimeScalarConfig extends GraphQLScalarTypeConfig<ResolversTypes['DateTime'], any> {
  name: 'DateTime';
}

export type FacetsResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Facets'] = ResolversParentTypes['Facets']> = {
  categories?: Resolver<Array<ResolversTypes['CategoryCount']>, ParentType, ContextType, Partial<FacetsCategoriesArgs>>;
  cities?: Resolver<Array<ResolversTypes['ValueCount']>, ParentType, ContextType, Partial<FacetsCitiesArgs>>;
  countries?: Resolver<Array<ResolversTypes['ValueCount']>, ParentType, ContextType, Partial<FacetsCountriesArgs>>;
  regions?: Resolver<Array<ResolversTypes['ValueCount']>, ParentType, ContextType, Partial<FacetsRegionsArgs>>;
};

export type FieldChangeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['FieldChange'] = ResolversParentTypes['FieldChange']> = {
  after?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  before?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  field?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type HotKeyResolvers<ContextType = Context, ParentType extends ResolversParentTypes['HotKey'] = ResolversParentTypes['HotKey']> = {
  key?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  readsPerSecond?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type ImportResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Import'] = ResolversParentTypes['Import']> = {
  actionId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  at?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  created?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  deleted?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  file?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  finished?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  keptCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  source?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  startedBy?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  undoneAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  updated?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type InterpretationResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Interpretation'] = ResolversParentTypes['Interpretation']> = {
  place?: Resolver<Maybe<ResolversTypes['Place']>, ParentType, ContextType>;
  query?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export interface JsonScalarConfig extends GraphQLScalarTypeConfig<ResolversTypes['JSON'], any> {
  name: 'JSON';
}

export type KeyResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Key'] = ResolversParentTypes['Key']> = {
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  role?: Resolver<ResolversTypes['Role'], ParentType, ContextType>;
};

export type LocationResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Location'] = ResolversParentTypes['Location']> = {
  latitude?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  longitude?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
};

export type MutationResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Mutation'] = ResolversParentTypes['Mutation']> = {
  createCategory?: Resolver<Maybe<ResolversTypes['Category']>, ParentType, ContextType, RequireFields<MutationCreateCategoryArgs, 'input'>>;
  createKey?: Resolver<Maybe<ResolversTypes['NewKey']>, ParentType, ContextType, RequireFields<MutationCreateKeyArgs, 'name' | 'role'>>;
  createShop?: Resolver<Maybe<ResolversTypes['Shop']>, ParentType, ContextType, RequireFields<MutationCreateShopArgs, 'input'>>;
  deleteCategory?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType, RequireFields<MutationDeleteCategoryArgs, 'id'>>;
  deleteShop?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType, RequireFields<MutationDeleteShopArgs, 'id'>>;
  deleteShops?: Resolver<Maybe<Array<ResolversTypes['ID']>>, ParentType, ContextType, RequireFields<MutationDeleteShopsArgs, 'ids'>>;
  findPositions?: Resolver<Maybe<ResolversTypes['PositionsStep']>, ParentType, ContextType, RequireFields<MutationFindPositionsArgs, 'refine'>>;
  lastAction?: Resolver<Maybe<ResolversTypes['Action']>, ParentType, ContextType>;
  liftBan?: Resolver<Maybe<ResolversTypes['Boolean']>, ParentType, ContextType, RequireFields<MutationLiftBanArgs, 'client'>>;
  purgeCache?: Resolver<Maybe<ResolversTypes['Boolean']>, ParentType, ContextType>;
  purgeShop?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType, RequireFields<MutationPurgeShopArgs, 'id'>>;
  revert?: Resolver<Maybe<ResolversTypes['Shop']>, ParentType, ContextType, RequireFields<MutationRevertArgs, 'revisionId'>>;
  revokeKey?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType, RequireFields<MutationRevokeKeyArgs, 'id'>>;
  undo?: Resolver<Maybe<ResolversTypes['Undone']>, ParentType, ContextType, RequireFields<MutationUndoArgs, 'actionId'>>;
  updateCategory?: Resolver<Maybe<ResolversTypes['Category']>, ParentType, ContextType, RequireFields<MutationUpdateCategoryArgs, 'id' | 'input'>>;
  updateShop?: Resolver<Maybe<ResolversTypes['Shop']>, ParentType, ContextType, RequireFields<MutationUpdateShopArgs, 'id' | 'input'>>;
  updateShops?: Resolver<Maybe<Array<ResolversTypes['Shop']>>, ParentType, ContextType, RequireFields<MutationUpdateShopsArgs, 'ids' | 'input'>>;
};

export type NewKeyResolvers<ContextType = Context, ParentType extends ResolversParentTypes['NewKey'] = ResolversParentTypes['NewKey']> = {
  key?: Resolver<ResolversTypes['Key'], ParentType, ContextType>;
  token?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type OpenPeriodResolvers<ContextType = Context, ParentType extends ResolversParentTypes['OpenPeriod'] = ResolversParentTypes['OpenPeriod']> = {
  day?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  from?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  known?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  openEnd?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  to?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type PageInfoResolvers<ContextType = Context, ParentType extends ResolversParentTypes['PageInfo'] = ResolversParentTypes['PageInfo']> = {
  endCursor?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  hasNextPage?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  hasPreviousPage?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  startCursor?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type PlaceResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Place'] = ResolversParentTypes['Place']> = {
  bounds?: Resolver<Maybe<ResolversTypes['Bounds']>, ParentType, ContextType>;
  country?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  countryCode?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  credit?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['PlaceKind'], ParentType, ContextType>;
  location?: Resolver<ResolversTypes['Location'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  region?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  shopCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type PositionsStepResolvers<ContextType = Context, ParentType extends ResolversParentTypes['PositionsStep'] = ResolversParentTypes['PositionsStep']> = {
  actionId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  atAddress?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  atTown?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  failed?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  notFound?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  problem?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  remaining?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  tried?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type QueryResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Query'] = ResolversParentTypes['Query']> = {
  action?: Resolver<Maybe<ResolversTypes['Action']>, ParentType, ContextType, RequireFields<QueryActionArgs, 'id'>>;
  actions?: Resolver<Maybe<ResolversTypes['ActionConnection']>, ParentType, ContextType, RequireFields<QueryActionsArgs, 'first'>>;
  authors?: Resolver<Maybe<Array<ResolversTypes['String']>>, ParentType, ContextType>;
  bans?: Resolver<Maybe<Array<ResolversTypes['Ban']>>, ParentType, ContextType>;
  categories?: Resolver<Array<ResolversTypes['Category']>, ParentType, ContextType>;
  changes?: Resolver<Maybe<ResolversTypes['ChangePage']>, ParentType, ContextType, RequireFields<QueryChangesArgs, 'first'>>;
  datedHours?: Resolver<Maybe<Array<ResolversTypes['ShopDay']>>, ParentType, ContextType, RequireFields<QueryDatedHoursArgs, 'from' | 'special' | 'text'>>;
  geocoderRate?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  hotKeys?: Resolver<Maybe<Array<ResolversTypes['HotKey']>>, ParentType, ContextType>;
  imports?: Resolver<Maybe<Array<ResolversTypes['Import']>>, ParentType, ContextType, RequireFields<QueryImportsArgs, 'first'>>;
  interpret?: Resolver<ResolversTypes['Interpretation'], ParentType, ContextType, RequireFields<QueryInterpretArgs, 'text'>>;
  keys?: Resolver<Maybe<Array<ResolversTypes['Key']>>, ParentType, ContextType>;
  places?: Resolver<Array<ResolversTypes['Place']>, ParentType, ContextType, RequireFields<QueryPlacesArgs, 'first' | 'query'>>;
  revisions?: Resolver<Maybe<ResolversTypes['RevisionConnection']>, ParentType, ContextType, RequireFields<QueryRevisionsArgs, 'first'>>;
  searchShops?: Resolver<ResolversTypes['ShopConnection'], ParentType, ContextType, RequireFields<QuerySearchShopsArgs, 'first'>>;
  shop?: Resolver<Maybe<ResolversTypes['Shop']>, ParentType, ContextType, RequireFields<QueryShopArgs, 'id'>>;
  shopClusters?: Resolver<Array<ResolversTypes['Cluster']>, ParentType, ContextType, RequireFields<QueryShopClustersArgs, 'bounds' | 'zoom'>>;
  shops?: Resolver<Array<Maybe<ResolversTypes['Shop']>>, ParentType, ContextType, RequireFields<QueryShopsArgs, 'ids'>>;
  towns?: Resolver<Array<ResolversTypes['Place']>, ParentType, ContextType, RequireFields<QueryTownsArgs, 'bounds' | 'first'>>;
  viewer?: Resolver<Maybe<ResolversTypes['Viewer']>, ParentType, ContextType>;
  weeklyHours?: Resolver<Maybe<Array<ResolversTypes['OpenPeriod']>>, ParentType, ContextType, RequireFields<QueryWeeklyHoursArgs, 'text'>>;
};

export type RevisionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Revision'] = ResolversParentTypes['Revision']> = {
  actionId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  at?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  author?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  changes?: Resolver<Array<ResolversTypes['FieldChange']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  importId?: Resolver<Maybe<ResolversTypes['ID']>, ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['RevisionKind'], ParentType, ContextType>;
  shopId?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  shopName?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  undone?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
};

export type RevisionConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RevisionConnection'] = ResolversParentTypes['RevisionConnection']> = {
  edges?: Resolver<Array<ResolversTypes['RevisionEdge']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
};

export type RevisionEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RevisionEdge'] = ResolversParentTypes['RevisionEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Revision'], ParentType, ContextType>;
};

export type ShopResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Shop'] = ResolversParentTypes['Shop']> = {
  address?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  area?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  attributes?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  avgPrice?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  categories?: Resolver<Array<ResolversTypes['Category']>, ParentType, ContextType>;
  city?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  country?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  createdAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  currency?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  days?: Resolver<Maybe<Array<ResolversTypes['ShopDay']>>, ParentType, ContextType, RequireFields<ShopDaysArgs, 'count' | 'from'>>;
  externalId?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  hidden?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  images?: Resolver<Array<ResolversTypes['String']>, ParentType, ContextType>;
  isOpen?: Resolver<Maybe<ResolversTypes['Boolean']>, ParentType, ContextType, RequireFields<ShopIsOpenArgs, 'at'>>;
  location?: Resolver<Maybe<ResolversTypes['Location']>, ParentType, ContextType>;
  locationAccuracy?: Resolver<Maybe<ResolversTypes['LocationAccuracy']>, ParentType, ContextType>;
  name?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  openHours?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  phone?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  postalCode?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  rating?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  region?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  reviewCount?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  soldCount?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  source?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  specialHours?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  status?: Resolver<ResolversTypes['ShopStatus'], ParentType, ContextType>;
  timeZone?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  updatedAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  version?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  website?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  weeklyHours?: Resolver<Maybe<Array<ResolversTypes['OpenPeriod']>>, ParentType, ContextType>;
};

export type ShopConnectionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ShopConnection'] = ResolversParentTypes['ShopConnection']> = {
  correctedQuery?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  edges?: Resolver<Array<ResolversTypes['ShopEdge']>, ParentType, ContextType>;
  facets?: Resolver<ResolversTypes['Facets'], ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
};

export type ShopDayResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ShopDay'] = ResolversParentTypes['ShopDay']> = {
  date?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  day?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  holiday?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  known?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  periods?: Resolver<Array<ResolversTypes['OpenPeriod']>, ParentType, ContextType>;
  rule?: Resolver<ResolversTypes['DayRule'], ParentType, ContextType>;
};

export type ShopEdgeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ShopEdge'] = ResolversParentTypes['ShopEdge']> = {
  cursor?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  distanceMeters?: Resolver<Maybe<ResolversTypes['Float']>, ParentType, ContextType>;
  node?: Resolver<ResolversTypes['Shop'], ParentType, ContextType>;
};

export type SubscriptionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Subscription'] = ResolversParentTypes['Subscription']> = {
  categories?: SubscriptionResolver<Array<ResolversTypes['Category']>, "categories", ParentType, ContextType>;
  lastChange?: SubscriptionResolver<ResolversTypes['String'], "lastChange", ParentType, ContextType>;
  searchShops?: SubscriptionResolver<ResolversTypes['ShopConnection'], "searchShops", ParentType, ContextType, RequireFields<SubscriptionSearchShopsArgs, 'first'>>;
  shop?: SubscriptionResolver<Maybe<ResolversTypes['Shop']>, "shop", ParentType, ContextType, RequireFields<SubscriptionShopArgs, 'id'>>;
  shopClusters?: SubscriptionResolver<Array<ResolversTypes['Cluster']>, "shopClusters", ParentType, ContextType, RequireFields<SubscriptionShopClustersArgs, 'bounds' | 'zoom'>>;
  shops?: SubscriptionResolver<Array<Maybe<ResolversTypes['Shop']>>, "shops", ParentType, ContextType, RequireFields<SubscriptionShopsArgs, 'ids'>>;
};

export type UndoneResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Undone'] = ResolversParentTypes['Undone']> = {
  kept?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  keptCategories?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  reverted?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type ValueCountResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ValueCount'] = ResolversParentTypes['ValueCount']> = {
  count?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  value?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type ViewerResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Viewer'] = ResolversParentTypes['Viewer']> = {
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  role?: Resolver<ResolversTypes['Role'], ParentType, ContextType>;
};

export type Resolvers<ContextType = Context> = {
  Action?: ActionResolvers<ContextType>;
  ActionConnection?: ActionConnectionResolvers<ContextType>;
  ActionEdge?: ActionEdgeResolvers<ContextType>;
  Ban?: BanResolvers<ContextType>;
  Bounds?: BoundsResolvers<ContextType>;
  Category?: CategoryResolvers<ContextType>;
  CategoryChange?: CategoryChangeResolvers<ContextType>;
  CategoryCount?: CategoryCountResolvers<ContextType>;
  Change?: ChangeResolvers<ContextType>;
  ChangePage?: ChangePageResolvers<ContextType>;
  Cluster?: ClusterResolvers<ContextType>;
  DateTime?: GraphQLScalarType;
  Facets?: FacetsResolvers<ContextType>;
  FieldChange?: FieldChangeResolvers<ContextType>;
  HotKey?: HotKeyResolvers<ContextType>;
  Import?: ImportResolvers<ContextType>;
  Interpretation?: InterpretationResolvers<ContextType>;
  JSON?: GraphQLScalarType;
  Key?: KeyResolvers<ContextType>;
  Location?: LocationResolvers<ContextType>;
  Mutation?: MutationResolvers<ContextType>;
  NewKey?: NewKeyResolvers<ContextType>;
  OpenPeriod?: OpenPeriodResolvers<ContextType>;
  PageInfo?: PageInfoResolvers<ContextType>;
  Place?: PlaceResolvers<ContextType>;
  PositionsStep?: PositionsStepResolvers<ContextType>;
  Query?: QueryResolvers<ContextType>;
  Revision?: RevisionResolvers<ContextType>;
  RevisionConnection?: RevisionConnectionResolvers<ContextType>;
  RevisionEdge?: RevisionEdgeResolvers<ContextType>;
  Shop?: ShopResolvers<ContextType>;
  ShopConnection?: ShopConnectionResolvers<ContextType>;
  ShopDay?: ShopDayResolvers<ContextType>;
  ShopEdge?: ShopEdgeResolvers<ContextType>;
  Subscription?: SubscriptionResolvers<ContextType>;
  Undone?: UndoneResolvers<ContextType>;
  ValueCount?: ValueCountResolvers<ContextType>;
  Viewer?: ViewerResolvers<ContextType>;
};

