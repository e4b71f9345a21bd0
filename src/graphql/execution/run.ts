import { type GraphQLError, type GraphQLResolveInfo, locatedError, responsePathAsArray } from 'graphql';
import type { Budget } from './budget.js';
import type { Plan, PlannedField, Variables } from './plan.js';

export type Path = GraphQLResolveInfo['path'];

/** The code and the locations that Apollo adds to an error. */
const ERROR_OVERHEAD_BYTES = 200;

/** An error on its way up to the nearest place that may be null. */
export class Failure {
  constructor(
    readonly error: unknown,
    readonly field?: PlannedField,
    readonly path?: Path,
  ) {}
}

/** The request's budget has run out. No place takes this as null. */
export const STOPPED = new Failure(undefined);

/** A byte string of JSON, or why there is none. */
export type Written = string | Failure;

/** One execution of one operation. */
export class Run {
  readonly errors: GraphQLError[] = [];
  /** False once its text may hold more than the rows and the selection decide. */
  reusable = true;
  /** How many rows it has offered to the selection memo. */
  offered = 0;

  constructor(
    readonly plan: Plan,
    readonly variables: Variables,
    readonly budget: Budget,
  ) {}

  /** Reports a failure at a place that may be null. */
  nullify(written: Written): Written {
    if (typeof written === 'string' || written === STOPPED) return written;
    this.reusable = false;
    if (this.budget.stopped) return STOPPED;
    const error = locatedError(
      written.error,
      written.field?.nodes,
      responsePathAsArray(written.path as Path),
    );
    if (!this.budget.spendError(`${error.message}${error.path}`.length + ERROR_OVERHEAD_BYTES))
      return STOPPED;
    this.errors.push(error);
    return 'null';
  }

  /** Reports a mutation that the stop has kept from running, or from telling its result. */
  leaveOut({ nodes, responseName }: PlannedField): string {
    this.errors.push(locatedError(this.budget.stopped, nodes, [responseName]));
    return 'null';
  }
}
