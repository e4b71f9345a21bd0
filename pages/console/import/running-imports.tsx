import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RunningImport } from '../../../src/transfer/summary-types.js';
import { send } from '../../shared/api.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { useAction } from '../ui/use-action.js';
import { refreshAll } from '../ui/use-live-query.js';
import { ProgressBar } from './progress-bar.js';
import { cancelImport } from './transfer.js';

/** Between two looks, while an import runs and while none does. */
const [BUSY_MS, IDLE_MS] = [500, 5000];

interface Props {
  /** The import that this page shows already. */
  except: string | undefined;
  onEnded(): void;
}

/** The imports that go on after a reload, or that colleagues have started. One that ends stays, to say how. */
export function RunningImports({ except, onEnded }: Props): JSX.Element {
  const [imports, setImports] = useState<RunningImport[]>([]);
  const [looks, setLooks] = useState(0);

  useEffect(() => {
    const left = new AbortController();
    async function look(): Promise<void> {
      const response = await send('transfer/running', { signal: left.signal });
      const listed: RunningImport[] = (await response.json()).imports;
      const now = (known: RunningImport): RunningImport =>
        listed.find(({ id }) => id === known.id) ?? (known.hasEnded ? known : { ...known, ...LOST });
      const fresh = listed.filter(
        (each) => (!each.hasEnded || each.error) && !imports.some(({ id }) => id === each.id),
      );
      setImports([...imports.map(now), ...fresh].filter(({ id }) => id !== except));
      if (imports.some((known) => !known.hasEnded && now(known).hasEnded)) {
        refreshAll();
        onEnded();
      }
    }
    const pause = imports.some(({ hasEnded }) => !hasEnded) ? BUSY_MS : IDLE_MS;
    const again = (): unknown => left.signal.aborted || setLooks(looks + 1);
    const timer = setTimeout(() => look().then(again, again), looks === 0 ? 0 : pause);
    return () => {
      clearTimeout(timer);
      left.abort();
    };
  }, [looks, except]);

  return <>{imports.map((each) => each.id !== except && <Running key={each.id} {...each} />)}</>;
}

const LOST = {
  hasEnded: true,
  error: {
    message: 'Nothing more was heard of it. The list of past imports shows how far it got.',
    extensions: { code: 'OUTCOME_UNKNOWN' },
  },
} as const;

function Running({ id, file, startedBy, progress, hasEnded, error }: RunningImport): JSX.Element {
  const cancel = useAction(() => cancelImport(id));
  const title = hasEnded ? `${error ? 'Import of' : 'Imported'} ${file}` : `Importing ${file}`;
  return (
    <section class="card stack" aria-label={title}>
      <div>
        <h2>{title}</h2>
        <p class="hint">Started by {startedBy}.</p>
      </div>
      <ErrorNotice error={error ? new Error(error.message) : cancel.error} />
      {!hasEnded && (
        <>
          <ProgressBar progress={progress} />
          <div class="row end">
            <button type="button" aria-disabled={cancel.busy} onClick={cancel.run}>
              Cancel
            </button>
          </div>
        </>
      )}
    </section>
  );
}
