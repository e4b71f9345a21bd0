import type { Logger } from '../base/log.js';
import { logChange } from './freshness/statements.js';
import { type Entry, jsonOf } from './read/entry.js';
import type { ReadPath } from './read/read-path.js';
import { type AnySource, addressOf } from './read/source.js';
import type { Services } from './services.js';
import { NO_CLIENT } from './shield/shield.js';
import type { Writer } from './writer.js';

/** For each table. */
const KEYS_PER_ROUND = 50;

/** Compares cached rows with Postgres, a few at a time, to catch changes that the log never saw. */
export class Auditor {
  /** The current walk through each table's entries. */
  private readonly unvisited = new Map<AnySource, Iterator<string>>();

  constructor(
    private readonly path: ReadPath,
    private readonly writer: Writer,
    private readonly services: Services,
    private readonly logger: Logger,
  ) {}

  async round(tables: Iterable<AnySource>): Promise<void> {
    for (const source of tables) {
      if (source.table.problem !== undefined) continue;
      const ids = this.nextIds(source);
      const wrong = ids.length > 0 ? await this.findWrong(source, ids) : [];
      if (wrong.length === 0) continue;
      this.services.stats.auditMismatches += wrong.length;
      this.logger.error({ keys: wrong }, 'the audit found cached entries that differ from Postgres');
      // Logging a change repairs every node, and every response built on these entries.
      await this.writer.write({
        work: (db) => logChange(db, wrong),
        changedRows: () => wrong,
        evict: async (keys) => this.path.inRedis(source)?.delete(keys),
      });
    }
  }

  private nextIds(source: AnySource): string[] {
    const store = this.path.memory.of(source);
    // An LRU's own order changes with every read, so it is copied. Packed rows may be too many for that.
    const walk = this.unvisited.get(source) ?? (source.packing ? store.keys() : [...store.keys()].values());
    const ids: string[] = [];
    this.unvisited.set(source, walk);
    while (ids.length < KEYS_PER_ROUND) {
      const { done, value } = walk.next();
      if (done) {
        this.unvisited.delete(source);
        break;
      }
      ids.push(value);
    }
    return ids;
  }

  private async findWrong(source: AnySource, ids: string[]): Promise<string[]> {
    const { path } = this;
    const { shield, follower, stats } = this.services;
    const addresses = ids.map((id) => addressOf(source, id));
    const inRedis = await path.inRedis(source)?.get(addresses);
    const inMemory = ids.map((id) => path.memory.of(source).peek(id));
    const rows = await shield.run('upkeep', NO_CLIENT, (db) => source.load(db, ids));
    // Any change that the query saw is in the floors after this, so a write in flight is no mismatch.
    await follower.sync();

    stats.audited += ids.length;
    const wrong = addresses.filter((address, index) => {
      const truth = jsonOf(source, rows.get(address.id) ?? null);
      const isWrong = (copy: Entry | undefined): boolean =>
        copy !== undefined &&
        copy.stamp >= path.floorOf(source, address) &&
        jsonOf(source, copy.value) !== truth;
      const lookup = inRedis?.[index];
      return (
        isWrong(inMemory[index]) ||
        (lookup?.found === 'entry' ? isWrong(lookup.entry) : lookup?.found === 'garbage')
      );
    });
    return wrong.map(({ key }) => key);
  }
}
