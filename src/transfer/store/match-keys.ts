import { type SQL, sql } from 'drizzle-orm';

/** Says what a shop is known by, given as JSON. Null matches nothing. */
type Key = (shop: SQL) => SQL;

const name: Key = (shop) => sql`breakwater.import_name_key(${shop} ->> 'name')`;
const degrees = (shop: SQL, column: string): SQL => sql`round((${shop} ->> ${column}::text)::numeric, 5)`;
const locality: Key = (shop) => sql`${shop} ->> 'city', ${shop} ->> 'postal_code'`;

/** The name with the location, or with the address where there is none. */
export const likeness = (shop: SQL, axes: string[] = ['latitude', 'longitude']): SQL =>
  sql`md5(row(${name(shop)}, ${sql.join(
    axes.map((axis) => degrees(shop, axis)),
    sql`, `,
  )},
    case when ${shop} ->> 'latitude' is null then row(${shop} ->> 'address', ${locality(shop)})::text end)::text)`;

/** Finds a shop that the file now gives a location. */
const nameAndAddress: Key = (shop) =>
  sql`md5(row(${name(shop)}, ${shop} ->> 'address', ${locality(shop)})::text)`;

export const record = sql`r.fields`;
const candidate = sql`c.shop`;

/** A record and a candidate match if `recordKey` of the one equals `shopKey` of the other, as it stands in `version`. */
export interface Pass {
  readonly recordKey: SQL;
  readonly version: SQL;
  readonly shopKey: SQL;
}

const asEdited = sql`edited`;
export const asImported = sql`edited || imported`;
const asReread = sql`edited || imported || reread`;
const alike = (version: SQL): Pass => ({
  recordKey: likeness(record),
  version,
  shopKey: likeness(candidate),
});
export const BY_REREAD_ID: Pass = {
  recordKey: sql`r.external_id`,
  version: sql`reread`,
  shopKey: sql`${candidate} ->> 'external_id'`,
};

/** A file knows a shop as it was imported. The last three find one that was read with other options, or had no location. */
export const FEED_PASSES: Pass[] = [
  alike(asImported),
  alike(asEdited),
  alike(asReread),
  {
    ...alike(asImported),
    shopKey: sql`case when ${candidate} ->> 'latitude' is not null then ${likeness(candidate, ['longitude', 'latitude'])} end`,
  },
  {
    recordKey: nameAndAddress(record),
    version: asReread,
    shopKey: sql`case when ${candidate} ->> 'latitude' is null then ${nameAndAddress(candidate)} end`,
  },
];
/** An export knows it as it has been edited. */
export const EXPORT_PASSES: Pass[] = [alike(asEdited), alike(asImported)];
