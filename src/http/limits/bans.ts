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

/** The banned clients. Redis holds the list that nodes share; without it each node has its own. */
export class Bans implements BanList {
  private bans = new Map<string, Ban>();
  /** Bans that Redis has not heard of yet. */
  private readonly unsent = new Set<Ban>();

  constructor(
    private readonly redis: RedisLink | undefined,
    private readonly banMs: number,
    /** Called when this node makes a ban or hears of one. */
    private readonly onBan: (client: string) => void,
  ) {}

  of(client: string): Ban | undefined {
    const ban = this.bans.get(client);
    return ban && ban.until.getTime() > Date.now() ? ban : undefined;
  }

  add(client: string, reason: BanReason): void {
    this.forget(client);
    const [oldest] = this.bans.keys();
    if (oldest && this.bans.size >= MAX_BANS) this.forget(oldest);
    const ban = { client, reason, until: new Date(Date.now() + this.banMs) };
    this.bans.set(client, ban);
    this.unsent.add(ban);
    this.onBan(client);
  }

  /** The bans as this node knows them. */
  known(): Ban[] {
    return [...this.bans.values()].filter((ban) => this.of(ban.client));
  }

  async list(): Promise<Ban[]> {
    await this.exchange();
    return this.known();
  }

  async lift(client: string): Promise<boolean> {
    await this.exchange();
    const ban = this.of(client);
    const wasShared = ban && !this.unsent.has(ban);
    this.forget(client);
    const members = REASONS.map((reason) => `${reason} ${client}`);
    const removed = await this.redis?.onKey(KEY, (redis, key) => redis.zrem(key, members));
    // An exchange that was under way may have brought it back.
    this.forget(client);
    if (wasShared && removed === undefined)
      throw unavailable('Redis did not answer, so other nodes keep the ban.');
    return ban !== undefined;
  }

  /** Sends this node's new bans, and takes over the shared list. */
  async exchange(): Promise<void> {
    const sent = [...this.unsent];
    const added = sent.flatMap(({ client, reason, until }) => [until.getTime(), `${reason} ${client}`]);
    const listed = (await this.redis?.onKey(KEY, (redis, key) =>
      redis.eval(EXCHANGE, 1, key, Date.now(), this.banMs, ...added),
    )) as string[] | undefined;
    if (!listed) return;

    for (const ban of sent) this.unsent.delete(ban);
    const earlier = this.bans;
    this.bans = new Map();
    for (let index = 0; index < listed.length; index += 2) {
      const [reason, client = ''] = String(listed[index]).split(' ') as [BanReason, string?];
      if (REASONS.includes(reason))
        this.bans.set(client, { client, reason, until: new Date(Number(listed[index + 1])) });
    }
    for (const ban of this.unsent) this.bans.set(ban.client, ban);
    for (const client of this.bans.keys()) if (!earlier.has(client)) this.onBan(client);
  }

  private forget(client: string): void {
    const ban = this.bans.get(client);
    if (ban) this.unsent.delete(ban);
    this.bans.delete(client);
  }
}
