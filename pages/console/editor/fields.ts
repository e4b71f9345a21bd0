import { attributes } from './attributes-control.js';
import type { Control } from './control.js';
import type { CreateShopInput, UpdateShopInput } from './editor.generated.js';
import { hours, specialHours } from './hours-controls.js';
import { location } from './location-control.js';
import { categories, checkbox, images, number, text, website } from './plain-controls.js';
import { status } from './status-control.js';

/** These change a part of another field. */
type Operator = 'addCategoryIds' | 'removeCategoryIds' | 'mergeAttributes';

/** A field that the API gains does not compile until it is in FIELDS, and in the Shop fragment. */
export type FieldName = Exclude<keyof CreateShopInput | keyof UpdateShopInput, Operator>;

export interface Field {
  section: string;
  label: string;
  control: Control;
  /** How much of a row it takes. Without it, all. */
  width?: 'half' | 'third';
  hint?: string;
}

/** In the order of the form. */
export const FIELDS: Record<FieldName, Field> = {
  name: { section: 'Shop', label: 'Name', control: text },
  categoryIds: { section: 'Shop', label: 'Categories', control: categories },
  phone: { section: 'Shop', label: 'Phone', control: text, width: 'half' },
  website: { section: 'Shop', label: 'Website', control: website, width: 'half' },
  hidden: { section: 'Shop', label: 'Hidden', control: checkbox, hint: 'Only staff can see it.' },

  address: { section: 'Place', label: 'Address', control: text, width: 'half' },
  area: { section: 'Place', label: 'Area', control: text, width: 'half' },
  city: { section: 'Place', label: 'City', control: text, width: 'half' },
  postalCode: { section: 'Place', label: 'Postal code', control: text, width: 'half' },
  region: { section: 'Place', label: 'Region', control: text, width: 'half' },
  country: { section: 'Place', label: 'Country', control: text, width: 'half' },
  location: { section: 'Place', label: 'Location', control: location },

  status: { section: 'Hours', label: 'Status', control: status },
  openHours: {
    section: 'Hours',
    label: 'Opening hours',
    control: hours,
    hint: 'Such as Mo-Fr 09:00-18:00; Sa 10:00-14:00',
  },
  specialHours: {
    section: 'Hours',
    label: 'Special hours',
    control: specialHours,
    hint: 'For dates that differ, such as 2027 Dec 24 09:00-13:00; Dec 25 off',
  },
  timeZone: {
    section: 'Hours',
    label: 'Time zone',
    control: text,
    hint: 'Such as Europe/Paris. It follows the location unless you set one. Clear it to follow again.',
  },

  avgPrice: { section: 'Figures', label: 'Average price', control: number('any'), width: 'half' },
  currency: { section: 'Figures', label: 'Currency', control: text, width: 'half', hint: 'Such as EUR' },
  rating: { section: 'Figures', label: 'Rating', control: number('small'), width: 'third', hint: '0 to 5' },
  reviewCount: { section: 'Figures', label: 'Reviews', control: number('whole'), width: 'third' },
  soldCount: { section: 'Figures', label: 'Sales', control: number('whole'), width: 'third' },

  images: { section: 'More', label: 'Images', control: images, hint: 'One address on each line.' },
  attributes: {
    section: 'More',
    label: 'Attributes',
    control: attributes,
    hint: 'Tick JSON for a number, true or false, a list or an object.',
  },
  source: {
    section: 'More',
    label: 'Source',
    control: text,
    width: 'half',
    hint: 'The data set it came from.',
  },
  externalId: {
    section: 'More',
    label: 'External id',
    control: text,
    width: 'half',
    hint: 'An import finds the shop by it.',
  },
};

export const FIELD_NAMES = Object.keys(FIELDS) as FieldName[];

/** The field that a problem's path, such as `location.latitude`, belongs to. */
export function fieldAt(path: string): string {
  return path.replace(/\..*/s, '').replace('mergeAttributes', 'attributes');
}
