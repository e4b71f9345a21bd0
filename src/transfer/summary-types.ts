import type { ErrorCode } from '../base/errors.js';
import type { Field } from './mapping/column-names.js';
import type { Remark } from './remarks.js';
import type { Change, Note, NoteKind } from './report.js';

// What the importer answers in JSON. The console reads these too.

export interface JobProgress {
  step: string;
  /** Of that step, from 0 to 1. */
  fraction: number;
}

/** In the form of a GraphQL error. */
export interface JobFailure {
  message: string;
  extensions: { code: ErrorCode } & Pick<Remark, 'option' | 'choices'>;
}

export interface RunningImport {
  id: string;
  file: string;
  source: string | null;
  startedBy: string;
  progress: JobProgress;
  hasEnded: boolean;
  /** Why it did not succeed. */
  error?: JobFailure;
}

export interface TransferInfo {
  /** Of an upload. */
  maxBytes: number;
  sources: string[];
}

/** The options that say how a file is read. A source remembers them. */
export interface Reading extends Partial<Record<'encoding' | 'sheet' | 'list', string>> {
  /** The order of two bare numbers that give a location. */
  coordinates?: 'lat,lon' | 'lon,lat';
  /** Each is `field=column`. */
  map?: string[];
  /** The column that was guessed for each field, so that other values do not change the guess. */
  guesses?: Partial<Record<Field, string>>;
}

export interface Column {
  name: string;
  /** With none it goes to the attributes. */
  field: Field | null;
  samples: string[];
}

export interface MappingSummary {
  /** For people, such as "JSON Lines". */
  format: string;
  /** What a note's `line` counts. */
  unit: string;
  kind: 'feed' | 'export' | 'categories';
  layout: string;
  source: string | null;
  /** What the source's last import was told, as far as it is used for this file. */
  remembered: Reading;
  columns: Column[];
  columnsNotListed: number;
  /** All that a column can give. */
  fields: Field[];
  warnings: string[];
}

type Total = 'created' | 'updated' | 'unchanged' | 'missing' | 'rejected' | 'deleted';

export interface ReportSummary extends Record<Total | 'categoriesCreated' | 'samplesRemoved', number> {
  withoutPosition: number;
  importId: string | null;
  /** As a parameter of the import, it holds that to the deletions of this preview. */
  deletions: string;
  dryRun: boolean;
  source: string | null;
  layout: string;
  mapping: Record<string, string>;
  remembered: Reading;
  filled: Partial<Record<Field, number>>;
  warnings: string[];
  noteCounts: Record<NoteKind, number>;
  notes: Note[];
  changes?: Change[];
}

export interface UndoReport {
  /** Shops that the import had added, changed and deleted. */
  removed: number;
  reverted: number;
  restored: number;
  /** Shops that were left as they are, because they have changed since. */
  kept: number;
  /** The first of those. */
  keptShops: { id: string; name: string | null }[];
  /** Changes to categories that were left. */
  keptCategories: number;
}
