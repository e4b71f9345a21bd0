import type { IncomingMessage, ServerResponse } from 'node:http';
import { BreakwaterError } from '../../base/errors.js';
import { isGuessable } from '../../base/guessable.js';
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
import { type Counter, Usage, type Window } from './usage.js';

const EXCHANGE_MS = 500;

const HABITS: Record<BanReason, string> = {
  MISSING_IDS: 'asking for ids that do not exist',
  WRONG_TOKENS: 'sending wrong tokens',
};

/** A ban settles these, so that a client starts afresh when it ends or is lifted. */
const SETTLED: Record<BanReason, Counter[]> = {
  MISSING_IDS: ['requests', 'askedIds', 'missingIds'],
  WRONG_TOKENS: ['wrongTokens'],
};

export interface Admission {
  readonly viewer: Viewer | undefined;
  /** The name under which it shares the node and Postgres with others. */
  readonly client: string;
  /** Set when the client is over a limit or banned. */
  readonly penalty?: BreakwaterError;
  /** Whether the penalty still lets it have cached data. */
  readonly cachedOnly?: boolean;
  /** Set when a ban made the gate ignore its token. It is the answer to whatever needs a token. */
  readonly tokenRefusal?: BreakwaterError | undefined;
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
  private readonly hasGuessableToken: boolean;

  constructor(
    private readonly options: HttpOptions,
    keys: Keys,
    redis: RedisLink | undefined,
    private readonly logger: Logger,
  ) {
    this.auth = new Auth(options, keys);
    this.usage = new Usage(redis);
    this.hasGuessableToken = [options.adminToken, ...options.readTokens].some(
      (token) => token && isGuessable(token),
    );
    this.bans = new Bans(redis, options.limits?.banMs ?? 0, ({ client, reason }) =>
      this.usage.reset(client, SETTLED[reason]),
    );
    this.addressOf = clientAddresses(options.trustProxy);
    this.stop = repeat(
      EXCHANGE_MS,
      () => options.limits && Promise.all([this.usage.exchange(), this.bans.exchange()]),
      (error) => logger.warn({ error: String(error) }, 'sharing client limits failed'),
    );
  }

  /** It gives a promise only for a key that is not in memory, which rejects if the key cannot be checked. */
  admit(req: IncomingMessage, now: number): MaybePromise<Admission> {
    const identity = this.identify(req.headers.authorization);
    const address = this.addressOf(req);
    return identity instanceof Promise
      ? identity.then((found) => this.judge(address, found, now))
      : this.judge(address, identity, now);
  }

  /** For a further operation on a connection that was admitted, whose token is not looked at again. */
  admitAgain(address: ClientAddress, { viewer }: Admission, now: number): Admission {
    return this.judge(address, { viewer, token: 'none' }, now);
  }

  identify(authorization: string | undefined): MaybePromise<Identity> {
    return this.auth.identify(authorization);
  }

  /** For a route that is for staff. Anyone else is answered here, and undefined is returned. */
  async require(req: IncomingMessage, res: ServerResponse, least: StaffRole): Promise<Viewer | undefined> {
    try {
      const { viewer, penalty, tokenRefusal } = await this.admit(req, performance.now());
      if (!hasRole(viewer, least)) throw tokenRefusal ?? penalty ?? needsRole('This', least, viewer);
      return viewer;
    } catch (error) {
      if (!(error instanceof BreakwaterError)) throw error;
      refuse(res, statusOf(error), error);
      return undefined;
    }
  }

  private judge(address: ClientAddress, identity: Identity, now: number): Admission {
    const { limits, readsNeedToken } = this.options;
    const tokenRefusal = this.judgeToken(identity, address, now);
    const viewer = tokenRefusal ? undefined : identity.viewer;
    // No address is spelled so, and staff do not wait behind the public on a shared one.
    if (isStaff(viewer)) return { viewer, client: `staff ${viewer?.name}` };
    const { name: client, shared: cachedOnly } = address;
    if (!limits) return { viewer, client };
    if (tokenRefusal && readsNeedToken) return { viewer, client, penalty: tokenRefusal };
    const ban = this.bans.of(client, 'MISSING_IDS');
    if (ban) return { viewer, client, tokenRefusal, penalty: banned(ban), cachedOnly };

    const window = this.usage.of(client, now);
    this.usage.add(window, 'requests', 1, limits.requestsPerMinute);
    if (window.totals.requests <= limits.requestsPerMinute) return { viewer, client, tokenRefusal, window };
    const message = `This client has made more than ${limits.requestsPerMinute} requests in a minute.`;
    const penalty = limited('requests', message, window.endsAt - now);
    return { viewer, client, tokenRefusal, window, penalty, cachedOnly };
  }

  /**
   * Counts wrong tokens. A client that is banned for them reads on as the public, since a gateway may
   * be forwarding another service's tokens. A right guess is ignored like a wrong one, or it would show.
   */
  private judgeToken(
    { token }: Identity,
    { name, shared }: ClientAddress,
    now: number,
  ): BreakwaterError | undefined {
    const { limits } = this.options;
    // No key can be guessed, so a script with a revoked one does not lock out its whole office.
    if (!limits || token === 'none' || token === 'key') return undefined;
    // Nor may one person behind a proxy lock out all the others, unless that is all that stops a guesser.
    if (token === 'setting' && shared && !this.hasGuessableToken) return undefined;
    const ban = this.bans.of(name, 'WRONG_TOKENS');
    if (ban) return banned(ban);
    if (token === 'wrong') {
      const window = this.usage.of(name, now);
      this.usage.add(window, 'wrongTokens', 1, limits.wrongTokensPerMinute);
      if (window.totals.wrongTokens >= limits.wrongTokensPerMinute) this.ban(name, 'WRONG_TOKENS');
    }
    return undefined;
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
    if (!this.bans.of(client, reason)) this.logger.warn({ client, reason }, 'client banned');
    this.bans.add(client, reason);
  }
}

function banned({ reason, until }: Ban): BreakwaterError {
  return limited('ban', `This client is banned for ${HABITS[reason]}.`, until.getTime() - Date.now());
}

function limited(limit: string, message: string, waitMs: number): BreakwaterError {
  return new BreakwaterError('RATE_LIMITED', message, {
    limit,
    retryAfter: Math.max(Math.ceil(waitMs / 1000), 1),
  });
}
