import type { JSX } from 'preact';
import type { JobProgress } from '../../../src/transfer/summary-types.js';

export const SENDING: JobProgress = { step: 'Sending the file', fraction: 0 };

/** A step that has not said how far it is gets a bar that only moves. */
export function ProgressBar({ progress: { step, fraction } }: { progress: JobProgress }): JSX.Element {
  return (
    <div class="import-progress">
      <div class="row spread">
        <span role="status">{step}…</span>
        {fraction > 0 && <span class="muted">{Math.floor(fraction * 100)}%</span>}
      </div>
      {fraction > 0 ? (
        <progress key="known" aria-label={step} value={fraction} />
      ) : (
        <progress key="unknown" aria-label={step} />
      )}
    </div>
  );
}
