import { LRUCache } from 'lru-cache';

/** Work that was done this long ago counts half. */
const HALF_LIFE_MS = 2000;
/** The last slot is worth keeping free only while several clients have asked within this time. */
const COMPANY_MS = 60_000;
const MAX_ACCOUNTS = 10_000;

/** Who a job is for. It is read whenever jobs are compared, so it may change while one waits. */
export interface Payer {
  /** Undefined for work that is shared, or nobody's. */
  readonly client: string | undefined;
}

/** What one client has made Postgres do lately. */
export interface Usage {
  readonly running: number;
  readonly recentMs: number;
}

export interface FairQueueOptions {
  slots: number;
  maxWaiting: number;
  maxWaitMs: number;
  /** Whether a client may take a slot. It must allow one that has nothing running. */
  mayStart(usage: Usage, isLastSlot: boolean): boolean;
  /** The error for a job that is turned away. */
  refusal(): Error;
}

interface Job {
  readonly payer: Payer;
  readonly queuedAt: number;
  start(account: Account): void;
  reject(error: Error): void;
}

class Account implements Usage {
  running = 0;
  private ms = 0;
  private chargedAt = 0;

  get recentMs(): number {
    return this.ms * 0.5 ** ((performance.now() - this.chargedAt) / HALF_LIFE_MS);
  }

  charge(ms: number): void {
    this.ms = this.recentMs + ms;
    this.chargedAt = performance.now();
  }
}

/** A bulkhead that gives each free slot to the client that has used the least time lately. */
export class FairQueue {
  running = 0;
  /** Oldest first. */
  private waiting: Job[] = [];
  private readonly accounts = new LRUCache<string, Account>({ max: MAX_ACCOUNTS });
  private lastClient: string | undefined;
  private sharedUntil = 0;

  constructor(private readonly options: FairQueueOptions) {}

  /** Holds a slot until `work` ends, even if its caller has given up by then. */
  run<T>(payer: Payer, work: () => Promise<T>): Promise<T> {
    const { client = this.lastClient } = payer;
    if (client !== (this.lastClient ?? client)) this.sharedUntil = performance.now() + COMPANY_MS;
    this.lastClient = client;
    return new Promise((resolve, reject) => {
      const start = (account: Account): void => resolve(this.hold(account, work));
      this.waiting.push({ payer, queuedAt: performance.now(), start, reject });
      this.startJobs();
      if (this.waiting.length > this.options.maxWaiting) this.refuseOne();
    });
  }

  /** Fails the jobs of a client that have not started. */
  rejectWaiting(client: string, error: Error): void {
    for (const job of this.remove((job) => job.payer.client === client)) job.reject(error);
  }

  private async hold<T>(account: Account, work: () => Promise<T>): Promise<T> {
    const startedAt = performance.now();
    this.running++;
    account.running++;
    try {
      return await work();
    } finally {
      this.running--;
      account.running--;
      account.charge(performance.now() - startedAt);
      this.startJobs();
    }
  }

  private startJobs(): void {
    const { slots, maxWaitMs, refusal } = this.options;
    const oldest = performance.now() - maxWaitMs;
    // Work that starts this late would mostly finish after its caller has left.
    if ((this.waiting[0]?.queuedAt ?? oldest) < oldest) {
      for (const job of this.remove(({ queuedAt }) => queuedAt < oldest)) job.reject(refusal());
    }
    while (this.running < slots) {
      const job = this.next();
      if (!job) return;
      this.waiting.splice(this.waiting.indexOf(job), 1);
      job.start(this.accountOf(job.payer));
    }
  }

  private next(): Job | undefined {
    const isLastSlot = this.running === this.options.slots - 1 && performance.now() < this.sharedUntil;
    let best: { job: Job; recentMs: number } | undefined;
    for (const [client, [job]] of this.byClient()) {
      const account = this.accountOf({ client });
      if (!job || (client !== undefined && !this.options.mayStart(account, isLastSlot))) continue;
      const { recentMs } = account;
      if (!best || recentMs < best.recentMs) best = { job, recentMs };
    }
    return best?.job;
  }

  /** The newest job of the client with the most waiting, so that no client can fill the queue against others. */
  private refuseOne(): void {
    const longest = [...this.byClient().values()].reduce((a, b) => (b.length >= a.length ? b : a));
    const job = longest.at(-1) as Job;
    this.waiting.splice(this.waiting.lastIndexOf(job), 1);
    job.reject(this.options.refusal());
  }

  private byClient(): Map<string | undefined, Job[]> {
    const groups = new Map<string | undefined, Job[]>();
    for (const job of this.waiting) {
      const { client } = job.payer;
      if (!groups.get(client)?.push(job)) groups.set(client, [job]);
    }
    return groups;
  }

  private remove(matches: (job: Job) => boolean): Job[] {
    const removed = this.waiting.filter(matches);
    this.waiting = this.waiting.filter((job) => !matches(job));
    return removed;
  }

  private accountOf({ client = '' }: Payer): Account {
    let account = this.accounts.get(client);
    if (!account) {
      account = new Account();
      this.accounts.set(client, account);
    }
    return account;
  }
}
