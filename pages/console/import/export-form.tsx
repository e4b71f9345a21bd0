import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { send } from '../../shared/api.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { useAction } from '../ui/use-action.js';
import { ProgressBar } from './progress-bar.js';
import { named, Select } from './select.js';
import { type Parameters, transferUrl } from './transfer.js';

/** No source is blank, so this one can stand for the categories. */
const CATEGORIES = ' ';
const FORMATS: Record<string, Parameters> = {
  'CSV for Excel': { format: 'csv', bom: true },
  CSV: { format: 'csv' },
  GeoJSON: { format: 'geojson' },
  'JSON Lines': { format: 'jsonl' },
};
/** The browser reads the data some time after the click. */
const KEEP_MS = 60_000;

export function ExportForm({ sources }: { sources: string[] }): JSX.Element {
  const [what, setWhat] = useState('');
  const [chosen, setFormat] = useState('CSV for Excel');
  const categories = what === CATEGORIES;
  const formats = Object.keys(FORMATS).filter((name) => !(categories && name === 'GeoJSON'));
  const format = formats.includes(chosen) ? chosen : 'JSON Lines';

  // A link could not carry the key.
  const download = useAction(async () => {
    const response = await send(
      transferUrl('export', { ...FORMATS[format], categories, source: !categories && what }),
    );
    const data = await response.blob().catch(() => {
      throw new Error('The export was cut off, so nothing was saved.');
    });
    const link = document.createElement('a');
    link.href = URL.createObjectURL(data);
    link.download = /filename="(.*)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? '';
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), KEEP_MS);
  });

  return (
    <section class="stack" aria-labelledby="export">
      <h2 id="export">Export</h2>
      <form
        class="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          download.run();
        }}
      >
        <div class="import-options export">
          <Select
            label="What to export"
            options={[
              ['', 'All shops'],
              ...sources.map((name): [string, string] => [name, `The shops of ${name}`]),
              [CATEGORIES, 'The categories'],
            ]}
            value={what}
            onChange={setWhat}
          />
          <Select label="Format" options={named(formats)} value={format} onChange={setFormat} />
          <button type="submit" aria-disabled={download.busy}>
            Download
          </button>
        </div>
        <p class="hint">
          An export includes hidden shops and private attributes. You can edit it and import it again.
        </p>
        {download.busy && <ProgressBar progress={{ step: 'Exporting', fraction: 0 }} />}
        <ErrorNotice error={download.error} />
      </form>
    </section>
  );
}
