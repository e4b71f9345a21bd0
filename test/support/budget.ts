import { Budget } from '../../src/graphql/execution/budget.js';
import { Hold, RequestMemory } from '../../src/http/limits/request-memory.js';

/** The budget of a request that has a node to itself. */
export function loneBudget() {
  const memory = new RequestMemory(() => []);
  return new Budget('', new Hold(memory, memory.accountOf(''), 0, false));
}
