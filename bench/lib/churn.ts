import { setTimeout as sleep } from 'node:timers/promises';
import { seeded } from '../../test/support/random.js';
import { awayFrom, clusteredShopOf } from './clustered-shops.js';

const COPIED = 'name, category_ids, address, city, region, postal_code, country, latitude, longitude, rating';

/** Inserts, moves and deletes shops by plain SQL, one to a transaction, for as long as `load` lasts. Then it puts all back. */
export async function churnDuring(load, sql, shops, perSecond) {
  const random = seeded(perSecond);
  const [added, moved] = [[], new Set()];
  const place = (id, { latitude, longitude }) =>
    sql`update shops set latitude = ${latitude}, longitude = ${longitude} where id = ${id}`;
  const changes = [
    (id, count) => {
      added.push(shops + 1 + count);
      return sql`insert into shops (id, ${sql.unsafe(COPIED)}) select ${added.at(-1)}, ${sql.unsafe(COPIED)} from shops where id = ${id}`;
    },
    (id) => {
      moved.add(id);
      return place(id, awayFrom(clusteredShopOf(id).location, 2000, random));
    },
    () => added.length > 20 && sql`delete from shops where id = ${added.shift()}`,
  ];
  let isOver = false;
  const ended = load.finally(() => {
    isOver = true;
  });
  const running = [];
  const start = performance.now();
  for (let count = 0; !isOver; count++) {
    running.push(Promise.resolve(changes[count % 3](1 + random.below(shops), count)));
    const wait = start + (1000 * (count + 1)) / perSecond - performance.now();
    if (wait > 0) await sleep(wait);
  }
  await Promise.all(running);
  const homes = [...moved].map((id) => ({ id, ...clusteredShopOf(id).location }));
  await sql`update shops set latitude = home.latitude, longitude = home.longitude
      from jsonb_to_recordset(${sql.json(homes)}) home (id bigint, latitude float8, longitude float8) where shops.id = home.id`;
  await sql`delete from shops where id > ${shops}`;
  return ended;
}
