import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';

interface Props {
  label: string;
  hint?: string;
  problem?: string;
  children: ComponentChildren;
}

/** A field that has several controls. */
export function FieldGroup({ label, hint, problem, children }: Props): JSX.Element {
  const noteId = useId();
  return (
    <fieldset class="field" aria-describedby={noteId}>
      <legend>{label}</legend>
      {children}
      {(problem || hint) && (
        <p id={noteId} class={problem ? 'problem' : 'hint'}>
          {problem || hint}
        </p>
      )}
    </fieldset>
  );
}
