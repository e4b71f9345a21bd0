import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { ErrorNotice } from '../ui/error-notice.js';
import { useAction } from '../ui/use-action.js';
import type { ChosenFile } from './use-mapping.js';

interface Props {
  maxBytes: number;
  takesFocus: boolean;
  onChosen(file: ChosenFile): void;
}

export function FilePicker({ maxBytes, takesFocus, onChosen }: Props): JSX.Element {
  const [isOver, setOver] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => void (takesFocus && input.current?.focus()), []);
  const limit = `${Number((maxBytes / 2 ** 20).toFixed(3))} MB`;
  const take = useAction(async ([file, ...others]: File[]) => {
    if (!file) return;
    if (others.length > 0) throw new Error('Import one file at a time.');
    if (file.size > maxBytes)
      throw new Error(`${file.name} is larger than ${limit}. Compress it as zip or gzip, or split it.`);
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} cannot be read. It must be a file, and not a folder.`);
    });
    onChosen({ name: file.name, body: new Blob([bytes]) });
  });

  return (
    <>
      <label
        class={isOver ? 'import-drop over' : 'import-drop'}
        onDragOver={(event) => {
          event.preventDefault();
          setOver(true);
        }}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          event.preventDefault();
          setOver(false);
          take.run([...(event.dataTransfer?.files ?? [])]);
        }}
      >
        <input
          ref={input}
          type="file"
          class="visually-hidden"
          onChange={({ currentTarget }) => {
            take.run([...(currentTarget.files ?? [])]);
            currentTarget.value = '';
          }}
        />
        <span class="button primary">Choose a file</span>
        <span>or drop one here</span>
        <span class="hint">
          CSV, Excel, GeoJSON, JSON or KML, up to {limit}. You see what would change before anything does.
        </span>
      </label>
      <ErrorNotice error={take.error} />
    </>
  );
}
