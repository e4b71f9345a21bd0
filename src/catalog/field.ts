import type { PgColumnBuilderBase } from 'drizzle-orm/pg-core';
import type { z } from 'zod';

/** How an import reads a cell. A `code` is text that a spreadsheet may have taken for a number. */
export type PlainCell =
  | 'text'
  | 'code'
  | 'url'
  | 'hours'
  | 'addresses'
  | 'number'
  | 'rating'
  | 'count'
  | 'price'
  | 'boolean'
  | 'status'
  | 'accuracy';

/** The others belong to fields that an import puts together from several cells. */
export type Cell = PlainCell | 'degrees' | 'names' | 'json';

export interface Field<Column = PgColumnBuilderBase, Rule = z.ZodType, Kind = Cell> {
  readonly column: Column;
  /** What the API and imports accept. */
  readonly rule: Rule;
  /** An input that the rule accepts. A test takes it through the API, exports and imports. */
  readonly example: z.input<Rule>;
  readonly cell: Kind;
  /** Its headers in files besides its own name, between spaces. Earlier ones win. */
  readonly alsoCalled?: string;
  /** What null and an empty cell store, in a column that cannot hold null. */
  readonly empty?: unknown;
}

type ValueOf<Column extends PgColumnBuilderBase> = Column['_'] extends { $type: infer Value }
  ? Value
  : Column['_']['data'];

/** Makes the compiler check that the parts of a declaration fit its column. */
export function field<
  Column extends PgColumnBuilderBase,
  Rule extends z.ZodType<ValueOf<Column> | null>,
  Kind extends Cell,
>(
  declaration: Field<Column, Rule, Kind> &
    (Column['_'] extends { notNull: true } ? { empty: ValueOf<Column> } : { empty?: never }),
): Field<Column, Rule, Kind> {
  return declaration;
}

/** One part of each declaration, by the field's name. */
export function partOfEach<Fields extends Record<string, Field>, Part extends keyof Field>(
  fields: Fields,
  part: Part,
): { [Name in keyof Fields]: Fields[Name][Part] } {
  const parts = Object.entries(fields).map(([name, declaration]) => [name, declaration[part]]);
  return Object.fromEntries(parts);
}
