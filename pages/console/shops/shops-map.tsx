import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { readCamera, writeBounds, writeCamera } from '../../shared/map/address.js';
import { BaseMap, type Target, type View } from '../../shared/map/base-map.js';
import { Clusters } from '../../shared/map/clusters.js';
import { useExtent } from '../../shared/map/extent.js';
import { DEFAULT_VIEW } from '../../shared/map/geometry.js';
import { type Params, setParams } from '../route.js';
import { useRefreshes } from '../ui/use-live-query.js';
import { mapFilterOf, setFilter } from './search.js';

export function ShopsMap({ params }: { params: Params }): JSX.Element {
  const filter = mapFilterOf(params);
  const camera = readCamera(params.map);
  const extent = useExtent(camera ? undefined : filter);
  const [target, setTarget] = useState<Target>();
  const view = useRef<View | undefined>(undefined);

  useLayoutEffect(() => {
    if (camera && params.map !== (view.current && writeCamera(view.current))) setTarget(camera);
  }, [params.map]);
  useLayoutEffect(() => {
    if (extent.data) setTarget(extent.data);
    else if (extent.data === null || extent.error) setTarget((shown) => shown ?? DEFAULT_VIEW);
  }, [extent.data, extent.error]);

  function onMove(moved: View, asked: boolean): void {
    view.current = moved;
    if (asked) return;
    if (params.within) limitTo(moved, { replace: true });
    else setParams({ map: writeCamera(moved) }, { replace: true });
  }

  function limitTo(shown: View | undefined, options?: { replace: boolean }): void {
    const map = view.current && writeCamera(view.current);
    setFilter({ map, within: shown && writeBounds(shown.bounds) }, options);
  }

  return (
    <div class="shops-map">
      <label class="choice card">
        <input
          type="checkbox"
          checked={Boolean(params.within)}
          onChange={(event) => limitTo(event.currentTarget.checked ? view.current : undefined)}
        />
        List only the shops in view
      </label>
      <BaseMap label="Map of the shops" target={target} onMove={onMove}>
        <Clusters
          filter={filter}
          version={useRefreshes()}
          onShop={(shop) => setParams({ shop })}
          onSpot={(bounds) => setParams({ spot: writeBounds(bounds), after: undefined, view: undefined })}
        />
      </BaseMap>
    </div>
  );
}
