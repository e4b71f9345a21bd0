import { BreakwaterError } from '../base/errors.js';
import { andThen, type MaybePromise } from '../base/time.js';
import { digestOf, type Keys } from '../catalog/keys.js';
import type { Viewer } from '../graphql/access.js';
import type { HttpOptions } from './options.js';

/** A caller with a wrong token has the rights of one with none, and the mistake is counted. */
export interface Identity {
  readonly viewer: Viewer | undefined;
  readonly token: 'none' | 'wrong' | 'setting' | 'key';
}

export const NEEDS_TOKEN: BreakwaterError = new BreakwaterError(
  'UNAUTHENTICATED',
  'Reads need a token, sent as "Authorization: Bearer TOKEN".',
);

const ANONYMOUS: Identity = { viewer: undefined, token: 'none' };

export class Auth {
  /** By digest, so that the time a lookup takes says nothing about any token. */
  private readonly fromSettings = new Map<string, Viewer>();

  constructor(
    { adminToken, readTokens }: Pick<HttpOptions, 'adminToken' | 'readTokens'>,
    private readonly keys: Keys,
  ) {
    for (const token of readTokens)
      this.fromSettings.set(digestOf(token), { name: 'READ_TOKENS', role: 'READER' });
    if (adminToken) this.fromSettings.set(digestOf(adminToken), { name: 'ADMIN_TOKEN', role: 'ADMIN' });
  }

  /** Only a key can need the database, so the settings' tokens work while it is down. */
  identify(authorization: string | undefined): MaybePromise<Identity> {
    // Other schemes, such as the Basic of a staging proxy, are not meant for us.
    const token = authorization && /^bearer +(.+)$/i.exec(authorization)?.[1];
    if (!token) return ANONYMOUS;
    const viewer = this.fromSettings.get(digestOf(token));
    if (viewer) return { viewer, token: 'setting' };
    return andThen(this.keys.find(token), (key): Identity => ({ viewer: key, token: key ? 'key' : 'wrong' }));
  }
}
