import { setTimeout as sleep } from 'node:timers/promises';
import { AS_ADMIN } from '../../test/support/client.js';
import { seeded } from '../../test/support/random.js';
import { drawRating } from './clustered-shops.js';
import { update } from './requests.js';
import { zipf } from './skew.js';

const CHANGES_PER_SECOND = 5;

/** Changes the ratings of popular shops in one database, and remembers them so that answers can be checked. */
export class Ratings {
  isChanging = false;

  /** Generated ratings have one decimal and changed ones two, which tells what an earlier run left. */
  static async of(sql, shops) {
    const rows =
      await sql`select id::int, rating from shops where round(rating * 100)::int % 10 <> 0`.values();
    return new Ratings([...rows], shops);
  }

  constructor(changes, shops) {
    this.changes = changes;
    this.random = seeded(0);
    this.id = zipf(shops, this.random);
  }

  /** By id, as they were after this many changes. */
  after(count = this.changes.length) {
    return new Map(this.changes.slice(0, count));
  }

  /** Makes changes through `server`, one at a time, for as long as `load` lasts. */
  async changeDuring(load, server) {
    let isOver = false;
    const change = async () => {
      while (!isOver) {
        const paced = sleep(1000 / CHANGES_PER_SECOND);
        const [id, rating] = [this.id(), Math.round(drawRating(this.random) * 100 - 5) / 100];
        this.changes.push([id, rating]);
        this.isChanging = true;
        const { data, text } = await server.post(update(id, 'rating', rating).body, AS_ADMIN);
        if (data?.updateShop?.rating !== rating) throw new Error(`A rating was not changed: ${text}`);
        this.isChanging = false;
        await Promise.race([paced, load]);
      }
    };
    const ended = load.finally(() => {
      isOver = true;
    });
    return (await Promise.all([ended, change()]))[0];
  }
}
