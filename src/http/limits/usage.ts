import { LRUCache } from 'lru-cache';
import type { RedisLink } from '../../redis/link.js';

const WINDOW_MS = 60_000;
const MAX_CLIENTS = 10_000;
const MAX_CLIENTS_PER_EXCHANGE = 500;
const COUNTERS = ['requests', 'askedIds', 'missingIds', 'wrongTokens'] as const;

export type Counter = (typeof COUNTERS)[number];
export type Counts = Record<Counter, number>;

/** Adds to a client's counters. Returns their totals, then the time left in the window. */
const ADD = `
local totals = {}
for i, counter in ipairs({'${COUNTERS.join("', '")}'}) do
  totals[i] = redis.call('hincrby', KEYS[1], counter, ARGV[i])
end
if redis.call('pttl', KEYS[1]) < 0 then redis.call('pexpire', KEYS[1], ${WINDOW_MS}) end
totals[#totals + 1] = redis.call('pttl', KEYS[1])
return totals`;

/** A client's use of one minute, which begins with its first request. */
export interface Window {
  readonly client: string;
  /** Over all nodes as of the last exchange, plus this node's since. */
  readonly totals: Counts;
  unsent: Counts;
  endsAt: number;
}

const zeros = (): Counts => ({ requests: 0, askedIds: 0, missingIds: 0, wrongTokens: 0 });

/** Counts locally, and settles with Redis in the background, so that no request waits for it. */
export class Usage {
  private readonly windows = new LRUCache<string, Window>({ max: MAX_CLIENTS });
  private readonly due = new Set<Window>();

  constructor(private readonly redis: RedisLink | undefined) {}

  of(client: string, now: number): Window {
    let window = this.windows.get(client);
    if (!window || window.endsAt <= now) {
      window = { client, totals: zeros(), unsent: zeros(), endsAt: now + WINDOW_MS };
      this.windows.set(client, window);
    }
    return window;
  }

  /** A client below a hundredth of `limit` on this node, as most are, never reaches Redis. */
  add(window: Window, counter: Counter, amount: number, limit: number): void {
    window.totals[counter] += amount;
    window.unsent[counter] += amount;
    if (window.totals[counter] * 100 >= limit && this.due.size < MAX_CLIENTS_PER_EXCHANGE)
      this.due.add(window);
  }

  reset(client: string, counters: Counter[]): void {
    const window = this.windows.get(client);
    if (!window) return;
    for (const counter of counters) window.totals[counter] = window.unsent[counter] = 0;
    // A copy takes its place, so that no reply that is on its way brings the old counts back.
    this.due.delete(window);
    this.windows.set(client, structuredClone(window));
    void this.redis?.onKey(`client:${client}`, (redis, key) => redis.hdel(key, ...counters));
  }

  async exchange(): Promise<void> {
    const due = [...this.due];
    this.due.clear();
    await Promise.all(due.map((window) => this.send(window)));
  }

  /** Counts that fail to arrive are not sent again, since they may have been added after all. */
  private async send(window: Window): Promise<void> {
    const sent = COUNTERS.map((counter) => window.unsent[counter]);
    window.unsent = zeros();
    const totals = (await this.redis?.onKey(`client:${window.client}`, (redis, key) =>
      redis.eval(ADD, 1, key, ...sent),
    )) as number[] | undefined;
    if (!totals) return;
    COUNTERS.forEach((counter, index) => {
      window.totals[counter] = Math.max(
        window.totals[counter],
        (totals[index] ?? 0) + window.unsent[counter],
      );
    });
    window.endsAt = Math.min(window.endsAt, performance.now() + (totals.at(-1) ?? 0));
  }
}
