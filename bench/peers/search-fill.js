// Puts every shop in Redis for the search peer, as `positions` or as `details`.
import { JSON_OF, redis, sql } from './search-store.js';

const form = process.argv[2];
for await (const rows of sql.unsafe(`select ${JSON_OF[form]} as shop from shops`).cursor(2000)) {
  await redis.mset(rows.flatMap(({ shop }) => [`${form}:${shop.id}`, JSON.stringify(shop)]));
  if (form !== 'positions') continue;
  await redis.geoadd(
    'places',
    rows.flatMap(({ shop: { id, location } }) => [location.longitude, location.latitude, id]),
  );
}
await Promise.all([sql.end(), redis.quit()]);
