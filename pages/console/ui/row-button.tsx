import type { JSX } from 'preact';

interface Props {
  text: string;
  /** What it acts on, for those who hear the button without its row. */
  subject: string;
  danger?: boolean;
  onClick(): void;
}

export function RowButton({ text, subject, danger, onClick }: Props): JSX.Element {
  return (
    <button
      type="button"
      class={danger ? 'small danger' : 'small'}
      aria-label={`${text} ${subject}`}
      onClick={onClick}
    >
      {text}
    </button>
  );
}
