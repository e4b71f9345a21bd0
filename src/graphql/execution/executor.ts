import {
  type DocumentNode,
  type ExecutionResult,
  GraphQLError,
  type GraphQLSchema,
  getVariableValues,
  locatedError,
  type OperationDefinitionNode,
  OperationTypeNode,
} from 'graphql';
import { buildExecutionContext } from 'graphql/execution/execute.js';
import { BreakwaterError, badInput, overloaded } from '../../base/errors.js';
import { andThen, type MaybePromise, orElse } from '../../base/time.js';
import type { Context } from '../context.js';
import { DocumentCache } from '../document-cache.js';
import { LIMITS } from '../limits.js';
import { admitOperation } from '../transports.js';
import { estimate } from './cost.js';
import { documentBytes } from './document.js';
import { checkExecutable, type Hints } from './hints.js';
import { compileWriter, type OperationWriter } from './json-writer.js';
import { type Plan, planOperation } from './plan.js';
import { Run } from './run.js';
import { type Variables, variablesReader } from './variables.js';

const BYTES_PER_PLANNED_FIELD = 1000;

/** A valid document, as Apollo hands it over. */
export interface Operation {
  readonly document: DocumentNode;
  readonly queryHash: string;
  /** Absent when the request's operation name matches nothing. */
  readonly operation: OperationDefinitionNode | undefined;
  readonly request: { operationName?: string | null; variables?: Variables | null };
  readonly context: Context;
}

/** A result's data that is a byte string of JSON already. */
export class WrittenData {
  constructor(readonly json: string) {}
}

export type Result = ExecutionResult<WrittenData>;

interface Compiled {
  readonly plan: Plan;
  readonly writer: OperationWriter;
  /** The work that it last took for each estimated value. Long values and lists make it far more than 1. */
  workPerValue: number;
}

/** An operation that has been accepted and charged for. */
interface Prepared {
  readonly compiled: Compiled;
  readonly variables: Variables;
  readonly values: number;
}

/** Runs every operation, each resolver once. It takes its turn, its memory and its limits from the request's budget. */
export class Executor {
  /** By the operation or, where it has Boolean variables, by its name and their values. */
  private readonly compiled = new DocumentCache<OperationDefinitionNode | string, Compiled>();
  private readonly readers = new WeakMap<OperationDefinitionNode, ReturnType<typeof variablesReader>>();

  constructor(
    readonly schema: GraphQLSchema,
    private readonly hints: Hints,
  ) {
    checkExecutable(schema, hints);
  }

  /** It gives a promise only if something has to wait, or for a fault of ours, and never throws. */
  execute(operation: Operation): MaybePromise<Result> {
    const { document, context } = operation;
    const prepareAndRun = (): MaybePromise<Result> =>
      andThen(
        inTurn(context, document.tokenCount ?? 0, () => this.prepare(operation)),
        (prepared) => ('compiled' in prepared ? this.run(prepared, context) : prepared),
      );
    return andThen(
      orElse(() => context.budget.holding(documentBytes(document), prepareAndRun), asRefusal),
      (result) => tallied(result, context),
    );
  }

  private prepare({ document, queryHash, operation, request, context }: Operation): Prepared | Result {
    const { schema } = this;
    if (!operation) {
      const errors = buildExecutionContext({ schema, document, operationName: request.operationName });
      return { errors: errors as GraphQLError[] };
    }
    if (!schema.getRootType(operation.operation)) throw badInput(`There is no ${operation.operation} here.`);
    if (operation.operation !== OperationTypeNode.QUERY) admitOperation(operation.operation, context);

    const given = request.variables ?? {};
    const variables = this.readerOf(operation)(given);
    if (!variables) {
      const options = { maxErrors: LIMITS.mistakes };
      const { errors } = getVariableValues(schema, operation.variableDefinitions ?? [], given, options);
      return { errors: (errors as GraphQLError[]).map(asBadInput) };
    }

    try {
      const compiled = this.compile(document, queryHash, operation, variables);
      const { cost, values } = estimate(compiled.plan.selection, variables);
      context.budget.chargeCost(cost);
      return { compiled, variables, values };
    } catch (error) {
      // A variable that is null where its default made it look safe. What cannot be priced does not run.
      if (error instanceof GraphQLError) return { errors: [asBadInput(error)] };
      throw error;
    }
  }

  private run({ compiled, variables, values }: Prepared, context: Context): MaybePromise<Result> {
    const { budget, tally } = context;
    const run = new Run(compiled.plan, variables, context);
    const write = (): MaybePromise<Result> =>
      andThen(compiled.writer(run), (json) => {
        // A batch shares one count, so it says nothing of any one operation.
        if (tally.operations === 1) compiled.workPerValue = Math.max(budget.work / (values || 1), 1);
        const data = new WrittenData(json);
        return run.errors.length > 0 ? { errors: run.errors, data } : { data };
      });
    return budget.holding(planBytes(compiled.plan), () =>
      inTurn(context, values * compiled.workPerValue, write),
    );
  }

  private readerOf(operation: OperationDefinitionNode): ReturnType<typeof variablesReader> {
    let reader = this.readers.get(operation);
    if (!reader) {
      reader = variablesReader(this.schema, operation);
      this.readers.set(operation, reader);
    }
    return reader;
  }

  private compile(
    document: DocumentNode,
    queryHash: string,
    operation: OperationDefinitionNode,
    variables: Variables,
  ): Compiled {
    let flags = '';
    for (const name in variables) {
      const value = variables[name];
      if (typeof value === 'boolean') flags += ` ${name}=${value}`;
    }
    const key = flags ? `${queryHash} ${operation.name?.value}${flags}` : operation;
    const known = this.compiled.get(key);
    if (known) return known;

    const plan = planOperation(this.schema, this.hints, document, operation, variables);
    const compiled = { plan, writer: compileWriter(plan), workPerValue: 1 };
    const size = flags.length + documentBytes(document) + planBytes(plan);
    this.compiled.offer(key, compiled, size, queryHash + flags);
    return compiled;
  }
}

function asRefusal(error: unknown): MaybePromise<Result> {
  return error instanceof BreakwaterError
    ? { errors: [locatedError(error, undefined)] }
    : Promise.reject(error);
}

function tallied(result: Result, { tally, reads }: Context): Result {
  if (!result.errors) tally.succeeded++;
  for (const { extensions } of result.errors ?? []) {
    const { code, retryAfter } = extensions as { code: string; retryAfter?: number };
    if (retryAfter) tally.refusal ??= { code, retryAfter };
  }
  return reads.degraded ? { ...result, extensions: { cache: { degraded: true } } } : result;
}

function planBytes({ selection }: Plan): number {
  return selection.size * BYTES_PER_PLANNED_FIELD;
}

function inTurn<T>({ budget, deadline }: Context, work: number, job: () => MaybePromise<T>): MaybePromise<T> {
  return budget.schedule(work, () => {
    if (performance.now() > deadline) throw overloaded('The request waited for its turn until its deadline.');
    return job();
  });
}

/** graphql-js gives no code to the mistakes that it finds in variables. */
function asBadInput(error: GraphQLError): GraphQLError {
  return new GraphQLError(error.message, { nodes: error.nodes, extensions: { code: 'BAD_USER_INPUT' } });
}
