import { BreakwaterError, type ErrorCode, type ErrorDetails } from '../base/errors.js';
import type { FileChoices } from './files/record-file.js';
import type { Field } from './mapping/column-names.js';

/** How many notes of each kind, and changes of each action, a report lists. All of them are counted. */
const MAX_NOTES = 1000;
const MAX_CHANGES = 10_000;

const NO_NOTES = {
  /** The record was not imported. */
  rejected: 0,
  /** A value did not fit its field, and is in the attributes. */
  misfit: 0,
  /** Two records without an id have one name and location. Both were imported. */
  twin: 0,
  /** An edit made since the last import was kept. */
  editKept: 0,
  /** The file changed a field that had also been edited, and the file won. */
  editReplaced: 0,
  /** The address changed under a given position. */
  positionKept: 0,
  /** An export's row differs from its shop, which was left alone: what was exported is no longer known. */
  outdated: 0,
  /** The record's shop was hidden when it was deleted, and came back hidden. */
  keptHidden: 0,
  /** The record's shop was deleted through the API, or since its export, and stays deleted. */
  keptDeleted: 0,
  /** Such a shop was added again, as `restore` asks. */
  restored: 0,
};

export type NoteKind = keyof typeof NO_NOTES;
export type Note = { kind: NoteKind; line: number; reason: string };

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
  /** A fingerprint of which shops are deleted, the samples among them. An import can be held to that of its preview. */
  deletions = '';
  categoriesCreated = 0;
  samplesRemoved = 0;
  /** Shops of this source that are left with no position. */
  withoutPosition = 0;
  /** For each field that the file has, how many of its shops got a value. */
  filled: Partial<Record<Field, number>> = {};
  /** Signs that the file as a whole was not read as its author meant. */
  readonly warnings: Remark[] = [];
  readonly counts = { ...NO_NOTES };
  readonly notes: Note[] = [];
  /** Only a dry run lists them. */
  readonly changes: Change[] = [];
  readonly #changesOffered = { create: 0, update: 0, delete: 0 };

  constructor(
    readonly onNote: (note: Note, countOfKind: number) => void = () => {},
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

type Guard = 'prune' | 'force' | 'keepIds' | 'newSource' | 'deletions';

/** Something about a file that its importer should know. Only `advice` is worded for the command line. */
export interface Remark {
  readonly fact: string;
  /** The option that settles it, the values that would, and how to give one in a shell. */
  readonly option?: keyof FileChoices | 'source' | 'map' | 'coordinates' | Guard;
  readonly choices?: readonly string[];
  readonly advice?: string;
}

export function withAdvice({ fact, advice }: Remark): string {
  return advice ? `${fact} ${advice}` : fact;
}

/** A refusal that another value of an option would avoid. */
export class OptionError extends BreakwaterError {
  constructor(
    readonly remark: Remark,
    code: ErrorCode = 'BAD_USER_INPUT',
    details: ErrorDetails = {},
  ) {
    super(code, withAdvice(remark), details);
  }
}

export function askFor(option: 'sheet' | 'list', choices: string[], fact: string): OptionError {
  return new OptionError({ fact, option, choices, advice: `Choose one with --${option}.` });
}

/** A refusal that comes of what the catalogue holds. */
export function conflict(option: Remark['option'], fact: string, advice?: string): OptionError {
  return new OptionError({ fact, option, advice }, 'CONFLICT');
}
