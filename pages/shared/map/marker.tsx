import { DivIcon, type LatLng, Marker as LeafletMarker } from 'leaflet';
import { type ComponentChildren, createPortal, type VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { useMap } from './base-map.js';

interface Props {
  at: LatLng;
  /** Markers of a higher level cover those of a lower one. */
  level?: number;
  /** Makes it draggable. */
  onDrop?: ((at: LatLng) => void) | undefined;
  children: ComponentChildren;
}

/** Leaflet places it and Preact fills it, so no text is ever taken for HTML. */
export function Marker({ at, level = 0, onDrop, children }: Props): VNode {
  const { map } = useMap();
  const [marker, content] = useMemo(() => {
    const html = document.createElement('div');
    const icon = new DivIcon({ html, className: 'map-marker', iconSize: [0, 0] });
    const options = { icon, keyboard: false, autoPan: true, zIndexOffset: level * 10_000 };
    return [new LeafletMarker(at, { ...options, draggable: Boolean(onDrop) }), html];
  }, [level, Boolean(onDrop)]);

  useLayoutEffect(() => {
    marker.addTo(map);
    return () => void marker.remove();
  }, [marker]);
  useLayoutEffect(() => void marker.setLatLng(at), [at.lat, at.lng]);
  useLayoutEffect(() => void marker.off('dragend').on('dragend', () => onDrop?.(marker.getLatLng())));

  return createPortal(children, content);
}
