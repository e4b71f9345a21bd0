import type { ApiError } from '../../shared/api.js';
import { type Problems, wrongFields } from '../ui/problems.js';
import { isSame } from './changes.js';
import type { ShopFragment } from './editor.generated.js';
import { FIELD_NAMES, FIELDS, type FieldName } from './fields.js';

export type Values = Record<FieldName, unknown>;

/** A shop as it was at one version. */
export interface Snapshot {
  id: string;
  version: number;
  values: Values;
  accuracy?: ShopFragment['locationAccuracy'];
}

/** An edit that has not been saved. */
export interface Draft {
  base: Snapshot;
  /** What is typed in the fields that differ from `base`. No other field is ever read or sent. */
  edits: Partial<Values>;
}

export const NEW_SHOP: Snapshot = {
  id: 'new',
  version: 0,
  values: {
    ...Object.fromEntries(FIELD_NAMES.map((name) => [name, null])),
    hidden: false,
    status: 'OPERATING',
  } as Values,
};

export function snapshotOf({ id, version, categories, locationAccuracy, ...fields }: ShopFragment): Snapshot {
  return {
    id,
    version,
    accuracy: locationAccuracy,
    values: { ...fields, categoryIds: categories.map((category) => category.id) },
  };
}

export function typedIn({ base, edits }: Draft, name: FieldName): unknown {
  return edits[name] ?? FIELDS[name].control.toTyped(base.values[name]);
}

export function withEdit({ base, edits }: Draft, name: FieldName, typed: unknown): Draft {
  const { [name]: _, ...others } = edits;
  const isAsBefore = isSame(typed, FIELDS[name].control.toTyped(base.values[name]));
  return { base, edits: isAsBefore ? others : { ...others, [name]: typed } };
}

/** Throws `wrongFields` for all that cannot be read. */
export function valuesOf({ base, edits }: Draft): Values {
  const values = { ...base.values };
  const problems: Problems = {};
  for (const name of FIELD_NAMES.filter((each) => each in edits)) {
    try {
      values[name] = FIELDS[name].control.read(edits[name], name, base.values[name]);
    } catch (error) {
      Object.assign(problems, (error as ApiError).fields);
    }
  }
  if (values.name === null && ('name' in edits || base.id === NEW_SHOP.id))
    problems.name = 'A shop needs a name.';
  if (Object.keys(problems).length > 0) throw wrongFields(problems);
  return values;
}

/** The fields that are typed in, and that someone else has changed since. */
export function contestedIn({ base, edits }: Draft, latest: Snapshot): FieldName[] {
  if (latest.version <= base.version) return [];
  return FIELD_NAMES.filter((name) => name in edits && !isSame(base.values[name], latest.values[name]));
}

/** With the others' changes to the fields that are not typed in. If any is contested it keeps its version, so a save asks. */
export function caughtUp(draft: Draft, latest: Snapshot): Draft {
  const { base, edits } = draft;
  if (latest.version <= base.version) return draft;
  const contested = contestedIn(draft, latest).map((name) => [name, base.values[name]]);
  const values = { ...latest.values, ...Object.fromEntries(contested) };
  return { base: contested.length > 0 ? { ...base, values } : latest, edits };
}

/** What is left of a draft once `sent` is saved: whatever was typed while the answer was on its way. */
export function afterSave(current: Draft, sent: Draft, saved: Snapshot): Draft {
  return FIELD_NAMES.filter((name) => !isSame(typedIn(current, name), typedIn(sent, name))).reduce(
    (draft, name) => withEdit(draft, name, typedIn(current, name)),
    { base: saved, edits: {} },
  );
}
