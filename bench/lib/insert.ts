import { pipeline } from 'node:stream/promises';
import { range } from '../../test/support/client.js';
import { CATEGORIES, categoryOf } from './shops.js';

function rowOf({ location, categories, ...plain }) {
  return { ...plain, ...location, categoryIds: `{${categories.map(({ id }) => id)}}` };
}

/** Inserts the categories, and shops 1 to `count`. No generated text holds anything that COPY would need escaped. */
export async function insertShops(sql, count, shopOf) {
  await sql`insert into categories ${sql(range(1, CATEGORIES).map(categoryOf))}`;
  const columns = Object.keys(rowOf(shopOf(1))).map((name) => name.replace(/[A-Z]/g, '_$&').toLowerCase());
  const lineOf = (id) => Object.values(rowOf(shopOf(id))).join('\t');
  function* chunks() {
    for (let done = 0; done < count; done += 1000) {
      const ids = range(done + 1, Math.min(1000, count - done));
      yield `${ids.map(lineOf).join('\n')}\n`;
    }
  }
  await pipeline(chunks, await sql`copy shops (${sql(columns)}) from stdin (null '')`.writable());
}
