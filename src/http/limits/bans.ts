import { unavailable } from '../../base/errors.js';
import type { BanList } from '../../graphql/context.js';
import type { Ban, BanReason } from '../../graphql/generated.js';
import type { RedisLink } from '../../redis/link.js';

const MAX_BANS = 1000;
const KEY = 'bans';
const REASONS: BanReason[] = ['MISSING_IDS', 'WRONG_TOKENS'];

/** Adds the given bans, drops the ended and the surplus ones, and returns the rest with their ends. */
const EXCHANGE = `
for i = 3, #ARGV, 2 do redis.call('zadd', KEYS[1], ARGV[i], ARGV[i + 1]) end
redis.call('zremrangebyscore', KEYS[1], 0, ARGV[1])
redis.call('zremrangebyrank', KEYS[1], 0, -${MAX_BANS + 1})
if #ARGV > 2 then redis.call('pexpire', KEYS[1], ARGV[2]) end
return redis.call('zrange', KEYS[1], 0, -1, 'withscores')`;

/** A client can have a ban of each reason. They forbid different things, so neither may replace the other. */
export const nameOf = ({ reason, client }: Pick<Ban, 'reason' | 'client'>): string => `${reason} ${client}`;

/** The banned clients. Redis holds the list that nodes share; without it each node has its own. */
export class Bans implements BanList {
  private bans = new Map<string, Ban>();
  /** Bans that Redis has not heard of yet. */
  private readonly unsent = new Set<Ban>();

  constructor(
    private readonly redis: RedisLink | undefined,
    private readonly banMs: number,
    /** Called when this node makes a ban or hears of one. */
    private readonly onBan: (ban: Ban) => void,
  ) {}

  of(client: string, reason: BanReason): Ban | undefined {
    const ban = this.bans.size > 0 ? this.bans.get(nameOf({ client, reason })) : undefined;
    return ban && ban.until.getTime() > Date.now() ? ban : undefined;
  }

  add(client: string, reason: BanReason): void {
    const ban = { client, reason, until: new Date(Date.now() + this.banMs) };
    this.forget(nameOf(ban));
    const [oldest] = this.bans.keys();
    if (oldest && this.bans.size >= MAX_BANS) this.forget(oldest);
    this.bans.set(nameOf(ban), ban);
    this.unsent.add(ban);
    this.onBan(ban);
  }

  /** The bans as this node knows them. */
  known(): Ban[] {
    return [...this.bans.values()].filter((ban) => this.of(ban.client, ban.reason));
  }

  async list(): Promise<Ban[]> {
    await this.exchange();
    return this.known();
  }

  async lift(client: string): Promise<boolean> {
    await this.exchange();
    const bans = REASONS.flatMap((reason) => this.of(client, reason) ?? []);
    const wasShared = bans.some((ban) => !this.unsent.has(ban));
    const names = REASONS.map((reason) => nameOf({ client, reason }));
    for (const name of names) this.forget(name);
    const removed = await this.redis?.onKey(KEY, (redis, key) => redis.zrem(key, names));
    // An exchange that was under way may have brought them back.
    for (const name of names) this.forget(name);
    if (wasShared && removed === undefined)
      throw unavailable('Redis did not answer, so other nodes keep the ban.');
    return bans.length > 0;
  }

  /** Sends this node's new bans, and takes over the shared list. */
  async exchange(): Promise<void> {
    const sent = [...this.unsent];
    const added = sent.flatMap((ban) => [ban.until.getTime(), nameOf(ban)]);
    const listed = (await this.redis?.onKey(KEY, (redis, key) =>
      redis.eval(EXCHANGE, 1, key, Date.now(), this.banMs, ...added),
    )) as string[] | undefined;
    if (!listed) return;

    for (const ban of sent) this.unsent.delete(ban);
    const earlier = this.bans;
    this.bans = new Map();
    for (let index = 0; index < listed.length; index += 2) {
      const [reason, client = ''] = String(listed[index]).split(' ') as [BanReason, string?];
      const ban = { client, reason, until: new Date(Number(listed[index + 1])) };
      if (REASONS.includes(reason)) this.bans.set(nameOf(ban), ban);
    }
    for (const ban of this.unsent) this.bans.set(nameOf(ban), ban);
    for (const [name, ban] of this.bans) if (!earlier.has(name)) this.onBan(ban);
  }

  private forget(name: string): void {
    const ban = this.bans.get(name);
    if (ban) this.unsent.delete(ban);
    this.bans.delete(name);
  }
}
