import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { words } from '../shared/language.js';
import { Icon } from './icon.js';

export function CopyLink({ link }: { link: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  const [refusals, setRefusals] = useState(0);
  const field = useRef<HTMLInputElement>(null);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(link);
      setCopied(true);
    } catch {
      setRefusals(refusals + 1);
    }
  }

  // Plain http and frames without clipboard-write have no clipboard, but may still copy what is selected.
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.focus();
    field.current.select();
    setCopied(document.execCommand('copy'));
  }, [refusals]);

  return (
    <>
      <button type="button" onClick={copy}>
        <Icon name={isCopied ? 'tick' : 'link'} />
        <span aria-live="polite">{isCopied ? words.linkCopied : words.copyLink}</span>
      </button>
      {refusals > 0 && <input ref={field} type="text" readOnly aria-label={words.link} value={link} />}
    </>
  );
}
