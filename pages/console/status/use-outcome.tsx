import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { ApiError } from '../../shared/api.js';

type Attempt = (doing: string, work: () => Promise<string>, ifFailed: string) => Promise<void>;

/** A card's line that tells how the work of a button went. `work` gives the text for its success. */
export function useOutcome(): [line: JSX.Element, attempt: Attempt] {
  const [outcome, setOutcome] = useState<{ text: string; tone: string }>();
  const message = useRef<HTMLParagraphElement>(null);

  const attempt: Attempt = async (doing, work, ifFailed) => {
    setOutcome({ text: doing, tone: '' });
    // The button is about to go, and would take the keyboard's place with it.
    message.current?.focus();
    try {
      setOutcome({ text: await work(), tone: '' });
    } catch (error) {
      setOutcome({ text: `${ifFailed} ${(error as ApiError).message}`, tone: 'bad' });
    }
  };
  const line = (
    <p ref={message} role="status" tabIndex={-1} class={outcome && `notice ${outcome.tone}`}>
      {outcome?.text}
    </p>
  );
  return [line, attempt];
}
