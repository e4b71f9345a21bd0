import type { JSX } from 'preact';
import type { MappingSummary } from '../../../src/transfer/summary-types.js';
import { named, Select } from './select.js';

/** No source is blank, so this one can stand for a new one. */
const NEW_SOURCE = ' ';

export interface Choices {
  /** An existing source, or a new one's name. */
  source?: string | undefined;
  isNewSource?: boolean;
  forget?: boolean;
  prune?: boolean;
  force?: boolean;
  restore?: boolean;
  keepIds?: boolean;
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
  const remembers = Object.values(mapping.remembered).flat().length > 0;
  const box = (name: 'forget' | 'prune' | 'force' | 'restore' | 'keepIds', label: string): JSX.Element => (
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
      forget: false,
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
        {isFeed &&
          (remembers || choices.forget) &&
          box('forget', "Read the file afresh, without this source's earlier corrections")}
        {isFeed && !isNewSource && box('prune', "Delete the source's shops that are not in this file")}
        {choices.prune &&
          (needsForce || choices.force) &&
          box('force', 'Delete them although the file may be incomplete')}
        {!isNewSource && box('restore', 'Bring back shops that were deleted here and are still in the file')}
        {box('keepIds', "Keep the file's ids as the new shops' own, as when restoring a backup")}
      </div>
    </>
  );
}
