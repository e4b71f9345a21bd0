import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Logger } from '../base/log.js';
import { within } from '../base/time.js';
import type { RedisLink } from '../redis/link.js';
import type { Place } from '../search/places/place.js';
import { placesIn } from './answer.js';
import { type RunStatements, Turns } from './turns.js';

const DAY_MS = 86_400_000;
const [KEPT_MS, EMPTY_KEPT_MS, KEPT_IN_MEMORY] = [30 * DAY_MS, DAY_MS, 1000];
const TIMEOUT_MS = 5000;
const MAX_ANSWER_BYTES = 2 ** 20;
const MAX_PAUSE_MS = 60_000;
/** A visitor waits so long for a turn, and then so long for the answer. */
const [VISITOR_TURN_MS, VISITOR_ANSWER_MS] = [1100, 1000];
/** After so many failures in a row it is left alone for a while. A timeout counts as two. */
const [FAILURES_TO_REST, REST_MS] = [6, 5000];

export interface GeocoderOptions {
  /** With `{query}` in it. */
  url: string;
  perSecond: number;
  credit: string;
}

/** `busy` says that no turn came in time. */
export type Lookup = Place[] | 'busy' | 'failed';

/** The service in GEOCODER_URL. Its answers are kept in memory and in Redis. No lookup throws. */
export class Geocoder {
  /** Why it last failed. It never holds the URL, which may have a key in it. */
  problem: string | undefined;
  private readonly turns: Turns;
  private readonly headers: Headers;
  private readonly answers = new LRUCache<string, Place[]>({ max: KEPT_IN_MEMORY, ttl: EMPTY_KEPT_MS });
  private readonly requests = new Map<string, Promise<Lookup>>();
  private readonly waitingClients = new Set<string>();
  private failures = 0;
  private restsUntil = 0;
  private isSlowUntil = 0;

  constructor(
    readonly options: GeocoderOptions,
    run: RunStatements,
    private readonly redis: RedisLink | undefined,
    private readonly logger: Pick<Logger, 'warn'>,
  ) {
    this.turns = new Turns(run, options.perSecond);
    // Making these loads Node's HTTP client, which would otherwise hold the first request up into the next turn.
    this.headers = new Headers({
      'user-agent': 'Breakwater (shop catalogue server)',
      accept: 'application/geo+json, application/json',
    });
  }

  /** Gives up soon, and at once if it is known to be slow. An answer that comes late is kept for the next visitor. */
  async forVisitor(text: string, client: string, deadline: number): Promise<Lookup> {
    const key = this.keyOf(text);
    const kept = await this.kept(key);
    if (kept) return kept;
    if (performance.now() < Math.max(this.restsUntil, this.isSlowUntil)) return 'failed';
    const latest = Math.min(performance.now() + VISITOR_TURN_MS, deadline - VISITOR_ANSWER_MS);
    if (!this.requests.has(key)) {
      if (this.waitingClients.has(client)) return 'busy';
      this.waitingClients.add(client);
      const hasTurn = await this.awaitTurn(client, latest).finally(() => this.waitingClients.delete(client));
      if (!hasTurn && !this.requests.has(key)) return this.answers.get(key) ?? 'busy';
    }
    return within(VISITOR_ANSWER_MS, this.request(key, text), () => new Error()).catch(() => {
      this.isSlowUntil = performance.now() + REST_MS;
      return 'failed';
    });
  }

  /** Takes only turns that no visitor has booked, until `latest`. */
  async forShop(text: string, latest: number): Promise<Lookup> {
    const key = this.keyOf(text);
    const kept = (await this.kept(key)) ?? this.requests.get(key);
    if (kept) return kept;
    if (performance.now() < this.restsUntil) return 'failed';
    return (await this.awaitTurn(undefined, latest)) ? this.request(key, text) : 'busy';
  }

  private keyOf(text: string): string {
    const plain = text
      .toLowerCase()
      .replace(/[\s,]+/g, ' ')
      .trim();
    return `geocoder:${hash('sha256', `${this.options.url}\n${plain}`, 'base64url')}`;
  }

  private async kept(key: string): Promise<Place[] | undefined> {
    if (this.answers.has(key)) return this.answers.get(key);
    const shared = await this.redis?.onKey(key, async (redis, name) =>
      JSON.parse((await redis.get(name)) ?? 'null'),
    );
    if (Array.isArray(shared)) this.answers.set(key, shared);
    return this.answers.get(key);
  }

  /** Without Postgres there is none. */
  private async awaitTurn(client: string | undefined, latest: number): Promise<boolean> {
    for (;;) {
      const taking = this.turns.take(client, client ? latest : 0);
      const patience = Math.max(latest - performance.now(), VISITOR_ANSWER_MS / 2);
      const turn = await within(patience, taking, () => new Error()).catch(() => undefined);
      if (!turn || (!turn.isTaken && performance.now() + turn.waitMs > latest)) return false;
      if (turn.waitMs > 0) await sleep(Math.ceil(turn.waitMs));
      if (turn.isTaken) return true;
    }
  }

  /** Those who want one text share one request. */
  private request(key: string, text: string): Promise<Lookup> {
    const kept = this.answers.get(key);
    if (kept) return Promise.resolve(kept);
    const request =
      this.requests.get(key) ??
      this.fetch(text)
        .then(
          (places) => this.keep(key, places),
          (error: Error) => this.fail(error),
        )
        .finally(() => this.requests.delete(key));
    this.requests.set(key, request);
    return request;
  }

  private async fetch(text: string): Promise<Place[]> {
    // UTF-8 has no room for half a surrogate pair, and this puts a mark in its place.
    const query = encodeURIComponent(Buffer.from(text).toString());
    const response = await fetch(this.options.url.replaceAll('{query}', query), {
      headers: this.headers,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) {
      await response.body?.cancel();
      // That is about the text, and says nothing of the next one.
      if (response.status === 400) return [];
      const seconds = Number(response.headers.get('retry-after'));
      if (seconds > 0) await this.turns.pause(Math.min(1000 * seconds, MAX_PAUSE_MS));
      throw new Error(`it answered with status ${response.status}`);
    }
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > MAX_ANSWER_BYTES) throw new Error('its answer is over 1 MB');
      chunks.push(chunk);
    }
    return placesIn(JSON.parse(Buffer.concat(chunks).toString()), text);
  }

  private keep(key: string, places: Place[]): Place[] {
    this.failures = 0;
    this.answers.set(key, places);
    const ttl = places.length > 0 ? KEPT_MS : EMPTY_KEPT_MS;
    void this.redis?.onKey(key, (redis, name) => redis.set(name, JSON.stringify(places), 'PX', ttl));
    return places;
  }

  private fail(error: Error): 'failed' {
    const code = (error.cause as NodeJS.ErrnoException | undefined)?.code;
    this.problem =
      PROBLEMS[error.name] ?? (error.cause ? `it cannot be reached (${code ?? 'no answer'})` : error.message);
    if (this.failures === 0) this.logger.warn({ problem: this.problem }, 'The geocoder failed');
    this.failures += error.name === 'TimeoutError' ? 2 : 1;
    if (this.failures >= FAILURES_TO_REST) this.restsUntil = performance.now() + REST_MS;
    return 'failed';
  }
}

const PROBLEMS: Record<string, string> = {
  TimeoutError: `it took over ${TIMEOUT_MS / 1000} s`,
  SyntaxError: 'its answer is not JSON',
};
