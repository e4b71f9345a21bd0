import type { BreakwaterError } from '../base/errors.js';
import type { Cache, Reads } from '../cache/index.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Keys, Role } from '../catalog/keys.js';
import type { LongWrites } from '../catalog/long-writes.js';
import type { Geocoder } from '../geocoding/geocoder.js';
import type { PositionFinder } from '../geocoding/position-finder.js';
import type { Searches } from '../search/searches.js';
import type { Questions } from '../search/watch/questions.js';
import type { Budget } from './execution/budget.js';
import type { PublicIds } from './public-ids.js';

/** The holder of a valid token. */
export interface Viewer {
  readonly name: string;
  readonly role: Role;
}

export interface BanList {
  list(): Promise<{ client: string; reason: 'MISSING_IDS' | 'WRONG_TOKENS'; until: Date }[]>;
  lift(client: string): Promise<boolean>;
}

/** What every request shares. */
export interface Services {
  readonly cache: Cache;
  readonly catalog: Catalog;
  readonly longWrites: LongWrites;
  /** Absent on a node that serves lookups only. */
  readonly searches: Searches | undefined;
  /** Absent without GEOCODER_URL. */
  readonly geocoder: Geocoder | undefined;
  readonly positions: PositionFinder;
  readonly keys: Keys;
  readonly bans: BanList;
  readonly ids: PublicIds;
  readonly publicAttributes: readonly string[];
}

/** What one HTTP request has done so far, over all its operations. */
export class Tally {
  /** The shop ids it asked for that do not exist. Asking again for one neither adds to its misses nor thins them out. */
  readonly absentIds = new Set<string>();
  malformedIds = 0;
  foundIds = 0;
  mutates = false;
  subscribes = false;
  /** Whether its answer says who asked, and so is not for the next caller. */
  namesViewer = false;
  /** Whether it had to do without the geocoder, so that the next try may get a better answer. */
  isMakeshift = false;
  /** Whether a write of it may have committed. */
  wrote = false;
  /** The action that its last write was, for those that tell. */
  actionId: string | undefined;
  /** How many of its operations ended without an error. */
  succeeded = 0;
  /** Whether it went through Apollo's pipeline, for want of a verdict or to have errors worded. */
  askedApollo = false;
  /** One for each operation that Apollo has begun. */
  readonly endings: Promise<void>[] = [];
  /** The first error that a later retry might not meet. */
  refusal: { code: string; retryAfter: number } | undefined;

  constructor(readonly operations: number) {}
}

/** Made once per HTTP request. Apollo copies it for each operation, so what changes is in `reads`, `tally` and `budget`. */
export interface Context {
  readonly services: Services;
  readonly reads: Reads;
  readonly tally: Tally;
  readonly budget: Budget;
  readonly viewer: Viewer | undefined;
  readonly client: string;
  /** Set if its token was ignored, and then the answer to whatever needs one. */
  readonly tokenRefusal: BreakwaterError | undefined;
  /** On the `performance.now()` clock. */
  readonly deadline: number;
  /** Set if it came over a WebSocket. Searches note here what they ask of the index. */
  readonly questions: Questions | undefined;
}

export interface Caller {
  viewer: Viewer | undefined;
  tokenRefusal: BreakwaterError | undefined;
  client: string;
  cachedOnly: boolean;
  budget: Budget;
  operations: number;
  startedAt: number;
  questions?: Questions;
}

export function createContext(
  services: Services,
  { viewer, tokenRefusal, client, cachedOnly, budget, operations, startedAt, questions }: Caller,
): Context {
  const deadline = startedAt + services.cache.tuning.deadline;
  const reads = services.cache.reads({ deadline, cachedOnly, client });
  return {
    services,
    reads,
    tally: new Tally(operations),
    budget,
    viewer,
    client,
    tokenRefusal,
    deadline,
    questions,
  };
}
