import { useMemo } from 'preact/hooks';
import { request } from '../api.js';
import { type QueryState, useQuery } from '../use-query.js';
import { ExtentDocument, type ExtentQuery, type ExtentQueryVariables } from './extent.generated.js';
import { type Bounds, WORLD } from './geometry.js';

/** So that one shop with a wrong position does not turn a town's map into the world's. */
const STRAY_SHARE = 0.02;

/** The narrowest box around the clusters but for strays. It may cross the antimeridian. */
function extentOf(clusters: ExtentQuery['shopClusters']): Bounds | null {
  let strays = STRAY_SHARE * clusters.reduce((sum, { count }) => sum + count, 0);
  const boxes: Bounds[] = [];
  for (const { count, bounds } of clusters.toSorted((a, b) => a.count - b.count)) {
    strays -= count;
    if (strays < 0) boxes.push(bounds);
  }
  const south = Math.min(...boxes.map((box) => box.south));
  const north = Math.max(...boxes.map((box) => box.north));
  const candidates = boxes.map(({ west }) => {
    const east = Math.max(...boxes.map((box) => (box.west < west ? box.east + 360 : box.east)));
    return { south, west, north, east };
  });
  // A map of most of the world is cut in the Pacific, as people expect.
  const width = ({ west, east }: Bounds): number => (east > 180 && east - west > 180 ? 360 : east - west);
  return candidates.sort((a, b) => width(a) - width(b))[0] ?? null;
}

/** Where a filter's shops are, as a map's target. Null if none has a location. */
export async function fetchExtent(filter: ExtentQueryVariables['filter']): Promise<Bounds | null> {
  return extentOf((await request(ExtentDocument, { bounds: WORLD, filter })).shopClusters);
}

/** The same as a hook. Undefined asks nothing. */
export function useExtent(filter: ExtentQueryVariables['filter']): QueryState<Bounds | null> {
  const answer = useQuery(ExtentDocument, filter ? { bounds: WORLD, filter } : undefined);
  const data = useMemo(() => answer.data && extentOf(answer.data.shopClusters), [answer.data]);
  return { ...answer, data };
}
