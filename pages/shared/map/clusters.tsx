import { Point } from 'leaflet';
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { words } from '../language.js';
import { countedShops, formatNumber, joined, nameOf } from '../text.js';
import { useQuery } from '../use-query.js';
import { useMap } from './base-map.js';
import { type Bubble, layOut, spotOf } from './cluster-layout.js';
import { ClustersDocument, type ClustersQueryVariables } from './clusters.generated.js';
import type { Bounds, Location } from './geometry.js';
import { Labels } from './labels.js';
import { Marker } from './marker.js';
import { MAX_ZOOM } from './zooms.js';

interface Props {
  filter: ClustersQueryVariables['filter'];
  /** The clusters are read again when this changes, as after a write. */
  version?: unknown;
  /** A marked point, which no label may cover. */
  origin?: Location | undefined;
  onShop(id: string): void;
  /** For shops that no zoom can part. List them by giving these as a filter's `bounds`. */
  onSpot(bounds: Bounds): void;
  /** Called before the map zooms in on a cluster. */
  onZoom?(): void;
  /** Told how many shops the view holds. */
  onCount?(count: number | undefined): void;
}

export function Clusters({ filter, version, origin, onShop, onSpot, onZoom, onCount }: Props): VNode {
  const { map, view, ground } = useMap();
  // Exactly the view: a cluster of a larger box would count shops that are out of sight.
  const { data, error, reload } = useQuery(ClustersDocument, {
    bounds: view.bounds,
    zoom: Math.round(view.zoom),
    filter,
  });
  const bubbles = useMemo(() => layOut(map, data?.shopClusters ?? []), [data, view]);
  useEffect(() => onCount?.(data?.shopClusters.reduce((sum, { count }) => sum + count, 0)), [data]);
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
        const { key, at, hangs, shop, count } = bubble;
        const isVague = shop?.locationAccuracy === 'TOWN';
        const label = shop ? joined([nameOf(shop), isVague ? words.approximate : '']) : countedShops(count);
        const look = isVague ? 'map-vague' : 'map-pin';
        return (
          <Marker key={key} at={at}>
            <button
              type="button"
              class={shop ? look : 'map-cluster'}
              data-digits={String(count).length}
              data-hangs={hangs || undefined}
              aria-label={label}
              title={label}
              onClick={(event) => open(bubble, event)}
            >
              {!shop && formatNumber(count)}
            </button>
          </Marker>
        );
      })}
      {ground === 'outlines' && <Labels bubbles={bubbles} origin={origin} />}
      {/* The list explains a search that was refused. */}
      {error && error.code !== 'BAD_USER_INPUT' && (
        <p class="map-error notice bad">
          {words.mapFailed}{' '}
          <button type="button" onClick={reload}>
            {words.reloadMap}
          </button>
        </p>
      )}
    </>
  );
}
