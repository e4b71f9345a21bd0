import {
  type GraphQLFieldResolver,
  type GraphQLLeafType,
  type GraphQLOutputType,
  type GraphQLResolveInfo,
  getArgumentValues,
  getNullableType,
  isListType,
  isNonNullType,
} from 'graphql';
import { andThen, type MaybePromise } from '../../base/time.js';
import type { Context } from '../context.js';
import { toByteString } from './byte-string.js';
import type { PlannedField, Selection, Variables } from './plan.js';
import type { SelectionMemo } from './selection-memo.js';

/** One execution. A writer does not describe errors: it sets `failed`, and graphql-js takes over. */
export interface Run {
  readonly variables: Variables;
  failed: boolean;
}

export type Writer = (value: unknown, context: Context, run: Run) => MaybePromise<string>;

const NO_ARGUMENTS = Object.freeze({});
/** No resolver reads it, and building one per field is much of what graphql-js spends. */
const NO_INFO = undefined as unknown as GraphQLResolveInfo;

/** Turns a plan into a function that runs the resolvers and writes JSON as a byte string, with no objects in between. */
export function compileWriter(selection: Selection, memo: SelectionMemo, inList: boolean = false): Writer {
  const labels = selection.fields.map((field, index) => `${index > 0 ? ',' : ''}"${field.responseName}":`);
  const writers = selection.fields.map((field) => fieldWriter(selection, field, memo, inList));
  const writer: Writer = (source, context, run) =>
    whenAll(
      writers.map((write) => write(source, context, run)),
      (parts) => {
        let json = '{';
        for (let index = 0; index < parts.length; index++) json += (labels[index] as string) + parts[index];
        return `${json}}`;
      },
    );
  // One shop alone is left to the response cache.
  return inList ? memo.wrap(selection, writer) : writer;
}

function fieldWriter(
  parent: Selection,
  { definition, node, selection }: PlannedField,
  memo: SelectionMemo,
  inList: boolean,
): Writer {
  if (definition.name === '__typename') return () => `"${parent.type.name}"`;
  const repeats = inList || isListType(getNullableType(definition.type));
  const write = valueWriter(definition.type, selection && compileWriter(selection, memo, repeats));
  const resolve: GraphQLFieldResolver<unknown, unknown> =
    definition.resolve ?? ((source) => (source as Record<string, unknown>)[definition.name]);

  return (source, context, run) => {
    try {
      const args =
        definition.args.length > 0 ? getArgumentValues(definition, node, run.variables) : NO_ARGUMENTS;
      return write(resolve(source, args, context, NO_INFO), context, run);
    } catch {
      return fail(run);
    }
  };
}

/** Never throws or rejects, so no failure can leave a sibling's promise unhandled. */
function valueWriter(type: GraphQLOutputType, writeObject: Writer | undefined): Writer {
  const required = isNonNullType(type);
  const writePresent = presentWriter(required ? type.ofType : type, writeObject);
  const write: Writer = (value, context, run) => {
    if (value === null || value === undefined) return required ? fail(run) : 'null';
    if (value instanceof Promise) {
      return value.then(
        (resolved) => write(resolved, context, run),
        () => fail(run),
      );
    }
    try {
      return value instanceof Error ? fail(run) : writePresent(value, context, run);
    } catch {
      return fail(run);
    }
  };
  return write;
}

function presentWriter(type: GraphQLOutputType, writeObject: Writer | undefined): Writer {
  if (!isListType(type))
    return (
      writeObject ?? ((value) => toByteString(JSON.stringify((type as GraphQLLeafType).serialize(value))))
    );
  const writeItem = valueWriter(type.ofType, writeObject);
  return (items, context, run) =>
    whenAll(
      (items as unknown[]).map((item) => writeItem(item, context, run)),
      (parts) => `[${parts.join(',')}]`,
    );
}

/** Waits only for the parts that are promises. Usually none is. */
function whenAll(
  parts: MaybePromise<string>[],
  join: (parts: string[]) => string,
  from: number = 0,
): MaybePromise<string> {
  for (let index = from; index < parts.length; index++) {
    const part = parts[index];
    if (typeof part === 'string') continue;
    return andThen(part as Promise<string>, (text) => {
      parts[index] = text;
      return whenAll(parts, join, index + 1);
    });
  }
  return join(parts as string[]);
}

function fail(run: Run): string {
  run.failed = true;
  return 'null';
}
