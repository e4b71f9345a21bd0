import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { JobProgress, ReportSummary } from '../../../src/transfer/summary-types.js';
import { hashOf } from '../route.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { useAction } from '../ui/use-action.js';
import { refreshAll } from '../ui/use-live-query.js';
import { ColumnsTable } from './columns-table.js';
import { type Choices, defaultChoices, ImportChoices } from './import-choices.js';
import { ProgressBar, SENDING } from './progress-bar.js';
import { ReadingOptions } from './reading-options.js';
import { ReportView } from './report-view.js';
import { cancelImport, type Parameters, runJob, TransferError } from './transfer.js';
import { type ChosenFile, type Reading, useMapping } from './use-mapping.js';

/** What to do on this page about an error that names an option. */
const ADVICE: Partial<Record<string, string>> = {
  encoding: 'Choose its text encoding.',
  sheet: 'Choose a sheet.',
  list: 'Choose a list.',
  coordinates: 'Choose the order of coordinates.',
  map: 'Check where each column goes.',
  force: 'Check the file, or tick the box to delete them anyway.',
  prune: 'Fetch the whole answer, or import without deleting.',
  newSource: 'Give it another name, or choose that source to update its shops.',
  deletions: 'Preview the file again.',
  keepIds: "Import without keeping the file's ids.",
};

interface Props {
  file: ChosenFile;
  sources: string[];
  onStarted(id: string): void;
  onImported(): void;
  onClose(): void;
}

/** Takes one file from its columns through a preview to the result. */
export function FileImport({ file, sources, onStarted, onImported, onClose }: Props): JSX.Element {
  const [reading, setReading] = useState<Reading>({});
  const [chosen, setChosen] = useState<Choices>({});
  const [offer, setOffer] = useState<TransferError>();
  const [report, setReport] = useState<ReportSummary>();
  const [progress, setProgress] = useState<JobProgress>(SENDING);
  const {
    mapping,
    map,
    loading,
    correct,
    reload,
    error: unreadable,
  } = useMapping(file, reading, {
    // The name of a new source is still being typed, and has nothing to remember.
    source: chosen.isNewSource ? undefined : chosen.source,
    forget: chosen.isNewSource || chosen.forget,
  });
  const defaults = mapping && chosen.source === undefined ? defaultChoices(mapping, sources) : {};
  const { isNewSource, ...choices } = { ...defaults, ...chosen };

  const cancel = useRef<AbortController>(undefined);
  const running = useRef<string>(undefined);
  // Until the file has arrived, leaving is enough.
  const stop = useAction(async () =>
    running.current ? cancelImport(running.current) : cancel.current?.abort(),
  );
  const onProgress = (next: JobProgress, id?: string): void => {
    setProgress(next);
    running.current = id;
    if (id) onStarted(id);
  };
  // The import repeats them, since the defaults follow the list of sources.
  const previewed = useRef<Parameters>({});
  const job = useAction(async (route: 'preview' | 'import') => {
    cancel.current = new AbortController();
    const { signal } = cancel.current;
    onProgress(SENDING);
    try {
      if (route === 'preview') {
        const source = choices.source?.trim();
        previewed.current = { name: file.name, ...reading, ...choices, source, newSource: isNewSource, map };
      }
      const parameters = { ...previewed.current, deletions: report?.deletions };
      const request = { body: file.body, signal, onProgress };
      setReport((await runJob<{ report: ReportSummary }>(route, parameters, request)).report);
    } catch (error) {
      // The preview no longer holds.
      if (error instanceof TransferError && error.option) setReport(undefined);
      if (!signal.aborted) throw error;
    } finally {
      if (route === 'import') {
        refreshAll();
        onImported();
      }
    }
  });

  const error = unreadable ?? (job.busy ? undefined : job.error);
  const option = error instanceof TransferError ? error.option : undefined;
  useEffect(() => {
    if (option === 'sheet' || option === 'list') setOffer(error as TransferError);
  }, [error]);
  const notice = (
    <ErrorNotice
      error={error && new Error([error.message, ADVICE[option ?? '']].join(' '))}
      onRetry={unreadable && !(error instanceof TransferError) ? reload : undefined}
    />
  );

  // The button that led to each stage is gone, so the focus moves to its heading.
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), [report, job.busy]);
  const isDone = report && !report.dryRun;
  const title = !report ? 'Check' : report.dryRun ? 'Preview of' : 'Imported';
  const writes = report && report.created + report.updated + report.deleted + report.samplesRemoved > 0;

  return (
    <section class="card stack" aria-labelledby="import-stage">
      <div>
        <h2 id="import-stage" ref={heading} tabIndex={-1}>
          {job.busy && report ? 'Importing' : title} {file.name}
        </h2>
        {mapping && (
          <p class="hint">
            Read as {mapping.format}
            {mapping.layout !== 'plain' && `, in the ${mapping.layout} layout`}
            {report?.source && `, into the source “${report.source}”`}.
            {report?.dryRun && !job.busy && !error && ' Nothing has been written yet.'}
          </p>
        )}
      </div>
      {job.busy ? (
        <>
          <ProgressBar progress={progress} />
          <ErrorNotice error={stop.error} />
          <div class="row end">
            <button type="button" aria-disabled={stop.busy} onClick={stop.run}>
              Cancel
            </button>
          </div>
        </>
      ) : report ? (
        <>
          {notice}
          <ReportView report={report} unit={mapping?.unit ?? 'line'} />
          <div class="row end import-actions">
            {report.importId && <a href={hashOf('history', { import: report.importId })}>See its changes</a>}
            {report.dryRun && (
              <button type="button" onClick={() => setReport(undefined)}>
                Back
              </button>
            )}
            {isDone || !writes ? (
              <button type="button" class="primary" onClick={onClose}>
                {isDone ? 'Done' : 'Nothing to import'}
              </button>
            ) : (
              <button type="button" class="primary" onClick={() => job.run('import')}>
                Import
              </button>
            )}
          </div>
        </>
      ) : (
        <form
          class="stack"
          onSubmit={(event) => {
            event.preventDefault();
            if (!loading && !unreadable) job.run('preview');
          }}
        >
          {notice}
          {!mapping && loading && <ProgressBar progress={{ step: 'Reading the file', fraction: 0 }} />}
          {mapping && mapping.kind !== 'categories' && (
            <ImportChoices
              {...{ mapping, sources, choices: { ...choices, isNewSource } }}
              needsForce={option === 'force'}
              onChange={(changes) => setChosen({ ...chosen, ...changes })}
            />
          )}
          {mapping?.kind === 'feed' && <ColumnsTable mapping={mapping} onCorrect={correct} />}
          {mapping?.warnings.map((warning) => (
            <p key={warning} class="notice warn">
              {warning}
            </p>
          ))}
          {(mapping || !loading || Object.keys(reading).length > 0) && (
            <ReadingOptions
              {...{ reading, offer }}
              remembered={mapping?.remembered ?? {}}
              onChange={(changes) => setReading({ ...reading, ...changes })}
            />
          )}
          <div class="row end import-actions">
            {mapping && loading && <span class="hint">Reading the file again…</span>}
            <button type="button" onClick={onClose}>
              Choose another file
            </button>
            <button type="submit" class="primary" aria-disabled={loading || Boolean(unreadable)}>
              Preview
            </button>
          </div>
        </form>
      )}
    </section>
  );
}
