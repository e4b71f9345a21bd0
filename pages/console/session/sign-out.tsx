import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../shared/text.js';
import { drafts, dropAllDrafts } from '../editor/drafts.js';
import { tabStorage } from '../tab-storage.js';
import { Confirm } from '../ui/dialog.js';

/** Reloads, so that nothing of this person's stays in the page for the next. */
async function signOut(): Promise<void> {
  dropAllDrafts();
  tabStorage.set('token', undefined);
  location.reload();
}

export function SignOut(): JSX.Element {
  const [unsaved, setUnsaved] = useState(0);
  return (
    <>
      <button
        type="button"
        class="small"
        onClick={() => (drafts.get().size > 0 ? setUnsaved(drafts.get().size) : signOut())}
      >
        Sign out
      </button>
      {unsaved > 0 && (
        <Confirm
          title="Sign out?"
          action="Discard and sign out"
          danger
          onConfirm={signOut}
          onClose={() => setUnsaved(0)}
        >
          <p>You have unsaved changes to {counted(unsaved, 'shop')}.</p>
        </Confirm>
      )}
    </>
  );
}
