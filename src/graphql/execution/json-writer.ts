import {
  type GraphQLLeafType,
  type GraphQLOutputType,
  getNamedType,
  isListType,
  isNonNullType,
  isUnionType,
  locatedError,
  OperationTypeNode,
  responsePathAsArray,
} from 'graphql';
import { badInput } from '../../base/errors.js';
import { andThen, type MaybePromise } from '../../base/time.js';
import { PackedRow } from '../../cache/index.js';
import { isRestricted } from '../access.js';
import { type ColumnField, Failure, Label, type Written } from './output.js';
import type { Plan, PlannedField, Selection } from './plan.js';
import { ResolveInfo } from './resolve-info.js';
import type { Path, Run } from './run.js';

/** Runs an operation's resolvers, and gives its data as a byte string of JSON. It never throws or rejects. */
export type OperationWriter = (run: Run) => MaybePromise<string>;

/** Writes an object, or one field of it. It never throws, so no sibling's promise is left unhandled. */
type Writer = (source: unknown, run: Run, path: Path | undefined) => void;

/** Writes the value under `key` of `prev`. The two become a path only for an error, an object or a list. */
type ValueWriter = (value: unknown, run: Run, prev: Path | undefined, key: string | number) => void;

/** One field of an object or, with `columns`, some neighbours that are copied from its packed row. */
interface Step {
  readonly label: Label;
  readonly write: Writer;
  readonly columns: ColumnField[] | undefined;
}

const [COMMA, OPEN_LIST, CLOSE_LIST] = [0x2c, 0x5b, 0x5d];

/** Turns a plan into a function that writes JSON, with no objects in between. */
export function compileWriter({ operation, selection }: Plan): OperationWriter {
  if (operation.operation === OperationTypeNode.MUTATION) return mutationWriter(selection);
  const write = objectWriter(selection);
  return (run) => {
    write(undefined, run, undefined);
    return andThen(run.output.take(), (written) => {
      const json = run.nullify(written);
      return run.output.isStopped ? run.reportStop() : json;
    });
  };
}

/** Each field ends before the next begins. If the request is stopped, the results so far are still told. */
function mutationWriter({ fields }: Selection): OperationWriter {
  const steps = fields.map((field) => ({ field, write: fieldWriter(field) }));
  return async (run) => {
    const members: string[] = [];
    for (const { field, write } of steps) {
      write(undefined, run, undefined);
      const written = await run.output.take();
      const json = run.nullify(written);
      const { isStopped } = run.output;
      if (isNonNullType(field.definition.type) && (isStopped || written instanceof Failure))
        return isStopped ? run.reportStop() : json;
      members.push(`"${field.responseName}":${isStopped ? run.reportStop(field) : json}`);
    }
    return `{${members}}`;
  };
}

function objectWriter({ fields }: Selection): Writer {
  const ending = new Label(fields.length === 0 ? '{}' : '}');
  const plainSteps: Step[] = [];
  const packedSteps: Step[] = [];
  let bytes = ending.length;
  fields.forEach((field, index) => {
    const label = new Label(`${index === 0 ? '{' : ','}"${field.responseName}":`);
    const step = { label, write: fieldWriter(field), columns: undefined };
    // A restricted field has to pass through its resolver.
    const column = isRestricted(field.definition) ? undefined : field.hint?.column;
    bytes += label.length;
    plainSteps.push(step);
    if (column === undefined) packedSteps.push(step);
    else if (!packedSteps.at(-1)?.columns?.push({ label, column }))
      packedSteps.push({ ...step, columns: [{ label, column }] });
  });

  return (source, run, path) => {
    const { output } = run;
    if (!output.spend(bytes)) return;
    const steps = source instanceof PackedRow ? packedSteps : plainSteps;
    for (let index = 0; index < steps.length; index++) {
      const { label, write, columns } = steps[index] as Step;
      if (columns) output.columns(source as PackedRow, columns);
      else {
        output.label(label);
        write(source, run, path);
        if (output.hasFailed) return;
      }
    }
    output.label(ending);
  };
}

