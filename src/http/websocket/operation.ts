import type { Tally } from '../../graphql/context.js';
import { bytesOf } from '../../live/interests.js';
import type { LiveQueries } from '../../live/live-queries.js';
import type { Subscriber } from '../../live/live-query.js';
import type { Outcome, Refusal } from '../../live/outcome.js';
import type { Asker, Run } from '../../live/runner.js';
import type { Allowances } from './allowances.js';
import * as messages from './messages.js';

/** The objects behind one subscription, apart from its request and what it watches. */
const OPERATION_BYTES = 1500;

/** An operation's side of its connection. */
export interface Channel {
  readonly allowances: Allowances;
  /** They replace those of the operation that have yet to be sent. */
  put(id: string, ...messages: string[]): void;
  onEnded(operation: Operation): void;
}

/** One subscription or query on a WebSocket. */
export class Operation implements Subscriber {
  private digest = '';
  private bytes = 0;
  private watchedBytes = 0;
  private stop: (() => void) | undefined;

  constructor(
    readonly id: string,
    readonly asker: Asker,
    private readonly channel: Channel,
  ) {}

  /** `count` is given the tally of its first run. */
  start(live: LiveQueries, request: string, notBefore: number, count: (tally: Tally) => void): void {
    const bytes = OPERATION_BYTES + 2 * (request.length + this.id.length);
    const refusal = this.channel.allowances.take(this.asker.client, bytes, 'subscriptions');
    if (refusal) {
      this.refuse(refusal);
      return;
    }
    this.bytes = bytes;
    this.stop = live.start(request, this, notBefore, (run) => {
      count(run.tally);
      return this.takeFirst(run);
    });
  }

  take({ body, digest, interests }: Outcome): void {
    const more = interests ? bytesOf(interests) - this.watchedBytes : 0;
    const refusal = more === 0 ? undefined : this.channel.allowances.take(this.asker.client, more);
    if (refusal) {
      this.refuse(refusal);
      return;
    }
    this.watchedBytes += more;
    if (digest === this.digest) return;
    this.digest = digest;
    this.channel.put(this.id, messages.next(this.id, body));
  }

  /** Ends it, and tells the client nothing. */
  end(): void {
    if (this.stop)
      this.channel.allowances.give(this.asker.client, this.bytes + this.watchedBytes, 'subscriptions');
    this.stop?.();
    this.stop = undefined;
    this.channel.onEnded(this);
  }

  refuse(cause: string | Refusal): void {
    this.end();
    this.channel.put(this.id, messages.error(this.id, cause));
  }

  /** Whether it goes on. */
  private takeFirst({ outcome, tally, refusal }: Run): boolean {
    if (refusal) this.refuse(refusal);
    else if (tally.subscribes) this.take(outcome);
    else {
      this.end();
      this.channel.put(this.id, messages.next(this.id, outcome.body), messages.complete(this.id));
    }
    return this.stop !== undefined;
  }
}
