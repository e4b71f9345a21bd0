import { type GraphQLError, type GraphQLResolveInfo, locatedError } from 'graphql';
import type { Context } from '../context.js';
import { Output, type Written } from './output.js';
import type { Plan, PlannedField } from './plan.js';
import type { Variables } from './variables.js';

export type Path = GraphQLResolveInfo['path'];

/** The code and the locations that Apollo adds to an error. */
const ERROR_OVERHEAD_BYTES = 200;

/** One execution of one operation. */
export class Run {
  readonly errors: GraphQLError[] = [];
  readonly output: Output;

  constructor(
    readonly plan: Plan,
    readonly variables: Variables,
    readonly context: Context,
  ) {
    this.output = new Output(context.budget);
  }

  /** Reports a failure at a place that may be null. */
  nullify(written: Written): string {
    if (typeof written === 'string') return written;
    const { budget } = this.context;
    const error = budget.stopped ? undefined : written.locate();
    if (error && budget.spendError(`${error.message}${error.path}`.length + ERROR_OVERHEAD_BYTES))
      this.errors.push(error);
    else this.output.isStopped = true;
    return 'null';
  }

  /** Reports that the budget has stopped the operation or, of a mutation, one field. */
  reportStop(field?: PlannedField): string {
    this.errors.push(locatedError(this.context.budget.stopped, field?.nodes, field && [field.responseName]));
    return 'null';
  }
}