/** Undefined for a scalar or an enum. A union's `resolveType` is given only the value, and must answer at once. */
function compositeWriter({ definition, selections }: PlannedField): Writer | undefined {
  const type = getNamedType(definition.type);
  if (!isUnionType(type)) return selections[0] && objectWriter(selections[0]);
  const writers = new Map(selections.map((member) => [member.type.name, objectWriter(member)]));
  const nameOf = type.resolveType as (value: unknown) => string;
  return (value, run, path) => (writers.get(nameOf(value)) as Writer)(value, run, path);
}

function fieldWriter(field: PlannedField): Writer {
  const { definition, responseName } = field;
  const { name, type, resolve } = definition;
  const write = valueWriter(field, type, compositeWriter(field));

  return (source, run, path) => {
    const { context } = run;
    if (context.budget.stopped) {
      run.output.isStopped = true;
      return;
    }
    let value: unknown;
    try {
      value = resolve
        ? resolve(source, argumentsOf(field, run), context, new ResolveInfo(field, run, path))
        : (source as Record<string, unknown> | undefined)?.[name];
    } catch (error) {
      value = asError(error);
    }
    write(value, run, path, responseName);
  };
}

function argumentsOf(field: PlannedField, { variables }: Run): object {
  try {
    return field.argumentsOf(variables);
  } catch (error) {
    throw badInput((error as Error).message);
  }
}

function valueWriter(field: PlannedField, type: GraphQLOutputType, writeObject?: Writer): ValueWriter {
  const isRequired = isNonNullType(type);
  const writePresent = presentWriter(field, isRequired ? type.ofType : type, writeObject);
  const coordinate = `${field.parentType.name}.${field.definition.name}`;

  const write: ValueWriter = (value, run, prev, key) => {
    const { output } = run;
    const start = output.length;
    const firstGap = output.gaps.length;
    try {
      if (value === null || value === undefined) {
        if (isRequired) throw new Error(`Cannot return null for non-nullable field ${coordinate}.`);
        output.json(null);
      } else if (typeof value === 'object' && isThenable(value)) {
        output.leaveGap(writeLater(value, run, prev, key));
        return;
      } else if (value instanceof Error) output.leaveGap(failureOf(value, field, prev, key));
      else writePresent(value, run, prev, key);
    } catch (error) {
      output.leaveGap(failureOf(error, field, prev, key));
    }
    if (!isRequired && output.gaps.length > firstGap) catchFailures(run, start, firstGap);
  };

  const writeLater = (
    pending: PromiseLike<unknown>,
    run: Run,
    prev: Path | undefined,
    key: string | number,
  ): Promise<Written> => {
    const resume = (value: unknown): MaybePromise<Written> => {
      write(value, run, prev, key);
      return run.output.take();
    };
    return Promise.resolve(pending).then(resume, (error) => resume(asError(error)));
  };
  return write;
}

/** Makes one value of all that was written from `start` on, which is null if anything in it fails. */
function catchFailures(run: Run, start: number, firstGap: number): void {
  const { output } = run;
  const written = output.take(start, firstGap);
  if (written instanceof Promise) output.leaveGap(written.then((value) => run.nullify(value)));
  else {
    run.nullify(written);
    output.json(null);
  }
}

function presentWriter(field: PlannedField, type: GraphQLOutputType, writeObject?: Writer): ValueWriter {
  if (isListType(type)) {
    const writeItem = valueWriter(field, type.ofType, writeObject);
    return (value, run, prev, key) => {
      const { output } = run;
      const items = value as unknown[];
      const path = pathTo(field, prev, key);
      // Even a stopped request visits every item, since any may be a promise that will reject.
      const fits = output.spend(items.length + 2);
      if (fits) output.byte(OPEN_LIST);
      for (let index = 0; index < items.length; index++) {
        if (fits && index > 0) output.byte(COMMA);
        writeItem(items[index], run, path, index);
      }
      if (fits) output.byte(CLOSE_LIST);
    };
  }
  if (writeObject) return (value, run, prev, key) => writeObject(value, run, pathTo(field, prev, key));
  return (value, { output }) => output.json((type as GraphQLLeafType).serialize(value));
}

function failureOf(
  error: unknown,
  field: PlannedField,
  prev: Path | undefined,
  key: string | number,
): Failure {
  return new Failure(() => locatedError(error, field.nodes, responsePathAsArray(pathTo(field, prev, key))));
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
