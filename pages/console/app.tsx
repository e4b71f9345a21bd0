import type { JSX } from 'preact';
import { SignIn } from './session/sign-in.js';
import { useSession } from './session/use-session.js';
import { Shell } from './shell.js';
import './app.css';

export function App(): JSX.Element {
  const { viewer, state, problem, signIn } = useSession();
  return (
    <>
      {viewer && <Shell viewer={viewer} />}
      {state === 'resuming' && <p class="empty">Signing in…</p>}
      {(state === 'signedOut' || state === 'checking') && (
        <SignIn problem={problem} busy={state === 'checking'} onSubmit={signIn} />
      )}
    </>
  );
}
