import type { Field } from './column-names.js';

export interface Layout {
  readonly name: string;
  /** As for `--map`, with alternatives. A column that the file lacks is passed over, and other fields are guessed. */
  readonly map?: Partial<Record<Field, string>>;
  readonly isLongitudeFirst?: boolean;
  /** What `score` is divided by to give stars. */
  readonly scorePerStar?: number;
}

/** `has` are the columns that identify it: two at least, since any one may be in any file. `|` separates alternatives. */
type KnownLayout = Layout & { has: [string, string, ...string[]] };

/** Files whose headers alone would be misread or passed over. The first that fits is used. */
export const LAYOUTS: readonly KnownLayout[] = [
  // Breakwater's own output, whose text is taken exactly as it stands.
  { name: 'export', has: ['id', 'source', 'externalId', 'version', 'updatedAt'] },
  {
    name: 'hm-dianping',
    has: ['type_id', 'x', 'y', 'score|comments'],
    map: { reviewCount: 'comments' },
    scorePerStar: 10,
  },
  {
    name: 'Overture',
    has: ['names.primary', 'id|geometry|categories|addresses|categories.primary'],
    map: {
      name: 'names.primary',
      categories:
        'categories.primary+categories.alternate|taxonomy.primary+taxonomy.alternates|basic_category',
      address: 'addresses.0.freeform',
    },
  },
  {
    name: 'Amap',
    has: ['location', 'adname|pname|biz_ext'],
    map: {
      area: 'business_area|business.business_area|adname',
      city: 'cityname',
      region: 'pname',
      phone: 'tel|business.tel',
      rating: 'biz_ext.rating|business.rating',
      avgPrice: 'biz_ext.cost|business.cost',
      openHours: 'biz_ext.opentime2|biz_ext.open_time|business.opentime_week',
    },
    isLongitudeFirst: true,
  },
  {
    name: 'Google Business Profile',
    has: ['Business name', 'Primary category'],
    map: {
      categories: 'Primary category+Additional categories',
      images: 'Cover photo+Logo photo+Other photos',
    },
  },
  {
    name: 'Google Places',
    has: ['displayName.text', 'id|name|formattedAddress|location|types'],
    map: {
      externalId: 'id|name',
      name: 'displayName.text',
      categories: 'primaryTypeDisplayName.text|primaryType|types',
      phone: 'nationalPhoneNumber|internationalPhoneNumber',
    },
  },
  {
    name: 'Google saved places',
    has: ['google_maps_url', 'geometry'],
    map: { name: 'Title|location.name|Location.Business Name' },
  },
  { name: 'All The Places', has: ['@spider|nsi_id|@source_uri', 'brand'], map: { name: 'name|brand' } },
  { name: 'UK food hygiene', has: ['FHRSID', 'BusinessName'], map: { externalId: 'FHRSID' } },
];
