import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { MappingSummary } from '../../../src/transfer/summary-types.js';
import type { TransferError } from './transfer.js';
import type { Reading } from './use-mapping.js';

/** No source is blank, so this one can stand for a new one. */
const NEW_SOURCE = ' ';
const ENCODINGS = {
  '': 'Unicode (UTF-8)',
  'windows-1252': 'Western European (Windows-1252)',
  'windows-1250': 'Central European (Windows-1250)',
  'windows-1251': 'Cyrillic (Windows-1251)',
  'windows-1253': 'Greek (Windows-1253)',
  'windows-1254': 'Turkish (Windows-1254)',
  'windows-1255': 'Hebrew (Windows-1255)',
  'windows-1256': 'Arabic (Windows-1256)',
  'windows-1257': 'Baltic (Windows-1257)',
  'windows-874': 'Thai (Windows-874)',
  gb18030: 'Simplified Chinese (GBK)',
  big5: 'Traditional Chinese (Big5)',
  shift_jis: 'Japanese (Shift JIS)',
  'euc-kr': 'Korean (EUC-KR)',
  'utf-16le': 'Unicode (UTF-16)',
};
const ORDERS = { '': 'As the file shows', 'lat,lon': 'Latitude first', 'lon,lat': 'Longitude first' };

export interface Choices {
  /** An existing source, or a new one's name. */
  source?: string | undefined;
  isNewSource?: boolean;
  prune?: boolean;
  force?: boolean;
  restore?: boolean;
  keepIds?: boolean;
}

interface SelectProps {
  label: string;
  options: [value: string, text: string][];
  value: string | undefined;
  onChange(value: string): void;
  required?: boolean;
  hint?: string;
}

export function Select({ label, options, value = '', onChange, required, hint }: SelectProps): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        required={required}
        aria-describedby={hint && `${id}-hint`}
        value={value}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
      >
        {options.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

export const named = (names: readonly string[]): SelectProps['options'] => names.map((name) => [name, name]);

interface ReadingProps {
  reading: Reading;
  /** The sheets or lists that the file was found to have. */
  offer: TransferError | undefined;
  onChange(changes: Reading): void;
}

export function ReadingOptions({ reading, offer, onChange }: ReadingProps): JSX.Element {
  const part = offer?.option === 'sheet' ? 'sheet' : 'list';
  return (
    <div class="import-options">
      {offer?.choices && (
        <Select
          label={part === 'sheet' ? 'Sheet' : 'List'}
          options={[['', 'Choose…'], ...named(offer.choices)]}
          value={reading[part]}
          onChange={(value) => onChange({ [part]: value })}
        />
      )}
      <Select
        label="Text encoding"
        options={Object.entries(ENCODINGS)}
        value={reading.encoding}
        onChange={(encoding) => onChange({ encoding })}
      />
      <Select
        label="Order of coordinates"
        options={Object.entries(ORDERS)}
        value={reading.coordinates}
        onChange={(coordinates) => onChange({ coordinates })}
      />
    </div>
  );
}

interface ChoicesProps {
  mapping: MappingSummary;
  sources: string[];
  choices: Choices;
  /** Whether the importer has refused to delete so many. */
  needsForce: boolean;
  onChange(changes: Choices): void;
}

/** With other sources about, a file whose name is none of theirs gets no default: it may be next week's file of one. */
export function defaultChoices({ kind, source }: MappingSummary, sources: string[]): Choices {
  if (kind !== 'feed' || source === null) return {};
  if (sources.includes(source)) return { source };
  return sources.length === 0 ? { source, isNewSource: true } : {};
}

export function ImportChoices({
  mapping,
  sources,
  choices,
  needsForce,
  onChange,
}: ChoicesProps): JSX.Element {
  const { source, isNewSource } = choices;
  const isFeed = mapping.kind === 'feed';
  const box = (name: 'prune' | 'force' | 'restore' | 'keepIds', label: string): JSX.Element => (
    <label class="import-check">
      <input
        type="checkbox"
        checked={choices[name] ?? false}
        onChange={({ currentTarget }) => onChange({ force: false, [name]: currentTarget.checked })}
      />
      {label}
    </label>
  );
  const choose = (value: string): void => {
    const isNew = value === NEW_SOURCE;
    onChange({
      source: isNew ? (mapping.source ?? '') : value,
      isNewSource: isNew,
      prune: false,
      force: false,
    });
  };
  return (
    <>
      {isFeed && (
        <div class="import-options">
          <Select
            label="Source"
            required
            hint="The data set that the file belongs to. It updates that source's shops, and no others."
            options={[['', 'Choose…'], ...named(sources), [NEW_SOURCE, 'A new source']]}
            value={isNewSource ? NEW_SOURCE : source}
            onChange={choose}
          />
          {isNewSource && (
            <label class="field">
              <span>Name of the new source</span>
              <input
                required
                pattern=".*\S.*"
                value={source}
                onInput={({ currentTarget }) => onChange({ source: currentTarget.value, isNewSource })}
              />
            </label>
          )}
        </div>
      )}
      <div>
        {isFeed && !isNewSource && box('prune', "Delete the source's shops that are not in this file")}
        {choices.prune &&
          (needsForce || choices.force) &&
          box('force', 'Delete them although the file may be incomplete')}
        {!isNewSource && box('restore', 'Bring back shops that were deleted here and are still in the file')}
        {box('keepIds', "Give new shops the file's ids as their own")}
      </div>
    </>
  );
}
