import { traced } from '../../base/tracing.js';
import { decodeEntry, type Encoded, type Entry, scopeOf } from '../read/entry.js';
import type { AnySource } from '../read/source.js';
import type { HeldLock, RedisLink, SlotGroup } from './link.js';

export type Lookup = Entry | 'miss' | 'garbage' | 'failed';

/** The entries and locks of one history in Redis. Each method is one round trip, whatever the batch. */
export class RedisEntries {
  constructor(
    private readonly link: RedisLink,
    private readonly identity: string,
  ) {}

  async get(source: AnySource, keys: string[]): Promise<Map<string, Lookup>> {
    const found = new Map<string, Lookup>();
    await this.perGroup('get', keys, async (group, members) => {
      const names = members.map((key) => group.prefix + this.nameOf(source, key));
      const texts = await this.link.call(group, (redis) => redis.mget(names));
      members.forEach((key, index) => {
        const text = texts?.[index];
        if (typeof text === 'string')
          found.set(key, decodeEntry(source, scopeOf(this.identity, source), key, text) ?? 'garbage');
        else found.set(key, texts ? 'miss' : 'failed');
      });
    });
    return found;
  }

  /** A slow fill may overwrite a newer entry. Its stamp makes that a miss, not a wrong answer. */
  set(source: AnySource, entries: Map<string, Encoded>): Promise<unknown> {
    return this.perGroup('set', [...entries.keys()], (group, members) =>
      this.link.call(group, (redis) =>
        Promise.all(
          members.map((key) => {
            const { text, entry } = entries.get(key) as Encoded;
            const ttl = Math.max(entry.expiresAt - Date.now(), 1);
            return redis.set(group.prefix + this.nameOf(source, key), text, 'PX', ttl);
          }),
        ),
      ),
    );
  }

  delete(source: AnySource, keys: string[]): Promise<unknown> {
    return this.perGroup('delete', keys, (group, members) =>
      this.link.call(group, (redis) =>
        redis.del(members.map((key) => group.prefix + this.nameOf(source, key))),
      ),
    );
  }

  /** One lock per key, because a lock on several keys is all or nothing. */
  lock(source: AnySource, keys: string[], ttl: number): Promise<(HeldLock | 'taken' | undefined)[]> {
    return traced('breakwater.redis.lock', { 'breakwater.keys': keys.length }, () =>
      Promise.all(
        keys.map((key) => this.link.lock(this.link.groupOf(key), this.nameOf(source, key, 'lock'), ttl)),
      ),
    );
  }

  private nameOf(source: AnySource, key: string, kind: 'cache' | 'lock' = 'cache'): string {
    return `${scopeOf(this.identity, source)}:${kind}:${key}`;
  }

  private async perGroup(
    verb: string,
    keys: string[],
    work: (group: SlotGroup, members: string[]) => Promise<unknown>,
  ): Promise<void> {
    if (keys.length === 0) return;
    const groups = new Map<SlotGroup, string[]>();
    for (const key of keys) {
      const group = this.link.groupOf(key);
      const members = groups.get(group);
      if (members) members.push(key);
      else groups.set(group, [key]);
    }
    await traced(`breakwater.redis.${verb}`, { 'breakwater.keys': keys.length }, () =>
      Promise.all(Array.from(groups, ([group, members]) => work(group, members))),
    );
  }
}
