import type { Stats } from '../stats.js';
import type { Entry } from './entry.js';
import type { Address, AnySource } from './source.js';
import type { Tiers, Wanted } from './tiers.js';

const CHEAP_TO_COPY = 100;

type Waiter = (outcome: Entry | Error) => void;

/** One load of one key, which any number of reads may wait for. */
export class Flight implements Wanted {
  readonly id: string;
  readonly key: string;
  readonly dependsOn: readonly string[] | undefined;
  /** Taken when it starts. Until then it is new enough for anyone. */
  floor = Number.POSITIVE_INFINITY;
  /** Emptied when it ends, so only the first outcome counts. */
  readonly waiters: Waiter[];

  constructor(
    address: Address,
    public client: string | undefined,
    readonly isOneOff: boolean,
    waiter: Waiter,
  ) {
    this.waiters = [waiter];
    this.id = address.id;
    this.key = address.key;
    this.dependsOn = address.dependsOn;
  }
}

/** Shares loads within this process, and starts the misses of one event-loop turn together. */
export class Flights {
  private current = new Map<string, Flight>();
  private pending = new Map<AnySource, Flight[]>();

  /** `load` must finish each flight, or throw. */
  constructor(
    private readonly tiers: Tiers,
    private readonly stats: Stats,
    private readonly load: (source: AnySource, flights: Flight[]) => Promise<void>,
  ) {}

  /** One outcome for each address. One promise for them all is cheaper than one each. */
  outcomesOf(
    source: AnySource,
    addresses: Address[],
    client: string | undefined,
  ): Promise<(Entry | Error)[]> {
    const outcomes = new Array<Entry | Error>(addresses.length);
    let open = addresses.length;
    return new Promise((resolve) => {
      if (open === 0) resolve(outcomes);
      addresses.forEach((address, index) => {
        this.joinOrStart(source, address, client, (outcome) => {
          outcomes[index] = outcome;
          if (--open === 0) resolve(outcomes);
        });
      });
    });
  }

  /**
   * A read may not join a load that started with a lower floor than its own:
   *   1. a load reads the old row;  2. a write commits and answers;
   *   3. a new read joins the load;  4. the load ends with the old row.
   */
  private joinOrStart(source: AnySource, address: Address, client: string | undefined, waiter: Waiter): void {
    const underWay = this.current.get(address.key);
    if (underWay && underWay.floor >= this.tiers.floorOf(source, address)) {
      this.stats.reads.join++;
      // Or this client would wait its turn behind all else that the first one has asked for.
      if (underWay.client !== client) underWay.client = undefined;
      underWay.waiters.push(waiter);
      return;
    }
    const flight = new Flight(address, client, this.tiers.isOneOff(source, address), waiter);
    this.current.set(flight.key, flight);
    const delay = this.tiers.pacer.delay(flight.key);
    if (delay === 0) this.enqueue(source, flight);
    else {
      this.stats.pacedLoads++;
      setTimeout(() => this.enqueue(source, flight), delay);
    }
  }

  finish(flight: Flight, outcome: Entry | Error): void {
    if (this.current.get(flight.key) === flight) this.current.delete(flight.key);
    for (const waiter of flight.waiters) waiter(outcome);
    flight.waiters.length = 0;
  }

  private enqueue(source: AnySource, flight: Flight): void {
    if (this.pending.size === 0) setImmediate(() => this.startPending());
    if (!this.pending.get(source)?.push(flight)) this.pending.set(source, [flight]);
  }

  private startPending(): void {
    for (const [source, flights] of this.pending) {
      for (const flight of flights) flight.floor = this.tiers.floorOf(source, flight);
      for (let start = 0; start < flights.length; start += source.maxBatch) {
        const batch = flights.slice(start, start + source.maxBatch);
        this.load(source, batch).catch((error: Error) => {
          for (const flight of batch) this.finish(flight, error);
        });
      }
    }
    // V8 links each table that a Map discards to the next. Once one is in old space, the chain keeps
    // every later flight alive until a full collection. A new Map ends the chain.
    this.pending = new Map();
    if (this.current.size < CHEAP_TO_COPY) this.current = new Map(this.current);
  }
}
