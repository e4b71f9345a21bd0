import type { VNode } from 'preact';

const OSM_LICENCE = 'https://www.openstreetmap.org/copyright';
/** `[words](address)`, or the name of OpenStreetMap, whose licence asks for a link. */
const LINK = /(\[[^[\]]+\]\(https?:\/\/[^\s()]+\)|\bOpenStreetMap\b(?![./]\w))/i;

/** All but its links stays text. */
export function Credit({ text }: { text: string }): VNode {
  // `split` puts the matches at the odd places.
  const parts = text.split(LINK).map((part, index) => {
    if (index % 2 === 0) return part;
    const [, words = part, address = OSM_LICENCE] = /^\[(.+?)\]\((.+)\)$/s.exec(part) ?? [];
    return (
      <a key={index} href={address} target="_blank" rel="noopener noreferrer">
        {words}
      </a>
    );
  });
  return <>{parts}</>;
}
