import {
  type GraphQLLeafType,
  type GraphQLOutputType,
  getArgumentValues,
  getNullableType,
  isListType,
  isNonNullType,
  OperationTypeNode,
} from 'graphql';
import { badInput } from '../../base/errors.js';
import { andThen, type MaybePromise } from '../../base/time.js';
import { isRestricted } from '../access.js';
import type { Context } from '../context.js';
import { flatten, toByteString } from './byte-string.js';
import type { Plan, PlannedField, Selection, Variables } from './plan.js';
import { ResolveInfo } from './resolve-info.js';
import { Failure, type Path, type Run, STOPPED, type Written } from './run.js';
import type { SelectionMemo } from './selection-memo.js';

/** Writes an object, or one field of it. It never throws or rejects, so no sibling's promise is left unhandled. */
export type Writer = (source: unknown, context: Context, run: Run, path?: Path) => MaybePromise<Written>;

/** Writes the value under `key` of `prev`. The two become a path only for an error, an object or a list. */
type ValueWriter = (
  value: unknown,
  context: Context,
  run: Run,
  prev: Path | undefined,
  key: string | number,
) => MaybePromise<Written>;

const NO_ARGUMENTS = Object.freeze({});

/** Turns a plan into a function that runs the resolvers and writes JSON as a byte string, with no objects in between. */
export function compileWriter({ operation, selection }: Plan, memo: SelectionMemo): Writer {
  return operation.operation === OperationTypeNode.MUTATION
    ? serialWriter(selection, memo)
    : objectWriter(selection, memo, false);
}

function objectWriter(selection: Selection, memo: SelectionMemo, inList: boolean): Writer {
  const { bytes, labels, join } = layoutOf(selection);
  const writers = selection.fields.map((field) => fieldWriter(field, memo, inList));
  // A restricted field has to pass through its resolver.
  const copiers = selection.fields.map(({ definition, hint }) =>
    isRestricted(definition) ? undefined : hint?.json,
  );

  const writer: Writer = (source, context, run, path) => {
    const { budget } = run;
    if (!budget.spend(bytes)) return STOPPED;
    // Text is appended for as long as each field is ready, which is nearly always to the end.
    let json = '{';
    let rest: MaybePromise<Written>[] | undefined;
    let ready = 0;
    for (let index = 0; index < writers.length; index++) {
      const copied = copiers[index]?.(source, context);
      if (copied !== undefined && !budget.spend(copied.length) && !rest) return STOPPED;
      const part = copied ?? (writers[index] as Writer)(source, context, run, path);
      if (!rest && typeof part === 'string') json += (labels[ready++] as string) + part;
      else {
        rest ??= [];
        rest.push(part);
        if (part instanceof Failure) break;
      }
    }
    return rest ? whenAll(rest, (parts) => join(parts, json, ready)) : `${json}}`;
  };
  // One object alone is left to the response cache.
  return inList ? memo.wrap(selection, writer) : writer;
}

/** Each field ends before the next begins. If the request is stopped, the results so far are still told. */
function serialWriter(selection: Selection, memo: SelectionMemo): Writer {
  const { bytes, join } = layoutOf(selection);
  const writers = selection.fields.map((field) => fieldWriter(field, memo, false));
  return async (source, context, run) => {
    run.budget.spend(bytes);
    const parts: string[] = [];
    for (const [index, field] of selection.fields.entries()) {
      const part = await (writers[index] as Writer)(source, context, run);
      if (typeof part === 'string') parts.push(part);
      else if (isNonNullType(field.definition.type)) return part;
      else parts.push(run.leaveOut(field));
    }
    return join(parts);
  };
}

/** The text of an object around its values. */
interface Layout {
  bytes: number;
  labels: string[];
  /** Ends an object whose first `ready` fields are in `json` already. */
  join(parts: string[], json?: string, ready?: number): string;
}

function layoutOf({ fields }: Selection): Layout {
  const labels = fields.map((field, index) => flatten(`${index > 0 ? ',' : ''}"${field.responseName}":`));
  return {
    bytes: labels.reduce((sum, label) => sum + label.length, 2),
    labels,
    join(parts, json = '{', ready = 0) {
      for (let index = 0; index < parts.length; index++)
        json += (labels[ready + index] as string) + parts[index];
      return `${json}}`;
    },
  };
}

