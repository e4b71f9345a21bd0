import { logChange } from './freshness/registry.js';
import type { Node } from './node.js';
import { jsonOf } from './read/entry.js';
import { type AnySource, splitKey } from './read/source.js';
import type { Tiers } from './read/tiers.js';

const KEYS_PER_ROUND = 50;

/** Compares cached rows with Postgres, a few at a time, to catch changes that the log never saw. */
export class Auditor {
  /** What is left of the current walk through memory. */
  private unvisited: string[] = [];

  constructor(private readonly node: Node) {}

  async round(): Promise<void> {
    const { node } = this;
    const { tiers } = node.path;
    if (node.follower.lease <= 0) return;
    if (this.unvisited.length === 0) this.unvisited = [...tiers.memory.rkeys()];
    const sample = this.unvisited.splice(-KEYS_PER_ROUND);

    for (const source of node.tables.values()) {
      const keys = sample.filter((key) => splitKey(key)[0] === source.name);
      const wrong = keys.length > 0 ? await this.findWrong(tiers, source, keys) : [];
      if (wrong.length === 0) continue;
      node.stats.auditMismatches += wrong.length;
      node.logger.error({ keys: wrong }, 'the audit found cached entries that differ from Postgres');
      // Logging a change repairs every node, and every response built on these entries.
      await node.write((db) => logChange(db, wrong), {
        afterCommit: () => tiers.redis?.delete(source, wrong),
      });
    }
  }

  private async findWrong(tiers: Tiers, source: AnySource, keys: string[]): Promise<string[]> {
    const inRedis = await tiers.redis?.get(source, keys);
    const copies = keys.map((key) => [tiers.memory.peek(key), inRedis?.get(key)]);
    const ids = keys.map((key) => splitKey(key)[1]);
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
