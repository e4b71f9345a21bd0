import { BreakwaterError, overloaded } from '../../base/errors.js';

/** One client may take this share of the node's memory for subscriptions. */
const CLIENT_SHARE = 1 / 8;

export interface LiveOptions {
  memoryBytes: number;
  /** Undefined turns the limits of each client off. */
  perClient: { connections: number; subscriptions: number } | undefined;
}

export type Resource = 'connections' | 'subscriptions' | 'bytes';
export type Use = Record<Resource, number>;

const nothing = (): Use => ({ connections: 0, subscriptions: 0, bytes: 0 });

/** What the WebSockets of a node hold, in all and for each client. */
export class Allowances {
  readonly total: Use = nothing();
  /** Those that hold anything. */
  private readonly clients = new Map<string, Use>();
  private readonly limits: Use | undefined;

  constructor(private readonly options: LiveOptions) {
    const { perClient, memoryBytes } = options;
    this.limits = perClient && { ...perClient, bytes: memoryBytes * CLIENT_SHARE };
  }

  /** Takes `bytes` and, if one is named, one more of a resource. If there is no room it takes nothing, and says why. */
  take(client: string, bytes: number, counted?: Resource): BreakwaterError | undefined {
    const { limits } = this;
    const use = this.clients.get(client) ?? nothing();
    if (limits && counted && use[counted] >= limits[counted])
      return limited(
        counted,
        `This client has ${limits[counted]} ${counted} to this node, which is the limit.`,
      );
    if (bytes > 0 && limits && use.bytes + bytes > limits.bytes)
      return limited('memory', "This client's subscriptions take all the memory that it may have.");
    if (bytes > 0 && this.total.bytes + bytes > this.options.memoryBytes)
      return overloaded('The node has no memory for more subscriptions.');
    this.add(client, use, bytes, counted, 1);
    return undefined;
  }

  give(client: string, bytes: number, counted?: Resource): void {
    this.add(client, this.clients.get(client) ?? nothing(), -bytes, counted, -1);
  }

  private add(client: string, use: Use, bytes: number, counted: Resource | undefined, count: number): void {
    for (const each of [use, this.total]) {
      each.bytes += bytes;
      if (counted) each[counted] += count;
    }
    if (use.bytes > 0) this.clients.set(client, use);
    else this.clients.delete(client);
  }
}

function limited(limit: string, message: string): BreakwaterError {
  return new BreakwaterError('RATE_LIMITED', message, { limit, retryAfter: 1 });
}
