import DataLoader from 'dataloader';
import type { Entry } from './entry.js';
import { LoaderCache } from './loader-cache.js';
import { type ReadServices, Reads } from './reads.js';
import { Recording, spoilRecording } from './recording.js';
import { type AnySource, type Source, valueForCaller } from './source.js';

/** How a loader's keys and results relate to the ids and values of its source. */
export interface LoaderShape<K, Stored, V> {
  readonly source: Source<Stored>;
  /** Throws for a key that nothing can have. */
  idOf(key: K): string;
  resultOf(value: Stored | null): V;
}

/** Tells what the cache gave from what a caller has primed. */
class Cached {
  constructor(
    readonly entry: Entry,
    readonly isDegraded: boolean,
  ) {}
}

/** A DataLoader for one request. It remembers what it has loaded until anything changes. */
export class Loader<K, Stored, V> extends DataLoader<K, V, string> {
  constructor(
    private readonly shape: LoaderShape<K, Stored, V>,
    private readonly services: ReadServices,
  ) {
    super((keys) => loadBatch(shape, services, keys) as Promise<V[]>, {
      // An error is equal to no other key.
      cacheKeyFn: (key) => idOrError(shape, key) as string,
      cacheMap: new LoaderCache(services.floors, services.lease),
    });
  }

  /** Each call gets a result of its own, even where two share a load. */
  override load(key: K): Promise<V> {
    const { source, resultOf } = this.shape;
    return super.load(key).then(
      (found) => {
        if (!(found instanceof Cached) || found.isDegraded) spoilRecording();
        if (!(found instanceof Cached)) return found;
        Recording.current(this.services.floors)?.add(source, found.entry);
        return resultOf(valueForCaller(source, found.entry.value as Stored | null));
      },
      (error) => {
        spoilRecording();
        throw error;
      },
    );
  }
}

/** A malformed key fails alone. */
async function loadBatch<K, Stored>(
  shape: LoaderShape<K, Stored, unknown>,
  services: ReadServices,
  keys: readonly K[],
): Promise<(Cached | Error)[]> {
  const ids = keys.map((key) => idOrError(shape, key));
  const wellFormed = ids.filter((id) => typeof id === 'string');
  const outcomes: (Entry | Error)[] = leadingHits(shape.source, wellFormed, services);
  const rest = wellFormed.slice(outcomes.length);
  const reads = rest.length > 0 ? new Reads(services, {}) : undefined;
  if (reads) for (const each of await reads.readBatch(shape.source, rest)) outcomes.push(each);

  let next = 0;
  return ids.map((id) => {
    const outcome = typeof id === 'string' ? (outcomes[next++] as Entry | Error) : id;
    if (outcome instanceof Error) return outcome;
    if (!outcome.dependsOn) services.hotKeys.record(outcome.key);
    return new Cached(outcome, reads?.degraded ?? false);
  });
}

/** What memory holds, up to the first miss. A batch that it holds whole needs no deadline and no span. */
function leadingHits(source: AnySource, ids: string[], { path, lease }: ReadServices): Entry[] {
  const hits: Entry[] = [];
  const now = Date.now();
  for (const id of lease.isHeld ? ids : []) {
    const entry = path.peek(source, id, now);
    if (!entry) break;
    hits.push(entry);
  }
  return hits;
}

function idOrError<K>({ idOf }: Pick<LoaderShape<K, unknown, unknown>, 'idOf'>, key: K): string | Error {
  try {
    return idOf(key);
  } catch (error) {
    return error as Error;
  }
}
