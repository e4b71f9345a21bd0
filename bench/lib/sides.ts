import { startRedis } from '../../test/support/redis.js';
import { BruteForce } from './brute-force.js';
import { breakwaterDatabase, peerDatabase, runScript, using } from './databases.js';
import { Ratings } from './ratings.js';
import { peerScript, readEveryShop, startServer, urlsOf } from './servers.js';

/** One data set, of which each build of Breakwater has a database and a Redis, and the peers share another pair. */
export class Sides {
  private made = new Map();

  constructor(
    public scope,
    public postgres,
    public data,
  ) {}

  once(key, make) {
    if (!this.made.has(key)) this.made.set(key, make());
    return this.made.get(key);
  }

  get bruteForce() {
    return this.once('brute force', () => new BruteForce(this.data.count));
  }

  /** With no `build`, the peers' side. It has no Redis yet. */
  databaseOf(build) {
    const { data, postgres } = this;
    return this.once(`database ${build}`, async () => {
      const url = await (build
        ? breakwaterDatabase(postgres.port, data, build)
        : peerDatabase(postgres.port, data));
      return { build, url, ratings: await using(url, (sql) => Ratings.of(sql, data.count)) };
    });
  }

  /** Other processes fill Redis, so that the filling is not in the measured ones' peak memory. */
  async warm(build, peerKeeps) {
    const side = await this.once(`side ${build}`, async () => {
      const side = { ...(await this.databaseOf(build)), redis: await startRedis(this.scope) };
      if (!this.data.clustered) {
        const filler = await startServer(this.scope, side, build ? undefined : 'mercurius');
        await readEveryShop(filler, this.data.count);
        await filler.process.stop('SIGTERM');
      } else if (build) await runScript([build, 'warm', '--all', '--rate', '10000000'], urlsOf(side));
      return side;
    });
    if (!build && peerKeeps)
      await this.once(peerKeeps, () => runScript([peerScript('search-fill'), peerKeeps], urlsOf(side)));
    return side;
  }
}
