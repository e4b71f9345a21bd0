import { randomBytes } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { HeldLock, RedisLink } from '../../redis/link.js';
import { highestRealNumber } from '../freshness/catch-up.js';
import type { Checkpoint } from '../freshness/epoch.js';
import type { Follower } from '../freshness/follower.js';
import { BloomFilter } from './bloom-filter.js';

const SHARD_BYTES = 512 * 1024;
/** Long enough for a node that is reading the replaced copy to finish. */
const REPLACED_SHARD_TTL_MS = 30_000;

/** A filter that holds every key that existed at `stamp`. */
export interface StampedFilter {
  filter: BloomFilter;
  stamp: number;
}

interface Manifest {
  /** Names this copy's shards, which are written once and never changed. */
  id: string;
  seq: number;
  count: number;
  bytes: number;
  checksums: number[];
}

/** One table's filter in Redis as of a checkpoint, from which a node can start without scanning the table. */
export class RedisCopy {
  private readonly name: string;

  constructor(
    private readonly link: RedisLink,
    private readonly follower: Follower,
    private readonly checkpoint: Checkpoint,
    table: string,
    private readonly errorRate: number,
  ) {
    this.name = `${checkpoint.identity}:bloom:${table}:${checkpoint.signature}:${errorRate}`;
  }

  /** Undefined if it is older than `minStamp` or newer than the log, or if any part is missing or damaged. */
  async load(minStamp: number): Promise<StampedFilter | undefined> {
    const manifest = await this.manifest();
    if (!manifest) return undefined;
    const stamp = this.checkpoint.stampOf(manifest.seq);
    const highest = (await highestRealNumber(this.follower, this.checkpoint, manifest.seq)) ?? -1;
    if (!(stamp >= minStamp && manifest.seq <= highest)) return undefined;
    const bits = new Uint8Array(manifest.bytes);
    for (const [index, checksum] of manifest.checksums.entries()) {
      const shard = await this.get(this.shardName(manifest, index));
      if (!shard || crc32(shard) !== checksum) return undefined;
      bits.set(shard, index * SHARD_BYTES);
    }
    return { filter: new BloomFilter(bits, this.errorRate, manifest.count), stamp };
  }

  /** For a filter that is current at the checkpoint. It may gain keys meanwhile, since bits are only ever set. */
  async save(filter: BloomFilter, ttl: number): Promise<void> {
    const { bits, count } = filter;
    const manifest: Manifest = {
      id: randomBytes(6).toString('hex'),
      seq: this.checkpoint.seq,
      count,
      bytes: bits.length,
      checksums: [],
    };
    for (let index = 0; index * SHARD_BYTES < bits.length; index++) {
      const shard = Buffer.from(bits.subarray(index * SHARD_BYTES, (index + 1) * SHARD_BYTES));
      manifest.checksums.push(crc32(shard));
      if (!(await this.set(this.shardName(manifest, index), shard, ttl))) return;
    }
    const replaced = await this.manifest();
    const json = JSON.stringify(manifest);
    if (!(await this.set(this.name, `${this.checksum(json)} ${json}`, ttl)) || !replaced) return;
    for (const index of replaced.checksums.keys()) {
      await this.link.onKey(this.shardName(replaced, index), (redis, key) =>
        redis.pexpire(key, Math.min(ttl, REPLACED_SHARD_TTL_MS)),
      );
    }
  }

  lock(purpose: 'building' | 'renewed', ttl: number): Promise<HeldLock | 'taken' | undefined> {
    return this.link.lock(this.link.groupOf(this.name), [`${this.name}:${purpose}`], ttl);
  }

  private async manifest(): Promise<Manifest | undefined> {
    const [checksum, json = ''] = (await this.get(this.name))?.toString().split(' ') ?? [];
    return checksum === this.checksum(json) ? (JSON.parse(json) as Manifest) : undefined;
  }

  private checksum(json: string): string {
    return String(crc32(this.name + json));
  }

  private shardName(manifest: Manifest, index: number): string {
    return `${this.name}:${manifest.id}:${index}`;
  }

  private get(name: string): Promise<Buffer | null | undefined> {
    return this.link.onKey(name, (redis, key) => redis.getBuffer(key));
  }

  private set(name: string, value: Buffer | string, ttl: number): Promise<unknown> {
    return this.link.onKey(name, (redis, key) => redis.set(key, value, 'PX', ttl));
  }
}
