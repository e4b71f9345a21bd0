import type { Attributes } from './attribute-rows.js';
import type { UpdateShopInput } from './editor.generated.js';

type Values = Record<string, unknown>;

/** A difference in one field, or in one attribute. */
export interface Change {
  /** Such as `phone` or `attributes.terrace`. */
  path: string;
  field: string;
  attribute?: string;
  /** Undefined for an attribute that is absent. */
  before: unknown;
  after: unknown;
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Both sides have the same fields. */
export function changesOf(before: Values, after: Values): Change[] {
  return Object.keys(after)
    .flatMap((field) =>
      field === 'attributes'
        ? attributePairs(before[field] as Attributes | null, after[field] as Attributes | null)
        : { path: field, field, before: before[field], after: after[field] },
    )
    .filter((change) => !isSame(change.before, change.after));
}

function attributePairs(before: Attributes | null, after: Attributes | null): Change[] {
  const old = new Map(Object.entries(before ?? {}));
  const now = new Map(Object.entries(after ?? {}));
  return [...new Set([...old.keys(), ...now.keys()])].map((attribute) => ({
    path: `attributes.${attribute}`,
    field: 'attributes',
    attribute,
    before: old.get(attribute),
    after: now.get(attribute),
  }));
}

/** Whether `made` has all of `wanted`, as after a write that got through although its answer did not. */
export function includesAll(made: Change[], wanted: Change[]): boolean {
  return wanted.every(({ path, after }) => made.some((it) => it.path === path && isSame(it.after, after)));
}

/** For a change to a list, one that adds and removes the same in `theirs`. */
export function mergedWith(change: Change, theirs: string[]): Change {
  const [before, after] = [change.before, change.after] as [string[], string[]];
  const staying = theirs.filter((each) => after.includes(each) || !before.includes(each));
  const added = after.filter((each) => !before.includes(each) && !theirs.includes(each));
  return { ...change, before: theirs, after: [...staying, ...added] };
}

/** The input that makes these changes and touches nothing else. */
export function inputOf(changes: Change[]): UpdateShopInput {
  const fields = changes.filter(({ attribute }) => attribute === undefined);
  const attributes = changes.filter(({ attribute }) => attribute !== undefined);
  const input = Object.fromEntries(fields.map(({ field, after }) => [field, after]));
  if (attributes.length > 0)
    input.mergeAttributes = Object.fromEntries(
      attributes.map(({ attribute, after }) => [attribute, after ?? null]),
    );
  return input;
}
