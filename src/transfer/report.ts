/** How many notes of each kind a report lists. All of them are counted. */
const MAX_LISTED = 1000;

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
  | 'editReplaced';

export interface Note {
  kind: NoteKind;
  line: number;
  reason: string;
}

export class Report {
  created = 0;
  updated = 0;
  unchanged = 0;
  /** Shops of this source that the file does not have. */
  missing = 0;
  deleted = 0;
  categoriesCreated = 0;
  readonly counts: Record<NoteKind, number> = {
    rejected: 0,
    misfit: 0,
    twin: 0,
    editKept: 0,
    editReplaced: 0,
  };
  readonly notes: Note[] = [];

  constructor(private readonly onNote: (note: Note, countOfKind: number) => void) {}

  note(kind: NoteKind, line: number, reason: string): void {
    const note = { kind, line, reason };
    if (++this.counts[kind] <= MAX_LISTED) this.notes.push(note);
    this.onNote(note, this.counts[kind]);
  }
}
