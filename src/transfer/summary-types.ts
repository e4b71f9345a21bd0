import type { ErrorCode } from '../base/errors.js';
import type { FileChoices } from './files/record-file.js';
import type { Field } from './mapping/column-names.js';
import type { Change, Remark, Report } from './report.js';

// What the importer answers in JSON. The console reads these too.

/** `fraction` is of that step, from 0 to 1. */
export type JobProgress = { step: string; fraction: number };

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

/** `maxBytes` is the limit of an upload. */
export type TransferInfo = { maxBytes: number; sources: string[] };

/** The options that say how a file is read. A source remembers them. */
export interface Reading extends FileChoices {
  /** The order of two bare numbers that give a location. */
  coordinates?: 'lat,lon' | 'lon,lat';
  /** Each is `field=column`. */
  map?: string[];
  /** The column that was guessed for each field, so that other values do not change the guess. */
  guesses?: Partial<Record<Field, string>>;
}

/** With no field it goes to the attributes. */
export type Column = { name: string; field: Field | null; samples: string[] };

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

export interface ReportSummary extends Omit<Report, 'warnings' | 'counts' | 'changes' | Working> {
  rejected: number;
  dryRun: boolean;
  source: string | null;
  layout: string;
  mapping: Record<string, string>;
  remembered: Reading;
  warnings: string[];
  noteCounts: Report['counts'];
  changes?: Change[];
}

type Working = 'maxChanges' | 'onNote' | 'imported' | 'note' | 'list';
