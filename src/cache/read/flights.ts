import type { Stats } from '../stats.js';
import type { Entry } from './entry.js';
import { type AnySource, cacheKey } from './source.js';
import type { Tiers, Wanted } from './tiers.js';

const CHEAP_TO_COPY = 100;

/** One load of one key, which any number of reads may wait for. */
export class Flight implements Wanted {
  /** Its floor is taken when it departs. Until then it is new enough for anyone. */
  floor = Number.POSITIVE_INFINITY;
  entry?: Entry;
  land!: (outcome: Entry | Error) => void;
  readonly outcome = new Promise<Entry | Error>((resolve) => {
    this.land = resolve;
  });

  constructor(
    readonly id: string,
    readonly key: string,
  ) {}
}

/** Shares loads within this process, and sends the misses of one event-loop turn off together. */
export class Flights {
  private current = new Map<string, Flight>();
  private boarding = new Map<AnySource, Flight[]>();

  constructor(
    private readonly tiers: Tiers,
    private readonly stats: Stats,
    private readonly load: (source: AnySource, flights: Flight[]) => Promise<void>,
  ) {}

  /**
   * A read may not join a load that departed with a lower floor than its own:
   *   1. a load reads the old row;  2. a write commits and answers;
   *   3. a new read joins the load;  4. the load lands with the old row.
   */
  joinOrStart(source: AnySource, id: string): Promise<Entry | Error> {
    const key = cacheKey(source, id);
    const underWay = this.current.get(key);
    if (underWay && underWay.floor >= this.tiers.floorOf(source, key)) {
      this.stats.reads.join++;
      return underWay.outcome;
    }
    const flight = new Flight(id, key);
    this.current.set(key, flight);
    const delay = this.tiers.pacer.delay(key);
    if (delay === 0) this.board(source, flight);
    else {
      this.stats.pacedLoads++;
      setTimeout(() => this.board(source, flight), delay);
    }
    return flight.outcome;
  }

  /** Answers the flights that have an entry, or with `error` all of them. Returns the rest. */
  land(flights: Flight[], error?: Error): Flight[] {
    return flights.filter((flight) => {
      const outcome = flight.entry ?? error;
      if (!outcome) return true;
      if (this.current.get(flight.key) === flight) this.current.delete(flight.key);
      flight.land(outcome);
      return false;
    });
  }

  private board(source: AnySource, flight: Flight): void {
    if (this.boarding.size === 0) setImmediate(() => this.depart());
    const waiting = this.boarding.get(source);
    if (waiting) waiting.push(flight);
    else this.boarding.set(source, [flight]);
  }

  private depart(): void {
    for (const [source, flights] of this.boarding) {
      for (const flight of flights) flight.floor = this.tiers.floorOf(source, flight.key);
      for (let start = 0; start < flights.length; start += source.maxBatch) {
        const batch = flights.slice(start, start + source.maxBatch);
        this.load(source, batch).catch((error: Error) => this.land(batch, error));
      }
    }
    // V8 links each table that a Map discards to the next. Once one is in old space, the chain keeps
    // every later flight alive until a full collection. A new Map ends the chain.
    this.boarding = new Map();
    if (this.current.size < CHEAP_TO_COPY) this.current = new Map(this.current);
  }
}
