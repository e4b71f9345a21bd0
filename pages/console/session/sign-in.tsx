import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import icon from '../../shared/icon.svg';
import { useModal } from '../ui/dialog.js';
import { storedToken } from './use-session.js';

interface Props {
  problem: string | undefined;
  busy: boolean;
  onSubmit(pasted: string): void;
}

/** A modal dialog that fills the window, so that it also covers a dialog that was open when a key was revoked. */
export function SignIn({ problem, busy, onSubmit }: Props): JSX.Element {
  // A token is still stored if the server could not be asked about it.
  const [pasted, setPasted] = useState(storedToken() ?? '');
  return (
    <dialog class="sign-in" aria-labelledby="sign-in-title" {...useModal()}>
      <form
        class="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!busy) onSubmit(pasted);
        }}
      >
        <h1 id="sign-in-title" class="brand">
          <img src={icon} alt="" /> Breakwater
        </h1>
        <label class="field">
          <span>Key</span>
          <input
            type="password"
            autocomplete="off"
            aria-describedby="sign-in-help"
            value={pasted}
            onInput={(event) => setPasted(event.currentTarget.value)}
          />
        </label>
        {problem && (
          <p class="notice bad" role="alert">
            {problem}
          </p>
        )}
        <button type="submit" class="primary" aria-disabled={busy}>
          Sign in
        </button>
        <p id="sign-in-help" class="hint">
          Paste an editor’s or an admin’s key, or the server’s admin token. It is kept for this tab only.
        </p>
      </form>
    </dialog>
  );
}
