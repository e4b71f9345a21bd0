import type { Memory } from '../../graphql/execution/budget.js';

const MB = 2 ** 20;
const NODE_BYTES = 48 * MB;
const CLIENT_BYTES = 32 * MB;
/** Beyond those two. A request may have a 64th of what is left of it, so there is always room for a smaller one. */
const RESERVE_BYTES = 16 * MB;
const RESERVE_SHARES = 64;
/** A request whose peer has kept it waiting this long gives way to any other. */
const SLOW_MS = 1000;
/** Looking for requests to drop takes a sort, so it is not done for each refusal. */
const SEARCH_PAUSE_MS = 20;

/** What one client's requests hold together. */
interface Account {
  readonly client: string;
  bytes: number;
}

/** The bytes that one request makes the node hold, from its headers until its answer has left. */
export class Hold implements Memory {
  bytes = 0;
  /** Since when it has been waiting for its peer, to send the body or to read the answer. */
  since = performance.now();
  /** While it is being answered, its memory cannot be taken from it. */
  working = false;
  /** Set while it can be refused, which spares its connection. */
  shed: (() => void) | undefined;
  private released = false;

  constructor(
    private readonly memory: RequestMemory,
    readonly account: Account,
    /** Node's objects for the request, which stay until the end. */
    private readonly headBytes: number,
    /** Whether it was sent before the one ahead of it was answered. */
    readonly pipelined: boolean,
    readonly disconnect: () => void,
  ) {}

  take(bytes: number, forced: boolean = false): boolean {
    if (this.released && !this.working) return false;
    if (!this.memory.makeRoom(this, bytes) && !forced) return false;
    this.give(-bytes);
    return true;
  }

  give(bytes: number): void {
    this.bytes -= bytes;
    this.memory.count(this.account, -bytes);
  }

  /** The whole request has arrived. */
  begin(): void {
    this.working = true;
  }

  /** From here on it holds only its answer. */
  end(answerBytes: number): void {
    this.working = false;
    this.since = performance.now();
    this.give(this.bytes - (this.released ? 0 : this.headBytes + answerBytes));
  }

  /** Its answer has left, or its connection has gone. */
  release(): void {
    this.released = true;
    if (!this.working) this.give(this.bytes);
  }
}

/** The memory of all requests together. When it runs out, those that wait for their peers make room. */
export class RequestMemory {
  used = 0;
  /** Those that hold anything. */
  private readonly accounts = new Map<string, Account>();
  private searchedInVainAt = 0;

  constructor(private readonly holds: () => Hold[]) {}

  accountOf(client: string): Account {
    return this.accounts.get(client) ?? { client, bytes: 0 };
  }

  count(account: Account, bytes: number): void {
    if (bytes === 0) return;
    if (account.bytes === 0) this.accounts.set(account.client, account);
    this.used += bytes;
    account.bytes += bytes;
    if (account.bytes === 0) this.accounts.delete(account.client);
  }

  /** Whether `asker` may have `bytes` more, if need be at the expense of others. */
  makeRoom(asker: Hold, bytes: number): boolean {
    if (this.fits(asker, bytes)) return true;
    const now = performance.now();
    const isSmall = !asker.pipelined && (asker.bytes + bytes) * RESERVE_SHARES <= RESERVE_BYTES;
    if (!isSmall && now - this.searchedInVainAt < SEARCH_PAUSE_MS) return false;

    const own = asker.account.bytes;
    const givesWay = (other: Hold): boolean => {
      if (other === asker || other.working) return false;
      const isSlow = now - other.since > SLOW_MS;
      if (other.account === asker.account) return isSlow || (isSmall && other.bytes >= asker.bytes + bytes);
      // No other client's bytes help one that is over its own share.
      return own + bytes <= CLIENT_BYTES && (isSlow || isSmall || other.account.bytes > own + bytes);
    };
    const weight = ({ bytes, since }: Hold): number => bytes * (now - since);
    for (const other of this.holds()
      .filter(givesWay)
      .sort((a, b) => weight(b) - weight(a))) {
      if (other.shed) other.shed();
      else other.disconnect();
      // It frees more than it needs, so that the next request finds room without a search.
      if (this.fits(asker, bytes, MB)) return true;
    }
    this.searchedInVainAt = now;
    return this.fits(asker, bytes);
  }

  private fits(asker: Hold, bytes: number, spare: number = 0): boolean {
    const free = Math.min(NODE_BYTES - this.used, CLIENT_BYTES - asker.account.bytes) - spare;
    if (bytes <= free) return true;
    return !asker.pipelined && (asker.bytes + bytes) * RESERVE_SHARES <= free + RESERVE_BYTES;
  }
}
