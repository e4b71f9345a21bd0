import { Point } from 'leaflet';
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { counted, formatNumber, nameOf } from '../text.js';
import { useQuery } from '../use-query.js';
import { MAX_ZOOM, TILES_URL, useMap } from './base-map.js';
import { type Bubble, layOut, spotOf, tileBounds } from './cluster-layout.js';
import { ClustersDocument, type ClustersQueryVariables } from './clusters.generated.js';
import type { Bounds } from './geometry.js';
import { Labels } from './labels.js';
import { Marker } from './marker.js';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

interface Props {
  filter: ClustersQueryVariables['filter'];
  /** The clusters are read again when this changes, as after a write. */
  version?: unknown;
  onShop(id: string): void;
  /** For shops that no zoom can part. List them by giving these as a filter's `bounds`. */
  onSpot(bounds: Bounds): void;
  /** Called before the map zooms in on a cluster. */
  onZoom?(): void;
}

export function Clusters({ filter, version, onShop, onSpot, onZoom }: Props): VNode {
  const { map, view } = useMap();
  const variables = useMemo(() => ({ bounds: tileBounds(map), zoom: Math.round(view.zoom) }), [view]);
  const { data, error, reload } = useQuery(ClustersDocument, { ...variables, filter });
  const bubbles = useMemo(() => layOut(map, data?.shopClusters ?? []), [data, view]);
  const firstVersion = useRef(true);
  useEffect(() => {
    if (!firstVersion.current) reload();
    firstVersion.current = false;
  }, [version]);

  function open({ shop, box }: Bubble, event: MouseEvent): void {
    // A drag that began on a marker ends with a click on it.
    if (event.detail > 0 && (map.dragging as unknown as { moved(): boolean }).moved()) return;
    const corners = [box.getNorthEast(), box.getSouthWest()] as const;
    const span = map.project(corners[0], MAX_ZOOM).distanceTo(map.project(corners[1], MAX_ZOOM));
    if (shop) onShop(shop.id);
    else if (span < 22 || view.zoom === MAX_ZOOM) onSpot(spotOf(box));
    else zoomTo(box);
  }

  function zoomTo(box: Bubble['box']): void {
    // The marker is about to go, and would take the keyboard's focus with it.
    map.getContainer().focus({ preventScroll: true });
    const fitting = Math.min(map.getBoundsZoom(box, false, new Point(80, 80)), MAX_ZOOM - 1);
    onZoom?.();
    map.setView(box.getCenter(), Math.max(fitting, view.zoom + 1));
  }

  return (
    <>
      {bubbles.map((bubble) => {
        const { key, at, shop, count } = bubble;
        const text = count < 10_000 ? formatNumber(count) : compact.format(count);
        return (
          <Marker key={key} at={at}>
            <button
              type="button"
              class={shop ? 'map-pin' : 'map-cluster'}
              data-digits={String(count).length}
              aria-label={shop ? nameOf(shop) : `${text} shops`}
              title={shop ? nameOf(shop) : counted(count, 'shop')}
              onClick={(event) => open(bubble, event)}
            >
              {!shop && text}
            </button>
          </Marker>
        );
      })}
      {!TILES_URL && <Labels bounds={variables.bounds} bubbles={bubbles} />}
      {error && (
        <p class="map-error notice bad">
          The map's shops did not load.{' '}
          <button type="button" onClick={reload}>
            Reload them
          </button>
        </p>
      )}
    </>
  );
}
