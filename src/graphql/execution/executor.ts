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
import { LRUCache } from 'lru-cache';
import { BreakwaterError, badInput, overloaded } from '../../base/errors.js';
import { andThen, type MaybePromise } from '../../base/time.js';
import type { Context } from '../context.js';
import { LIMITS } from '../limits.js';
import { estimate } from './cost.js';
import { documentBytes } from './document.js';
import { checkExecutable, type Hints } from './hints.js';
import { compileWriter, type Writer } from './json-writer.js';
import { type Plan, planOperation, type Variables } from './plan.js';
import { Run, STOPPED } from './run.js';
import { SelectionMemo } from './selection-memo.js';
import { respellInexactIds } from './variables.js';

const PLAN_BYTES = 4 * 2 ** 20;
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

type Result = ExecutionResult<WrittenData>;

interface Compiled {
  readonly plan: Plan;
  readonly writer: Writer;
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
  private readonly compiled = new LRUCache<string, Compiled>({ maxSize: PLAN_BYTES });
  private readonly memo: SelectionMemo;

  constructor(
    readonly schema: GraphQLSchema,
    private readonly hints: Hints,
    memoBytes: number,
  ) {
    checkExecutable(schema, hints);
    this.memo = new SelectionMemo(memoBytes);
  }

  async execute(operation: Operation): Promise<Result> {
    const { document, context } = operation;
    const { tally, reads, budget } = context;
    let result: Result;
    try {
      result = await budget.holding(documentBytes(document), () =>
        andThen(
          inTurn(context, document.tokenCount ?? 0, () => this.prepare(operation)),
          (prepared) => ('compiled' in prepared ? this.run(prepared, context) : prepared),
        ),
      );
    } catch (error) {
      if (!(error instanceof BreakwaterError)) throw error;
      result = { errors: [locatedError(error, undefined)] };
    }
    for (const { extensions } of result.errors ?? []) {
      const { code, retryAfter } = extensions as { code: string; retryAfter?: number };
      if (retryAfter) tally.refusal ??= { code, retryAfter };
    }
    if (!result.errors) tally.succeeded++;
    return reads.degraded ? { ...result, extensions: { cache: { degraded: true } } } : result;
  }

  private prepare({ document, queryHash, operation, request, context }: Operation): Prepared | Result {
    const { schema } = this;
    if (!operation) {
      const errors = buildExecutionContext({ schema, document, operationName: request.operationName });
      return { errors: errors as GraphQLError[] };
    }
    if (!schema.getRootType(operation.operation)) throw badInput(`There is no ${operation.operation} here.`);
    if (operation.operation !== OperationTypeNode.QUERY) context.tally.mutates = true;

    const given = request.variables ?? {};
    respellInexactIds(schema, operation, given);
    const { coerced: variables, errors } = getVariableValues(
      schema,
      operation.variableDefinitions ?? [],
      given,
      { maxErrors: LIMITS.mistakes },
    );
    if (errors) return { errors: errors.map(asBadInput) };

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

  private run({ compiled, variables, values }: Prepared, context: Context): Promise<Result> {
    const { budget, tally } = context;
    const run = new Run(compiled.plan, variables, budget);
    const write = (): MaybePromise<Result> =>
      andThen(compiled.writer(undefined, context, run), (written) => {
        // A batch shares one count, so it says nothing of any one operation.
        if (tally.operations === 1) compiled.workPerValue = Math.max(budget.work / (values || 1), 1);
        const json = run.nullify(written);
        if (json === STOPPED) run.errors.push(locatedError(budget.stopped, undefined));
        const data = new WrittenData(typeof json === 'string' ? json : 'null');
        return run.errors.length > 0 ? { errors: run.errors, data } : { data };
      });
    return budget.holding(planBytes(compiled.plan), () =>
      inTurn(context, values * compiled.workPerValue, write),
    );
  }

  private compile(
    document: DocumentNode,
    queryHash: string,
    operation: OperationDefinitionNode,
    variables: Variables,
  ): Compiled {
    let key = `${queryHash} ${operation.name?.value}`;
    for (const name in variables) {
      const value = variables[name];
      if (typeof value === 'boolean') key += ` ${name}=${value}`;
    }
    const known = this.compiled.get(key);
    if (known) return known;

    const plan = planOperation(this.schema, this.hints, document, operation, variables);
    const compiled = { plan, writer: compileWriter(plan, this.memo), workPerValue: 1 };
    this.compiled.set(key, compiled, { size: key.length + documentBytes(document) + planBytes(plan) });
    return compiled;
  }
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
