import { crc32 } from 'node:zlib';
import { traced } from '../../base/tracing.js';
import type { HeldLock, RedisLink, SlotGroup } from '../../redis/link.js';
import { highestRealNumber } from '../freshness/catch-up.js';
import type { Checkpoint } from '../freshness/epoch.js';
import type { Follower } from '../freshness/follower.js';
import { type Entry, entryOf } from './entry.js';
import type { Address, AnySource } from './source.js';

/** `garbage` is anything that no node wrote for this key. */
export type Lookup =
  { found: 'entry'; entry: Entry; seq: number } | { found: 'nothing' | 'garbage' | 'unreachable' };

/** Each address is in one of the last three. */
export interface Locks<A> {
  held: HeldLock[];
  won: A[];
  taken: A[];
  failed: A[];
}

/** A command for each key would cost the client far more than this costs the server. */
const SET_EACH =
  "for i, key in ipairs(KEYS) do redis.call('set', key, ARGV[2 * i - 1], 'PX', ARGV[2 * i]) end";

const HEADER = /^(\d+) (\d+) (\d+) (\d+) /;

/**
 * The entries and locks of one source in Redis, as of a checkpoint. Each method is one round trip,
 * whatever the batch. An entry's text is `checksum seq refreshAt expiresAt json`.
 */
export class RedisEntries {
  /** The epoch, the table and the shape that entries belong to. In any other they mean nothing. */
  private readonly scope: string;
  private readonly scopeChecksum: number;

  constructor(
    private readonly link: RedisLink,
    private readonly follower: Follower,
    private readonly source: AnySource,
    private readonly checkpoint: Checkpoint,
  ) {
    this.scope = `${checkpoint.identity}:${checkpoint.signature}${source.shape}`;
    this.scopeChecksum = crc32(this.scope);
  }

  /** One lookup for each address, in order. */
  async get(addresses: readonly Address[]): Promise<Lookup[]> {
    const lookups: Lookup[] = [];
    let newest = 0;
    const indexed = addresses.map((address, index) => ({ key: address.key, address, index }));
    await this.perGroup('get', indexed, async (group, members) => {
      const names = members.map(({ key }) => group.prefix + this.nameOf(key));
      const texts = await this.link.call(group, (redis) => redis.mget(names));
      members.forEach(({ address, index }, place) => {
        const text = texts?.[place];
        const lookup: Lookup =
          typeof text === 'string'
            ? this.decode(address, text)
            : { found: texts ? 'nothing' : 'unreachable' };
        if (lookup.found === 'entry' && lookup.seq > newest) newest = lookup.seq;
        lookups[index] = lookup;
      });
    });
    return newest > this.checkpoint.seq ? this.withoutFuture(lookups, newest) : lookups;
  }

  /**
   * For entries that were read under this checkpoint. A slow fill may overwrite a newer
   * entry. Its stamp makes that a miss, not a wrong answer.
   */
  set(fills: readonly { key: string; entry: Entry; json: string }[]): Promise<void> {
    return this.perGroup('set', fills, (group, members) => {
      const now = Date.now();
      const names = members.map(({ key }) => group.prefix + this.nameOf(key));
      const values: string[] = [];
      for (const { key, entry, json } of members) {
        const body = `${this.checkpoint.seq} ${entry.refreshAt} ${entry.expiresAt} ${json}`;
        values.push(`${this.checksum(key, body)} ${body}`, String(Math.max(entry.expiresAt - now, 1)));
      }
      const [name, text, ttl] = [names[0], ...values] as [string, string, string];
      return this.link.call<unknown>(group, (redis) =>
        names.length === 1
          ? redis.set(name, text, 'PX', ttl)
          : redis.eval(SET_EACH, names.length, names.concat(values)),
      );
    });
  }

  delete(keys: readonly string[]): Promise<void> {
    return this.perGroup(
      'delete',
      keys.map((key) => ({ key })),
      (group, members) =>
        this.link.call(group, (redis) =>
          redis.del(members.map(({ key }) => group.prefix + this.nameOf(key))),
        ),
    );
  }

  /** A lock on several keys is cheap, but all or nothing. If one of them is taken, each is tried alone. */
  async lock<A extends Address>(addresses: readonly A[], ttl: number): Promise<Locks<A>> {
    const result: Locks<A> = { held: [], won: [], taken: [], failed: [] };
    const attempt = async (group: SlotGroup, members: A[]): Promise<unknown> => {
      const names = members.map(({ key }) => this.nameOf(key, 'lock'));
      const lock = await this.link.lock(group, names, ttl);
      if (lock === 'taken' && members.length > 1)
        return Promise.all(members.map((each) => attempt(group, [each])));
      if (typeof lock === 'object') result.held.push(lock);
      return result[typeof lock === 'object' ? 'won' : (lock ?? 'failed')].push(...members);
    };
    await this.perGroup('lock', addresses, attempt);
    return result;
  }

  private async withoutFuture(lookups: Lookup[], newest: number): Promise<Lookup[]> {
    const highest = await highestRealNumber(this.follower, this.checkpoint, newest);
    return lookups.map((each) =>
      each.found === 'entry' && each.seq > (highest ?? this.checkpoint.seq)
        ? { found: highest === undefined ? 'nothing' : 'garbage' }
        : each,
    );
  }

  private decode(address: Address, text: string): Lookup {
    const [header, checksum = '', seq, refreshAt, expiresAt] = HEADER.exec(text) ?? [];
    if (!header || Number(checksum) !== this.checksum(address.key, text.slice(checksum.length + 1))) {
      return { found: 'garbage' };
    }
    const stamp = this.checkpoint.stampOf(Number(seq));
    const lifetime = { refreshAt: Number(refreshAt), expiresAt: Number(expiresAt) };
    try {
      const entry = entryOf(this.source, address, text.slice(header.length), stamp, lifetime);
      return { found: 'entry', entry, seq: Number(seq) };
    } catch {
      return { found: 'garbage' };
    }
  }

  private checksum(key: string, body: string): number {
    return crc32(body, crc32(key, this.scopeChecksum));
  }

  private nameOf(key: string, kind: 'cache' | 'lock' = 'cache'): string {
    return `${this.scope}:${kind}:${key}`;
  }

  private async perGroup<Item extends { key: string }>(
    verb: string,
    items: readonly Item[],
    work: (group: SlotGroup, members: Item[]) => Promise<unknown>,
  ): Promise<void> {
    if (items.length === 0) return;
    const groups = new Map<SlotGroup, Item[]>();
    for (const item of items) {
      const group = this.link.groupOf(item.key);
      if (!groups.get(group)?.push(item)) groups.set(group, [item]);
    }
    await traced(`breakwater.redis.${verb}`, { 'breakwater.keys': items.length }, () =>
      Promise.all(Array.from(groups, ([group, members]) => work(group, members))),
    );
  }
}
