import type { ComponentChildren, JSX, RefObject } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { ErrorNotice } from './error-notice.js';
import { type Problems, problemsOf, useFocusOnProblem } from './problems.js';
import { useAction } from './use-action.js';

interface ModalProps {
  ref: RefObject<HTMLDialogElement | null>;
  onCancel(event: Event): void;
  onClose(): void;
}

/** Keeps a `<dialog>` modal for as long as it is rendered, and then gives the focus back. */
export function useModal(onEscape?: () => void): ModalProps {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    const around = dialog?.parentElement;
    dialog?.showModal();
    return () => {
      dialog?.close();
      // The action may have removed the button that opened the dialog.
      queueMicrotask(() => {
        if (document.activeElement !== document.body) return;
        const stops = around?.querySelectorAll<HTMLElement>('a[href], button:enabled') ?? [];
        [...stops].find((stop) => stop.getClientRects().length > 0)?.focus({ preventScroll: true });
      });
    };
  }, []);
  return {
    ref,
    onCancel(event) {
      event.preventDefault();
      onEscape?.();
    },
    // A second Escape closes a dialog whatever its page says.
    onClose: () => ref.current?.isConnected && ref.current.showModal(),
  };
}

interface DialogProps {
  title: string;
  onClose(): void;
  children?: ComponentChildren;
}

export function Dialog({ title, onClose, children }: DialogProps): JSX.Element {
  const titleId = useId();
  return (
    <dialog class="dialog" aria-labelledby={titleId} {...useModal(onClose)}>
      <h2 id={titleId}>{title}</h2>
      {children}
    </dialog>
  );
}

interface ConfirmProps extends Omit<DialogProps, 'children'> {
  /** A function is given what the server found wrong with each field, to show beside it. */
  children?: ComponentChildren | ((problems: Problems) => ComponentChildren);
  /** The text of the button that goes ahead. */
  action: string;
  danger?: boolean;
  /** The dialog closes when this succeeds, and shows what it throws. */
  onConfirm(): Promise<unknown> | undefined;
}

/** Asks before an action. Its children may be fields, and Enter in one confirms. */
export function Confirm({ title, action, danger, onConfirm, onClose, children }: ConfirmProps): JSX.Element {
  const { run, busy, error } = useAction(async () => {
    await onConfirm();
    onClose();
  });
  const form = useFocusOnProblem(error);
  const problems = problemsOf(error);
  const hasFields = typeof children === 'function';
  return (
    <Dialog title={title} onClose={() => busy || onClose()}>
      <form
        ref={form}
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          run();
        }}
      >
        {hasFields ? children(problems) : children}
        {!(hasFields && Object.keys(problems).length > 0) && <ErrorNotice error={error} />}
        <div class="row end">
          <button type="button" disabled={busy} onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class={danger ? 'primary danger' : 'primary'} aria-disabled={busy}>
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
