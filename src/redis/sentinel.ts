import { type AbstractConnector, type Redis, type RedisOptions, SentinelConnector } from 'ioredis';
import { tlsFor } from './tls.js';
import type { Login, RedisUrl, Server } from './url.js';

/** ioredis's options give all Sentinels one TLS name and one login, so two of its private steps are extended. */
declare class OpenedConnector extends AbstractConnector {
  constructor(options: unknown);
  connect: SentinelConnector['connect'];
  connectToSentinel(sentinel: Server, options?: RedisOptions): Redis;
  resolve(sentinel: Server, ...rest: unknown[]): Promise<unknown>;
}

export function sentinelConnector(url: RedisUrl): typeof OpenedConnector {
  const logins = sentinelLogins(url);

  return class extends (SentinelConnector as unknown as typeof OpenedConnector) {
    /** The last one tried. The subscriptions to failovers, which follow a success, use it too. */
    private login: Login | undefined;

    override connectToSentinel(sentinel: Server, options?: RedisOptions): Redis {
      const tls = url.tls ? tlsFor(sentinel.host, url) : undefined;
      return super.connectToSentinel(sentinel, { ...options, ...this.login, tls });
    }

    override async resolve(sentinel: Server, ...rest: unknown[]): Promise<unknown> {
      let refusal: unknown;
      for (const login of logins) {
        this.login = login;
        try {
          return await super.resolve(sentinel, ...rest);
        } catch (error) {
          if (!(error as Error).message.startsWith('WRONGPASS')) throw error;
          refusal = error;
        }
      }
      throw refusal;
    }
  };
}

/** The default user comes last: Sentinels without a password let it in with any. */
function sentinelLogins({ login, parameters }: RedisUrl): Login[] {
  const username = parameters.get('sentinelUsername');
  const password = parameters.get('sentinelPassword') ?? login.password;
  if (parameters.size > 0 || !login.username) return [{ username: username ?? '', password }];
  return [login, { username: '', password }];
}
