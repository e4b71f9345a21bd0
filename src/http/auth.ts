import { hash } from 'node:crypto';
import type { Audience } from '../graphql/access.js';
import type { HttpOptions } from './options.js';

/** A caller with a `wrong` token has the rights of an `anonymous` one, and the mistake is counted. */
export type Role = 'admin' | 'reader' | 'anonymous' | 'wrong';

export function audienceOf(role: Role): Audience {
  return role === 'admin' ? 'admin' : 'public';
}

export class Auth {
  /** Keyed by digest, so that the time a lookup takes says nothing about any token. */
  private readonly roles = new Map<string, Role>();
  private readonly readsAreOpen: boolean;

  constructor({ adminToken, readTokens }: Pick<HttpOptions, 'adminToken' | 'readTokens'>) {
    for (const token of readTokens) this.roles.set(hash('sha256', token), 'reader');
    if (adminToken) this.roles.set(hash('sha256', adminToken), 'admin');
    this.readsAreOpen = readTokens.length === 0;
  }

  roleOf(authorization: string | undefined): Role {
    // Other schemes, such as the Basic of a staging proxy, are not meant for us.
    const token = authorization && /^bearer +(.+)$/i.exec(authorization)?.[1];
    return token ? (this.roles.get(hash('sha256', token)) ?? 'wrong') : 'anonymous';
  }

  mayRead(role: Role): boolean {
    return this.readsAreOpen || role === 'admin' || role === 'reader';
  }
}
