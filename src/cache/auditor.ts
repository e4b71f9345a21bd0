import { logChange } from './freshness/registry.js';
import type { Node } from './node.js';
import { jsonOf } from './read/entry.js';
import { type AnySource, cacheKey } from './read/source.js';
import type { Tiers } from './read/tiers.js';

/** For each table. */
const KEYS_PER_ROUND = 50;

/** Compares cached rows with Postgres, a few at a time, to catch changes that the log never saw. */
export class Auditor {
  /** The ids that are left of the current walk through each table's entries. */
  private readonly unvisited = new Map<AnySource, string[]>();

  constructor(private readonly node: Node) {}

  async round(): Promise<void> {
    const { node } = this;
    const { tiers } = node.path;
    for (const source of node.tables.values()) {
      if (!this.unvisited.get(source)?.length)
        this.unvisited.set(source, [...tiers.memory.of(source).rkeys()]);
      const ids = this.unvisited.get(source)?.splice(-KEYS_PER_ROUND) ?? [];
      const wrong = ids.length > 0 ? await this.findWrong(tiers, source, ids) : [];
      if (wrong.length === 0) continue;
      node.stats.auditMismatches += wrong.length;
      node.logger.error({ keys: wrong }, 'the audit found cached entries that differ from Postgres');
      // Logging a change repairs every node, and every response built on these entries.
      await node.write((db) => logChange(db, wrong), {
        afterCommit: () => tiers.redis?.delete(source, wrong),
      });
    }
  }

  private async findWrong(tiers: Tiers, source: AnySource, ids: string[]): Promise<string[]> {
    const keys = ids.map((id) => cacheKey(source, id));
    const inRedis = await tiers.redis?.get(source, keys);
    const copies = ids.map((id) => [tiers.memory.of(source).peek(id), inRedis?.get(cacheKey(source, id))]);
    const rows = await this.node.shield.run('upkeep', (db) => source.load(db, ids));
    // Any write that the query saw is in the floors after this, so a write in flight is no mismatch.
    const { history } = await this.node.follower.sync();
    if (history !== tiers.history) return [];

    this.node.stats.audited += keys.length;
    return keys.filter((key, index) => {
      const truth = jsonOf(source, rows.get(ids[index] as string) ?? null);
      return copies[index]?.some((copy) => {
        if (typeof copy !== 'object') return copy === 'garbage';
        return copy.stamp >= tiers.floorOf(source, key) && jsonOf(source, copy.value) !== truth;
      });
    });
  }
}
