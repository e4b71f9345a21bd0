import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { TransferInfo } from '../../../src/transfer/summary-types.js';
import { send } from '../../shared/api.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { useAction } from '../ui/use-action.js';
import { ExportForm } from './export-form.js';
import { FileImport } from './file-import.js';
import { FilePicker } from './file-picker.js';
import './import.css';
import { PastImports } from './past-imports.js';
import { RunningImports } from './running-imports.js';
import type { ChosenFile } from './use-mapping.js';

export function ImportTab(): JSX.Element {
  const [info, setInfo] = useState<TransferInfo>();
  // Null once a file has been put away, whose buttons had the focus.
  const [file, setFile] = useState<ChosenFile | null>();
  const [shown, setShown] = useState<string>();
  const load = useAction(async () => setInfo(await (await send('transfer')).json()));
  // With each file too, since a colleague may have added its source meanwhile.
  useEffect(() => void load.run(), [file]);

  return (
    <div class="page">
      <h1>Import</h1>
      <ErrorNotice error={load.error} onRetry={load.run} />
      <RunningImports except={shown} onEnded={load.run} />
      {info && file && (
        <FileImport
          file={file}
          sources={info.sources}
          onStarted={setShown}
          onImported={load.run}
          onClose={() => setFile(null)}
        />
      )}
      {info && !file && <FilePicker maxBytes={info.maxBytes} takesFocus={file === null} onChosen={setFile} />}
      <PastImports onUndone={load.run} />
      <ExportForm sources={info?.sources ?? []} />
    </div>
  );
}
