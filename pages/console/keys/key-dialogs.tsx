import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Choices } from '../ui/choices.js';
import { Confirm, Dialog } from '../ui/dialog.js';
import { TextField } from '../ui/text-field.js';
import { hasCode, write } from '../ui/write.js';
import { CreateKeyDocument, type CreateKeyMutation, type Role } from './keys.generated.js';
import { ROLES } from './roles.js';

export type NewKey = NonNullable<CreateKeyMutation['createKey']>;

interface CreateProps {
  onCreated(created: NewKey | null): void;
  onClose(): void;
}

export function CreateKey({ onCreated, onClose }: CreateProps): JSX.Element {
  const [name, setName] = useState('');
  const [role, setRole] = useState<Role>('EDITOR');

  async function create(): Promise<void> {
    try {
      onCreated((await write(CreateKeyDocument, { name: name.trim(), role })).createKey);
    } catch (error) {
      if (!hasCode(error, 'OUTCOME_UNKNOWN')) throw error;
      throw new Error(
        `${error.message} If the key appears in the list, revoke it: its token cannot be shown.`,
      );
    }
  }

  return (
    <Confirm title="New key" action="Create key" onConfirm={create} onClose={onClose}>
      {(problems) => (
        <>
          <TextField
            label="Name"
            hint="Who or what will use it. History gives it as the author."
            value={name}
            onChange={setName}
            problem={problems.name}
          />
          <Choices label="Role" choices={ROLES} value={role} onChange={setRole} />
        </>
      )}
    </Confirm>
  );
}

export function ShowToken({ created, onClose }: { created: NewKey; onClose(): void }): JSX.Element {
  const input = useRef<HTMLTextAreaElement>(null);
  const [outcome, setOutcome] = useState('');

  async function copy(): Promise<void> {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(created.token);
      setOutcome('Copied.');
    } catch {
      // A page that is served over plain HTTP has only the older way.
      setOutcome(document.execCommand('copy') ? 'Copied.' : 'It is selected: copy it with the keyboard.');
    }
  }

  return (
    // A stray Escape must not lose the token.
    <Dialog title={`The key for ${created.key.name}`} onClose={() => {}}>
      <div class="stack">
        <p>Copy it now. It is shown only this once, and the server keeps only its hash.</p>
        <div class="row">
          <textarea ref={input} class="token" aria-label="Token" readOnly value={created.token} />
          <button type="button" class="primary" onClick={copy}>
            Copy
          </button>
        </div>
        <div class="row spread">
          <span role="status">{outcome}</span>
          <button type="button" onClick={onClose}>
            Done
          </button>
        </div>
      </div>
    </Dialog>
  );
}
