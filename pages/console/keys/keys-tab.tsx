import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Viewer } from '../session/use-session.js';
import { Confirm } from '../ui/dialog.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { RowButton } from '../ui/row-button.js';
import { Time } from '../ui/time.js';
import { toast } from '../ui/toast.js';
import { useLiveQuery } from '../ui/use-live-query.js';
import { write } from '../ui/write.js';
import { CreateKey, type NewKey, ShowToken } from './key-dialogs.js';
import { KeysDocument, type KeysQuery, RevokeKeyDocument } from './keys.generated.js';
import { ROLES } from './roles.js';

type Key = NonNullable<KeysQuery['keys']>[number];

export function KeysTab({ viewer }: { viewer: Viewer }): JSX.Element {
  const { data, error, loading, reload } = useLiveQuery(KeysDocument, {});
  const [creating, setCreating] = useState(false);
  const [created, setCreated] = useState<NewKey | null>(null);
  const [revoking, setRevoking] = useState<Key>();
  const keys = data?.keys ?? [];

  async function revoke({ id, name }: Key): Promise<void> {
    await write(RevokeKeyDocument, { id });
    toast(`Revoked ${name}.`);
  }

  return (
    <div class="page">
      <div class="row spread">
        <h1>Keys</h1>
        <button type="button" class="primary" onClick={() => setCreating(true)}>
          New key
        </button>
      </div>
      <p class="muted">
        Give each person and each app a key of their own. Tokens from the server’s settings are not listed
        here.
      </p>
      <ErrorNotice error={error} onRetry={reload} />
      {!data && loading && <p class="empty">Loading…</p>}
      {data && keys.length === 0 && <p class="card empty">No keys yet.</p>}
      {keys.length > 0 && (
        <div class="card">
          <table class="table" aria-label="Keys">
            <thead>
              <tr>
                <th>Name</th>
                <th>Role</th>
                <th class="wide-only">Created</th>
                <td />
              </tr>
            </thead>
            <tbody>
              {keys.map((key) => (
                <tr key={key.id}>
                  <th scope="row" class="wrapped">
                    {key.name} {key.name === viewer.name && <span class="badge good">You</span>}
                  </th>
                  <td>{ROLES[key.role].title}</td>
                  <td class="muted wide-only">
                    <Time at={key.createdAt} />
                  </td>
                  <td class="actions">
                    <RowButton text="Revoke" subject={key.name} danger onClick={() => setRevoking(key)} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {creating && <CreateKey onCreated={setCreated} onClose={() => setCreating(false)} />}
      {created && !creating && <ShowToken created={created} onClose={() => setCreated(null)} />}
      {revoking && (
        <Confirm
          title={`Revoke ${revoking.name}?`}
          action="Revoke"
          danger
          onConfirm={() => revoke(revoking)}
          onClose={() => setRevoking(undefined)}
        >
          <p>It stops working at once, on every node. This cannot be undone.</p>
          {revoking.name === viewer.name && <p class="notice warn">You are signed in with this key.</p>}
        </Confirm>
      )}
    </div>
  );
}
