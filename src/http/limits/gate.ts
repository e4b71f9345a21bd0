import type { IncomingMessage, ServerResponse } from 'node:http';
import { BreakwaterError } from '../../base/errors.js';
import type { Logger } from '../../base/log.js';
import { type MaybePromise, repeat } from '../../base/time.js';
import type { Keys } from '../../catalog/keys.js';
import { hasRole, isStaff, needsRole, type StaffRole, type Viewer } from '../../graphql/access.js';
import type { Ban, BanReason } from '../../graphql/generated.js';
import type { RedisLink } from '../../redis/link.js';
import { Auth, type Identity } from '../auth.js';
import type { HttpOptions } from '../options.js';
import { refuse, statusOf } from '../reply.js';
import { Bans } from './bans.js';
import { type ClientAddress, clientAddresses } from './client-address.js';
import { Usage, type Window } from './usage.js';

const EXCHANGE_MS = 500;

const HABITS: Record<BanReason, string> = {
  MISSING_IDS: 'asking for ids that do not exist',
  WRONG_TOKENS: 'sending wrong tokens',
};

export interface Admission {
  readonly viewer: Viewer | undefined;
  /** The name under which it shares the node and Postgres with others. */
  readonly client: string;
  /** Set when the client is over a limit or banned. */
  readonly penalty?: BreakwaterError;
  /** Whether the penalty still lets it have cached data. */
  readonly cachedOnly?: boolean;
  /** Where its missing ids are counted. */
  readonly window?: Window;
}

/** Decides who a request is from, and how much of the server it may use. */
export class Gate {
  readonly bans: Bans;
  readonly stop: () => void;
  readonly addressOf: (req: IncomingMessage) => ClientAddress;
  private readonly auth: Auth;
  private readonly usage: Usage;

  constructor(
    private readonly options: HttpOptions,
    keys: Keys,
    redis: RedisLink | undefined,
    private readonly logger: Logger,
  ) {
    this.auth = new Auth(options, keys);
    this.usage = new Usage(redis);
    // A ban settles the account, so that a client starts afresh when it ends or is lifted.
    this.bans = new Bans(redis, options.limits?.banMs ?? 0, (client) => this.usage.reset(client));
    this.addressOf = clientAddresses(options.trustProxy);
    this.stop = repeat(
      EXCHANGE_MS,
      () => options.limits && Promise.all([this.usage.exchange(), this.bans.exchange()]),
      (error) => logger.warn({ error: String(error) }, 'sharing client limits failed'),
    );
  }

  /** It gives a promise only for a key that is not in memory, which rejects if the key cannot be checked. */
  admit(req: IncomingMessage, now: number): MaybePromise<Admission> {
    const identity = this.auth.identify(req.headers.authorization);
    return identity instanceof Promise
      ? identity.then((found) => this.judge(req, found, now))
      : this.judge(req, identity, now);
  }

  /** For a route that is for staff. Anyone else is answered here, and undefined is returned. */
  async require(req: IncomingMessage, res: ServerResponse, least: StaffRole): Promise<Viewer | undefined> {
    try {
      const { viewer, penalty } = await this.admit(req, performance.now());
      if (penalty || !hasRole(viewer, least)) throw penalty ?? needsRole('This', least, viewer);
      return viewer;
    } catch (error) {
      if (!(error instanceof BreakwaterError)) throw error;
      refuse(res, statusOf(error), error);
      return undefined;
    }
  }

  private judge(req: IncomingMessage, identity: Identity, now: number): Admission {
    const { viewer, token } = identity;
    const { limits } = this.options;
    const { name, shared } = this.addressOf(req);
    // No address is spelled so, and staff do not wait behind the public on a shared one.
    const client = isStaff(viewer) ? `staff ${viewer?.name}` : name;
    if (!limits) return { viewer, client };
    const ban = this.bans.of(name);
    // On a shared address a ban for wrong tokens is the milder one, and must not replace the other.
    if (token === 'wrong' && !(ban && (shared || ban.reason === 'WRONG_TOKENS'))) {
      const window = this.usage.of(name, now);
      this.usage.add(window, 'wrongTokens', 1, limits.wrongTokensPerMinute);
      if (window.totals.wrongTokens >= limits.wrongTokensPerMinute) this.ban(name, 'WRONG_TOKENS');
    }
    if (ban && applies(ban, identity, shared)) {
      const penalty = limited(
        'ban',
        `This client is banned for ${HABITS[ban.reason]}.`,
        ban.until.getTime() - Date.now(),
      );
      return { viewer, client, penalty, cachedOnly: shared && token !== 'wrong' };
    }
    if (isStaff(viewer)) return { viewer, client };

    const window = this.usage.of(name, now);
    this.usage.add(window, 'requests', 1, limits.requestsPerMinute);
    if (window.totals.requests <= limits.requestsPerMinute) return { viewer, client, window };
    const message = `This client has made more than ${limits.requestsPerMinute} requests in a minute.`;
    const penalty = limited('requests', message, window.endsAt - now);
    return { viewer, client, window, penalty, cachedOnly: shared };
  }

  /** A busy site has some dead links, so only a client that mostly misses is banned. */
  countIds({ window }: Admission, asked: number, missing: number): void {
    const { limits } = this.options;
    if (!window || !limits) return;
    this.usage.add(window, 'askedIds', asked, Number.POSITIVE_INFINITY);
    if (missing === 0) return;
    this.usage.add(window, 'missingIds', missing, limits.missingIdsPerMinute);
    const { askedIds, missingIds } = window.totals;
    if (missingIds >= limits.missingIdsPerMinute && missingIds * 2 > askedIds)
      this.ban(window.client, 'MISSING_IDS');
  }

  private ban(client: string, reason: BanReason): void {
    if (this.bans.of(client)?.reason !== reason) this.logger.warn({ client, reason }, 'client banned');
    this.bans.add(client, reason);
  }
}

/**
 * A guesser must not learn that a guess was right. Behind a proxy, though, the others' tokens must work.
 * No key can be guessed, so a script with a revoked one does not lock out its whole office.
 */
function applies({ reason }: Ban, { viewer, token }: Identity, shared: boolean): boolean {
  if (reason !== 'WRONG_TOKENS') return !isStaff(viewer);
  return token === 'wrong' || (!shared && token !== 'key');
}

function limited(limit: string, message: string, waitMs: number): BreakwaterError {
  return new BreakwaterError('RATE_LIMITED', message, {
    limit,
    retryAfter: Math.max(Math.ceil(waitMs / 1000), 1),
  });
}