function fieldWriter(field: PlannedField, memo: SelectionMemo, inList: boolean): Writer {
  const { definition, selection, responseName } = field;
  const { name, type, resolve } = definition;
  const repeats = inList || isListType(getNullableType(type));
  const write = valueWriter(field, type, selection && objectWriter(selection, memo, repeats));

  return (source, context, run, path) => {
    if (run.budget.stopped) return STOPPED;
    let value: unknown;
    try {
      value = resolve
        ? resolve(source, argumentsOf(field, run.variables), context, new ResolveInfo(field, run, path))
        : (source as Record<string, unknown> | undefined)?.[name];
    } catch (error) {
      value = asError(error);
    }
    return write(value, context, run, path, responseName);
  };
}

function argumentsOf({ definition, nodes }: PlannedField, variables: Variables): object {
  if (definition.args.length === 0) return NO_ARGUMENTS;
  try {
    return getArgumentValues(definition, nodes[0], variables);
  } catch (error) {
    throw badInput((error as Error).message);
  }
}

function valueWriter(field: PlannedField, type: GraphQLOutputType, writeObject?: Writer): ValueWriter {
  const required = isNonNullType(type);
  const writePresent = presentWriter(field, required ? type.ofType : type, writeObject);
  const fail = (error: unknown, run: Run, prev: Path | undefined, key: string | number): Written => {
    const failure = new Failure(error, field, pathTo(field, prev, key));
    return required ? failure : run.nullify(failure);
  };

  const write: ValueWriter = (value, context, run, prev, key) => {
    if (value === null || value === undefined) {
      if (!required) return run.budget.spend(4) ? 'null' : STOPPED;
      const name = `${field.parentType.name}.${field.definition.name}`;
      return fail(new Error(`Cannot return null for non-nullable field ${name}.`), run, prev, key);
    }
    if (typeof value === 'object') {
      if (isThenable(value)) {
        return Promise.resolve(value).then(
          (resolved) => write(resolved, context, run, prev, key),
          (error) => fail(error, run, prev, key),
        );
      }
      if (value instanceof Error) return fail(value, run, prev, key);
    }
    if (run.budget.stopped && !Array.isArray(value)) return STOPPED;
    try {
      const written = writePresent(value, context, run, prev, key);
      return required || typeof written === 'string' ? written : andThen(written, (end) => run.nullify(end));
    } catch (error) {
      return fail(error, run, prev, key);
    }
  };
  return write;
}

function presentWriter(field: PlannedField, type: GraphQLOutputType, writeObject?: Writer): ValueWriter {
  if (isListType(type)) {
    const writeItem = valueWriter(field, type.ofType, writeObject);
    return (value, context, run, prev, key) => {
      const [items, path] = [value as unknown[], pathTo(field, prev, key)];
      // Even a stopped request visits every item, since any may be a promise that will reject.
      const fits = run.budget.spend(items.length + 2);
      return whenAll(
        items.map((item, index) => writeItem(item, context, run, path, index)),
        (parts) => (fits ? listOf(parts) : STOPPED),
      );
    };
  }
  if (writeObject)
    return (value, context, run, prev, key) => writeObject(value, context, run, pathTo(field, prev, key));
  return (value, _context, run) => {
    const json = toByteString(JSON.stringify((type as GraphQLLeafType).serialize(value)));
    return run.budget.spend(json.length) ? json : STOPPED;
  };
}

/** `join` would copy the text again at each level of lists. This way it is copied once, when it is sent. */
function listOf(parts: string[]): string {
  let json = `[${parts[0] ?? ''}`;
  for (let index = 1; index < parts.length; index++) json += `,${parts[index]}`;
  return `${json}]`;
}

/** Waits only for the parts that are promises. Usually none is. Gives the first failure, once all have ended. */
function whenAll(
  parts: MaybePromise<Written>[],
  join: (parts: string[]) => Written,
  from: number = 0,
  failure?: Failure,
): MaybePromise<Written> {
  for (let index = from; index < parts.length; index++) {
    const part = parts[index] as MaybePromise<Written>;
    if (typeof part === 'string') continue;
    if (part instanceof Failure) failure ??= part;
    else {
      return part.then((written) => {
        parts[index] = written;
        return whenAll(parts, join, index, failure);
      });
    }
  }
  return failure ?? join(parts as string[]);
}

function pathTo(field: PlannedField, prev: Path | undefined, key: string | number): Path {
  return { prev, key, typename: typeof key === 'string' ? field.parentType.name : undefined };
}

/** A Drizzle query is one, and is no Promise. */
function isThenable(value: object): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>>).then === 'function';
}

function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error('A resolver threw something that is not an error.');
}
