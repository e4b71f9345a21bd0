import { z } from 'zod';
import type { Place, PlaceKind } from '../search/places/place.js';

const MAX_FEATURES = 10;
const MAX_TEXT = 200;

/** What Nominatim, Photon and Pelias call things that are larger than a street. */
const KIND_WORDS: [PlaceKind, string][] = [
  ['COUNTRY', 'country dependency continent'],
  ['REGION', 'state region macroregion province county macrocounty state_district administrative'],
  ['POSTCODE', 'postcode postalcode postal_code'],
  [
    'TOWN',
    'city town village hamlet municipality locality localadmin borough district city_district suburb neighbourhood quarter',
  ],
];
const KINDS = new Map(KIND_WORDS.flatMap(([kind, words]) => words.split(' ').map((word) => [word, kind])));

const text = z
  .string()
  .transform((given) => given.replace(/\p{C}/gu, '').trim().slice(0, MAX_TEXT) || undefined)
  .optional()
  .catch(undefined);

const collection = z.object({ features: z.array(z.unknown()) });

const feature = z.object({
  geometry: z.object({
    coordinates: z
      .tuple([z.number().min(-180).max(180), z.number().min(-90).max(90)], z.number())
      .refine(([east, north]) => east !== 0 || north !== 0),
  }),
  properties: z
    .object({
      ...{ addresstype: text, layer: text, osm_value: text, type: text },
      ...{ label: text, display_name: text, name: text, housenumber: text, street: text, city: text },
      ...{ state: text, region: text, country: text },
    })
    .catch({}),
});

/** The points of a GeoJSON FeatureCollection, in its order. One with no name takes `asked`. Throws for anything else. */
export function placesIn(json: unknown, asked: string): Place[] {
  const given = collection.safeParse(json).data?.features.slice(0, MAX_FEATURES);
  const points = given?.flatMap((each) => feature.safeParse(each).data ?? []) ?? [];
  if (!given || (given.length > 0 && points.length === 0))
    throw new Error('its answer is not a FeatureCollection of points');
  return points.map(({ geometry: { coordinates }, properties: known }): Place => {
    const kindWord =
      known.addresstype ?? known.layer ?? (known.osm_value === 'postcode' ? 'postcode' : known.type);
    const street = [known.housenumber, known.street].filter(Boolean).join(' ');
    const ownName = [...new Set([known.name, street, known.city])].filter(Boolean).join(', ');
    // A label has the region and the country in it.
    const label = known.label ?? known.display_name;
    return {
      kind: KINDS.get(kindWord ?? '') ?? 'ADDRESS',
      name: label ?? (ownName || asked),
      region: label ? null : (known.state ?? known.region ?? null),
      country: label ? null : (known.country ?? null),
      shopCount: 0,
      latitude: coordinates[1],
      longitude: coordinates[0],
    };
  });
}
