import type { Field } from './mapping/column-names.js';
import type { Remark } from './remarks.js';

/** How many notes of each kind, and changes of each action, a report lists. All of them are counted. */
const MAX_NOTES = 1000;
const MAX_CHANGES = 10_000;

export type NoteKind =
  /** The record was not imported. */
  | 'rejected'
  /** A value did not fit its field, and is in the attributes. */
  | 'misfit'
  /** Two records without an id have one name and location. Both were imported. */
  | 'twin'
  /** An edit made since the last import was kept. */
  | 'editKept'
  /** The file changed a field that had also been edited, and the file won. */
  | 'editReplaced'
  /** The address changed under a given position. */
  | 'positionKept'
  /** An export's row differs from its shop, which was left alone: what was exported is no longer known. */
  | 'outdated'
  /** The record's shop was hidden when it was deleted, and came back hidden. */
  | 'keptHidden'
  /** The record's shop was deleted through the API, or since its export, and stays deleted. */
  | 'keptDeleted'
  /** Such a shop was added again, as `restore` asks. */
  | 'restored';

export interface Note {
  kind: NoteKind;
  line: number;
  reason: string;
}

/** What a dry run would do to one shop, or to one category of a file of categories. */
export interface Change {
  action: 'create' | 'update' | 'delete';
  line: number | null;
  id: string | null;
  externalId: string | null;
  name: string | null;
  /** A new shop has no `before`, and a deleted one no fields. */
  fields: { field: string; before?: unknown; after: unknown }[];
}

export class Report {
  /** Set once it is in the history, as an import that changed shops. */
  importId: string | null = null;
  created = 0;
  updated = 0;
  unchanged = 0;
  /** Shops of this source that the file does not have. */
  missing = 0;
  deleted = 0;
  /** A fingerprint of which shops are deleted, the samples among them. */
  deletions = '';
  categoriesCreated = 0;
  samplesRemoved = 0;
  /** Shops of this source that are left with no position. */
  withoutPosition = 0;
  /** For each field that the file has, how many of its shops got a value. */
  filled: Partial<Record<Field, number>> = {};
  /** Signs that the file as a whole was not read as its author meant. */
  readonly warnings: Remark[] = [];
  readonly counts: Record<NoteKind, number> = {
    rejected: 0,
    misfit: 0,
    twin: 0,
    editKept: 0,
    editReplaced: 0,
    positionKept: 0,
    outdated: 0,
    keptHidden: 0,
    keptDeleted: 0,
    restored: 0,
  };
  readonly notes: Note[] = [];
  /** Only a dry run lists them. */
  readonly changes: Change[] = [];
  readonly #changesOffered = { create: 0, update: 0, delete: 0 };

  constructor(
    private readonly onNote: (note: Note, countOfKind: number) => void = () => {},
    readonly maxChanges: number = MAX_CHANGES,
  ) {}

  /** The number of records that now have a shop or a category. */
  get imported(): number {
    return this.created + this.updated + this.unchanged;
  }

  note(kind: NoteKind, line: number, reason: string): void {
    const note = { kind, line, reason };
    if (++this.counts[kind] <= MAX_NOTES) this.notes.push(note);
    this.onNote(note, this.counts[kind]);
  }

  list(change: Change): void {
    if (++this.#changesOffered[change.action] <= this.maxChanges) this.changes.push(change);
  }
}
