import { useEffect, useState } from 'preact/hooks';
import { ApiError, request, setToken } from '../../shared/api.js';
import { tabStorage } from '../tab-storage.js';
import { refreshAll } from '../ui/use-live-query.js';
import { followChanges, stopFollowing } from './following.js';
import { ViewerDocument, type ViewerQuery } from './session.generated.js';
import { cleanToken } from './token.js';

export type Viewer = NonNullable<ViewerQuery['viewer']>;

export interface Session {
  /** It stays after the key is revoked, so that the work on the page does too. */
  viewer?: Viewer;
  state: 'resuming' | 'signedOut' | 'checking' | 'signedIn';
  /** Why the console asks for a key. */
  problem?: string;
}

const REVOKED = 'Your key is no longer valid. Sign in with another to carry on. What you typed is kept.';

export function useSession(): Session & { signIn(pasted: string): Promise<void> } {
  const [session, setSession] = useState<Session>({ state: storedToken() ? 'resuming' : 'signedOut' });
  const update = (state: Session['state'], problem?: string): void =>
    setSession(({ viewer }) => ({ viewer, state, problem }));

  async function open(pasted: string): Promise<void> {
    try {
      const token = cleanToken(pasted);
      const viewer = await staffMemberWith(token);
      tabStorage.set('token', token);
      setToken(token, () => {
        tabStorage.set('token', undefined);
        stopFollowing();
        update('signedOut', REVOKED);
      });
      setSession({ viewer, state: 'signedIn' });
      refreshAll();
      followChanges(token);
    } catch (error) {
      const unchecked = error instanceof ApiError;
      if (!unchecked) tabStorage.set('token', undefined);
      update('signedOut', `${unchecked ? 'The key could not be checked. ' : ''}${(error as Error).message}`);
    }
  }

  useEffect(() => {
    const token = storedToken();
    if (token) open(token);
  }, []);

  return {
    ...session,
    signIn(pasted) {
      update('checking');
      return open(pasted);
    },
  };
}

export function storedToken(): string | undefined {
  return tabStorage.get('token');
}

/** Throws an ApiError only if the server gave no verdict on the token. */
async function staffMemberWith(token: string): Promise<Viewer> {
  setToken(token);
  const { viewer } = await request(ViewerDocument, {}).catch((error: ApiError) => {
    if (error.code === 'UNAUTHENTICATED') return { viewer: null };
    throw error;
  });
  if (!viewer) throw new Error('This key is not valid. It may be mistyped, or have been revoked.');
  if (viewer.role === 'READER')
    throw new Error(
      'This is a reader’s key, which is not for the console. Ask an admin for an editor’s key.',
    );
  return viewer;
}
