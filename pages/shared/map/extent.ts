import { useMemo } from 'preact/hooks';
import { request } from '../api.js';
import { type QueryState, useQuery } from '../use-query.js';
import { ExtentDocument, type ExtentQuery, type ExtentQueryVariables } from './extent.generated.js';
import { type Bounds, WORLD } from './geometry.js';

/** So that one shop with a wrong position does not turn a town's map into the world's. */
const STRAY_SHARE = 0.02;

/** A map of the whole world is mostly sea and ice. So half of it is shown, if that half has over this share of the shops. */
const MAIN_SHARE = 0.75;

type Cluster = ExtentQuery['shopClusters'][number];

const shopsIn = (clusters: Cluster[]): number => clusters.reduce((sum, { count }) => sum + count, 0);

/** A cluster's eastern edge, going east from a longitude. It may lie past 180. */
const eastOf = ({ bounds }: Cluster, west: number): number => bounds.east + (bounds.west < west ? 360 : 0);

function withoutStrays(clusters: Cluster[]): Cluster[] {
  let strays = STRAY_SHARE * shopsIn(clusters);
  return clusters
    .toSorted((a, b) => a.count - b.count)
    .filter(({ count }) => {
      strays -= count;
      return strays < 0;
    });
}

/** The clusters in the 180 degrees of longitude that have the most shops, or all if that leaves out too many. */
function mainHalfOf(clusters: Cluster[]): Cluster[] {
  let [fullest, most] = [clusters, MAIN_SHARE * shopsIn(clusters)];
  for (const { bounds } of clusters) {
    const half = clusters.filter((cluster) => eastOf(cluster, bounds.west) <= bounds.west + 180);
    const shops = shopsIn(half);
    if (shops > most) [fullest, most] = [half, shops];
  }
  return fullest;
}

/** The narrowest box around the clusters that matter. It may cross the antimeridian. */
function extentOf(all: Cluster[], filter: ExtentQueryVariables['filter']): Bounds | null {
  // Whoever searches for something wants to see it, on whichever side of the world.
  const clusters = withoutStrays(filter?.query ? all : mainHalfOf(all));
  const south = Math.min(...clusters.map(({ bounds }) => bounds.south));
  const north = Math.max(...clusters.map(({ bounds }) => bounds.north));
  const candidates = clusters.map(({ bounds: { west } }) => {
    const east = Math.max(...clusters.map((cluster) => eastOf(cluster, west)));
    return { south, west, north, east };
  });
  // A map of most of the world is cut in the Pacific, as people expect.
  const width = ({ west, east }: Bounds): number => (east > 180 && east - west > 180 ? 360 : east - west);
  return candidates.sort((a, b) => width(a) - width(b))[0] ?? null;
}

/** Where a filter's shops are, as a map's target. Null if none has a location. */
export async function fetchExtent(filter: ExtentQueryVariables['filter']): Promise<Bounds | null> {
  return extentOf((await request(ExtentDocument, { bounds: WORLD, filter })).shopClusters, filter);
}

/** The same as a hook. Undefined asks nothing. */
export function useExtent(filter: ExtentQueryVariables['filter']): QueryState<Bounds | null> {
  const answer = useQuery(ExtentDocument, filter ? { bounds: WORLD, filter } : undefined);
  const data = useMemo(() => answer.data && extentOf(answer.data.shopClusters, filter), [answer.data]);
  return { ...answer, data };
}
