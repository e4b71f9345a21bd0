import type { PgColumn } from 'drizzle-orm/pg-core';
import type { MaybePromise } from '../../base/time.js';
import { mapInSlices } from '../long-work.js';
import { localHours } from '../opening.js';
import { shops } from '../tables.js';
import { fold } from '../text/fold.js';
import { Labels, type LoadedLabels, Numbers, toLabels } from './layer-values.js';
import type { Leaf } from './leaf.js';
import { OpeningTimes, type PackedOpeningTimes } from './opening-times.js';

/**
 * Further columns of a leaf's shops, in an entry of their own. So a search loads only
 * what it reads, and a new rating drops nothing but one leaf's ratings.
 */
export interface Layer<Values extends { bytes: number } = { bytes: number }> {
  readonly name: string;
  readonly reads: readonly PgColumn[];
  /** Is given those columns of each row, and makes what is stored as JSON. Slow work belongs here. */
  pack(rows: never[]): MaybePromise<unknown>;
  unpack(packed: never): Values;
}

function numbers(column: PgColumn): Layer<Numbers> {
  return {
    name: column.name,
    reads: [column],
    pack: (rows: [number | null][]) => rows.map(([value]) => value),
    unpack: (values: (number | null)[]) => new Numbers(values),
  };
}

export interface Spelling {
  readonly written: string;
  readonly folded: string;
}

export type Town = Record<'city' | 'region' | 'country', Spelling>;

type Text = string | null;

const spelling = (written: Text): Spelling => ({ written: written ?? '', folded: fold(written ?? '') });

const town: Layer<Labels<Town>> = {
  name: 'town',
  reads: [shops.city, shops.region, shops.country],
  async pack(rows: [Text, Text, Text][]): Promise<LoadedLabels<Town>> {
    const { distinct, places } = toLabels(rows);
    const towns = await mapInSlices(distinct, ([city, region, country]) => ({
      city: spelling(city),
      region: spelling(region),
      country: spelling(country),
    }));
    return { distinct: towns, places };
  },
  unpack: (towns: LoadedLabels<Town>) => new Labels(towns, bytesOfTown),
};

function bytesOfTown({ city, region, country }: Town): number {
  return 300 + 4 * (city.written.length + region.written.length + country.written.length);
}

const hours: Layer<OpeningTimes> = {
  name: 'hours',
  reads: [shops.openHours, shops.timeZone, shops.latitude, shops.longitude],
  pack: async (rows: [Text, Text, number, number][]) =>
    OpeningTimes.pack(
      await mapInSlices(rows, ([openHours, timeZone, latitude, longitude]) =>
        localHours({ openHours, timeZone, latitude, longitude }),
      ),
    ),
  unpack: (packed: PackedOpeningTimes) => new OpeningTimes(packed),
};

export const LAYERS = {
  rating: numbers(shops.rating),
  reviews: numbers(shops.reviewCount),
  price: numbers(shops.avgPrice),
  town,
  hours,
};

/** A leaf with the layers that one search reads. */
export class LayeredLeaf {
  constructor(
    readonly leaf: Leaf,
    private readonly layers: readonly Layer[],
    private readonly values: readonly unknown[],
  ) {}

  get<Values extends { bytes: number }>(layer: Layer<Values>): Values {
    return this.values[this.layers.indexOf(layer)] as Values;
  }
}
