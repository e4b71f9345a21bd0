import {
  type DocumentNode,
  type ExecutionResult,
  execute,
  GraphQLError,
  type GraphQLSchema,
  getVariableValues,
  type OperationDefinitionNode,
  OperationTypeNode,
} from 'graphql';
import { LRUCache } from 'lru-cache';
import { overLimit } from '../../base/errors.js';
import { type Context, Tally } from '../context.js';
import { LIMITS } from '../limits.js';
import { costOf } from './cost.js';
import { compileWriter, type Run, type Writer } from './json-writer.js';
import { planOperation, type Selection, type Variables } from './plan.js';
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

interface Plan {
  readonly selection: Selection;
  /** Absent for mutations and introspection, which graphql-js runs. */
  readonly writer: Writer | undefined;
}

/** A parsed document keeps every token, and takes far more room than its text. */
export function documentBytes(document: DocumentNode): number {
  return 500 + (document.loc?.source.body.length ?? 0) * 2 + (document.tokenCount ?? LIMITS.tokens) * 300;
}

/** Charges an operation's cost, then runs it. graphql-js runs whatever has an error to report. */
export class Executor {
  private readonly plans = new LRUCache<string, Plan>({ maxSize: PLAN_BYTES });
  private readonly memo: SelectionMemo;

  constructor(
    private readonly schema: GraphQLSchema,
    memoBytes: number,
  ) {
    this.memo = new SelectionMemo(memoBytes);
  }

  async execute(request: Operation): Promise<ExecutionResult<unknown>> {
    const { tally, reads } = request.context;
    const result = await this.run(request);
    for (const { extensions } of result.errors ?? []) {
      const { code, retryAfter } = extensions as { code: string; retryAfter?: number };
      if (retryAfter) tally.refusal ??= { code, retryAfter };
    }
    if (!result.errors) tally.succeeded++;
    return reads.degraded ? { ...result, extensions: { cache: { degraded: true } } } : result;
  }

  private async run({
    document,
    queryHash,
    operation,
    request,
    context,
  }: Operation): Promise<ExecutionResult<unknown>> {
    const { schema } = this;
    const { operationName } = request;
    const variableValues = request.variables ?? {};
    const reference = async (contextValue: Context = context): Promise<ExecutionResult> =>
      execute({ schema, document, operationName, variableValues, contextValue });

    if (!operation || !schema.getRootType(operation.operation)) return reference();
    if (operation.operation !== OperationTypeNode.QUERY) context.tally.mutates = true;
    respellInexactIds(schema, operation, variableValues);
    const { coerced: variables } = getVariableValues(
      schema,
      operation.variableDefinitions ?? [],
      variableValues,
      {
        maxErrors: 1,
      },
    );
    if (!variables) return reference();

    let plan: Plan;
    try {
      plan = this.plan(document, queryHash, operation, variables);
      context.tally.cost += costOf(plan.selection, variables);
    } catch (error) {
      // A variable that is null where its default made it look safe. What cannot be priced does not run.
      if (error instanceof GraphQLError) return { errors: [error] };
      throw error;
    }
    if (context.tally.cost > LIMITS.cost) {
      const error = overLimit(
        'cost',
        `The request costs ${context.tally.cost}, and the cost limit is ${LIMITS.cost}.`,
      );
      return { errors: [new GraphQLError(error.message, { originalError: error })] };
    }
    if (!plan.writer) return reference();

    const run: Run = { variables, failed: false };
    const json = await plan.writer(undefined, context, run);
    // The loaders remember their answers and their errors, so running again costs no I/O. Its ids are counted already.
    return run.failed ? reference({ ...context, tally: new Tally(1) }) : { data: new WrittenData(json) };
  }

  private plan(
    document: DocumentNode,
    queryHash: string,
    operation: OperationDefinitionNode,
    variables: Variables,
  ): Plan {
    let key = `${queryHash} ${operation.name?.value}`;
    for (const name in variables) {
      const value = variables[name];
      if (typeof value === 'boolean') key += ` ${name}=${value}`;
    }
    const known = this.plans.get(key);
    if (known) return known;

    const selection = planOperation(this.schema, document, operation, variables);
    const introspects = selection.fields.some(
      (field) => field.selection && field.definition.name.startsWith('__'),
    );
    const writable = operation.operation === OperationTypeNode.QUERY && !introspects;
    const plan = { selection, writer: writable ? compileWriter(selection, this.memo) : undefined };
    this.plans.set(key, plan, { size: documentBytes(document) + selection.size * BYTES_PER_PLANNED_FIELD });
    return plan;
  }
}
